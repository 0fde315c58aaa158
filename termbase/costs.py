"""The crowd's costs, as far as the payback report needs them."""

from annotation.models import Project
from termbase.models import BatchCost


def record_cost(
    project: Project, reference: str, name: str, cents: int, currency: str = "USD"
) -> BatchCost:
    """Store what a batch has cost so far. Call it again whenever that changes."""
    return BatchCost.objects.update_or_create(
        project=project,
        reference=reference,
        defaults={"name": name[:200], "cents": cents, "currency": currency},
    )[0]
