"""The pages for links and payback, and the click counter's redirect."""

import logging

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.utils.safestring import SafeString
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotation.access import project_page, show
from annotation.jobviews import jobs_of
from annotation.models import Project, Role
from foundation.charts import line_chart
from termbase import links, search
from termbase.linker.lexicon import NEVER_ALONE
from termbase.models import LinkTarget, Term
from termbase.payback import effects, report

logger = logging.getLogger(__name__)

_LONGEST_AGENT = 400


@project_page(Role.ADMIN)
def try_links(request: HttpRequest, project: Project) -> HttpResponse:
    rules = links.settings_of(project)
    sample_url = project.products.exclude(url="").values_list("url", flat=True).first() or ""
    return show(
        request,
        project,
        "termbase/links.html",
        rules=rules,
        types=project.term_types.exclude(code__in=NEVER_ALONE),
        has_terms=search.plain_terms(project, Term.State.ACCEPTED).exists(),
        needs_shop_url=not rules.shop_url and sample_url.startswith("/"),
        has_targets=rules.url_template or sample_url,
    )


@project_page(Role.ADMIN)
def payback(request: HttpRequest, project: Project) -> HttpResponse:
    found = report.report(project)
    lines = [*filter(None, [found.total]), *found.batches]
    priced = [line for line in lines if line.value is not None and line.comparable]
    asked = [line for line in priced if line.name == request.GET.get("batch")]
    charted = next(iter(asked or priced), None)
    return show(
        request,
        project,
        "termbase/payback.html",
        report=found,
        lines=lines,
        charted=charted,
        chart=_chart(charted, found.settings.currency) if charted else None,
        job=found.job or jobs_of(project).filter(name="termbase.import_clicks").first(),
        needs=effects,
    )


def _chart(line: report.Line, currency: str) -> SafeString:
    curve, even = line.curve(), line.break_even
    series = {"Added value": curve}
    end = curve[-1][0]
    # A forecast far ahead would squeeze what was measured into a corner.
    shown = even and even["number"] <= 4 * end
    if even and shown and even["projected"]:
        end = even["number"]
        forecast = (
            curve[-1][1] + (end - curve[-1][0]) * effects.recent_rate(line.weekly_value) / 100
        )
        series |= {"Cost": [], "Forecast": [curve[-1], (end, forecast)]}
    series["Cost"] = [(0, line.cost / 100), (end, line.cost / 100)]
    return line_chart(
        f"Added value against cost: {line.name}",
        series,
        "Weeks since the terms were added",
        currency,
        marker=(even["number"], "Break-even") if even and shown else None,
    )


@require_safe
@never_cache
def go(request: HttpRequest, token: str) -> HttpResponse:
    """Count a click. The request names a stored target, and cannot give one of its own."""
    target = get_object_or_404(LinkTarget, pk=token)
    if _is_a_persons_click(request):
        try:
            links.count_click(target)
        except DatabaseError:
            logger.exception("A click was not counted.")  # the visitor still gets to the shop
    return HttpResponseRedirect(target.url, headers={"X-Robots-Tag": "noindex, nofollow"})


def _is_a_persons_click(request: HttpRequest) -> bool:
    """A crawler follows every new link, which would pass for the new term's gain."""
    from crawleruseragents import is_crawler

    if request.method != "GET" or "prefetch" in request.headers.get("Sec-Purpose", ""):
        return False
    return not is_crawler(request.headers.get("User-Agent", "")[:_LONGEST_AGENT])
