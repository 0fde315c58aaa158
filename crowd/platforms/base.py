"""What a batch needs from a platform, and how a call to one is made exactly once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Self

from django.db.models import Q

from crowd.models import Batch, OutsideCall, Payment, Worker


class PlatformError(Exception):
    """A call failed. If it was `refused`, the platform has said that it did nothing."""

    def __init__(self, message: str, refused: bool = False, status: int = 0) -> None:
        super().__init__(message)
        self.refused, self.status = refused, status


class Marketplace(ABC):
    """A platform, as one batch uses it. Every method may be interrupted and called again."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.disconnect()

    @abstractmethod
    def offer(self) -> bool:
        """Put up work for the answers still wanted. False if the budget allows no more of them."""

    @abstractmethod
    def close(self) -> bool:
        """Withdraw the offer. True once no more work can arrive."""

    def collect(self) -> None:  # noqa: B027
        """Store the answers that have come in, and what is owed for them."""

    def pass_on_blocks(self) -> None:  # noqa: B027
        """Tell the platform who is blocked, and who no longer is."""

    def disconnect(self) -> None:  # noqa: B027
        """Free the connections."""

    def pay(self, payment: Payment) -> str:
        """Pay, and return the payment's new state."""
        return payment.state

    def reject(self, payment: Payment) -> str:
        """Refuse payment, and return the payment's new state."""
        return payment.state

    def once(
        self,
        key: str,
        call: Callable[[], object],
        find: Callable[[], str | None] = lambda: None,
    ) -> str:
        """Make a call that changes something outside, unless it has been made.

        `find` asks the platform whether an earlier attempt, whose answer never came, took effect.
        Without it the call is simply repeated, so it must be harmless to repeat.
        """
        record, first = OutsideCall.objects.get_or_create(project=self.batch.project, key=key)
        if record.result:
            return record.result
        result = None if first else find()
        if not result:
            try:
                outcome = call()
                result = outcome if isinstance(outcome, str) else "done"
            except PlatformError:
                # The client may have sent it twice, and been told the second time that it exists.
                if not (result := find()):
                    raise
        record.result = result
        record.save(update_fields=["result"])
        return result

    def was_tried(self, key: str) -> bool:
        return OutsideCall.objects.filter(project=self.batch.project, key=key).exists()

    def changed_blocks(self) -> Iterator[tuple[str, Worker]]:
        """Workers whose present block the platform has not heard of, each with a key for `once`."""
        batch = self.batch
        changed = Worker.objects.filter(
            Q(payments__batch__sandbox=batch.sandbox) | Q(visits__isnull=False),
            project=batch.project_id,
            platform=batch.platform,
            revision__gt=0,
        )
        prefix = f"block:{batch.sandbox}:"
        calls = OutsideCall.objects.filter(project=batch.project_id, key__startswith=prefix)
        told = set(calls.exclude(result="").values_list("key", flat=True))
        for worker in changed.distinct():
            if (key := f"{prefix}{worker.pk}:{worker.revision}") not in told:
                yield key, worker
