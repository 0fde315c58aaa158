"""The payback report: what each batch of terms has added, against what it cost."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import accumulate
from typing import Any

from django.db.models import Sum
from django.utils import timezone

from annotation.models import Annotation, Project
from foundation.batching import batches
from jobs.models import Job
from jobs.queueing import active_or_new
from termbase.dictionaries import KEYS_PER_QUERY, dictionary_of, in_force, terms_of
from termbase.models import BatchCost, PaybackSettings, Term, TermClicks
from termbase.payback.effects import ClickLog, Effect, break_even
from termbase.spelling import other_number

_MEASURED_AT_ONCE = 10_000  # rows of clicks
_FRESH_FOR = timedelta(hours=1)
_FURTHEST = 520  # weeks; a later break-even counts as none
_NO_BATCH, _ALL = "none", "all"


def week_number(day: date) -> int:
    return (day.toordinal() - 1) // 7


def week_start(number: int) -> date:
    return date.fromordinal(7 * number + 1)


@dataclass
class Line:
    """A batch, or the sum of them. Money is in cents."""

    name: str
    effect: Effect
    crowd_cost: float
    annotation_cost: float
    click_value: float | None
    crowd_currency: str
    comparable: bool = True  # whether the crowd was paid in the report's currency

    @property
    def cost(self) -> float:
        return self.crowd_cost + self.annotation_cost

    @property
    def added_clicks(self) -> int | None:
        return None if self.effect.lacking else round(self.effect.clicks)

    @property
    def value(self) -> float | None:
        if self.click_value is None or not self.effect.is_clear:
            return None
        return round(self.effect.clicks * self.click_value)

    @property
    def weekly_value(self) -> list[tuple[int, float]]:
        return [(week, added * (self.click_value or 0)) for week, added in self.effect.weekly]

    @property
    def break_even(self) -> dict[str, Any] | None:
        """The week's Monday, its number counted from the addition, and whether it is a forecast."""
        if self.value is None or not self.comparable:
            return None
        found, first = break_even(self.weekly_value, self.cost), self.effect.weekly[0][0]
        if found is None or found.week - first > _FURTHEST:
            return None
        number = found.week - first + 1
        return {"week": week_start(found.week), "number": number, "projected": found.projected}

    def curve(self) -> list[tuple[float, float]]:
        """The summed value, in whole units, by weeks since the addition."""
        weeks, values = zip(*self.weekly_value, strict=True)
        sums = zip(weeks, accumulate(values), strict=True)
        return [(0, 0), *((week - weeks[0] + 1, round(total) / 100) for week, total in sums)]


@dataclass
class Report:
    settings: PaybackSettings
    weeks: int
    batches: list[Line]
    total: Line | None
    job: Job | None


def settings_of(project: Project) -> PaybackSettings:
    return PaybackSettings.objects.get_or_create(project_id=project.pk)[0]


def _clicks_by_term(project: Project) -> dict[str, dict[int, int]]:
    """Each term's clicks by week. Those on "beanie" are owed to the category "Beanies"."""
    rows = TermClicks.objects.filter(project=project)
    terms = in_force(dictionary_of(project))
    owners = {}
    for keys in batches(list(rows.values_list("key", flat=True).distinct()), KEYS_PER_QUERY // 3):
        unlisted = set(keys).difference(terms.filter(key__in=keys).values_list("key", flat=True))
        written = {form: key for key in unlisted for form in other_number(key)}
        for form in terms.filter(key__in=written, type="PC").values_list("key", flat=True):
            owners[written[form]] = form
    counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
    imports: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for key, week, imported, counted in rows.values_list("key", "week", "imported", "counted"):
        counts[owners.get(key, key)][week_number(week)] += counted
        if imported is not None:
            imports[owners.get(key, key)][week_number(week)] += imported
    return {key: {**weeks, **imports[key]} for key, weeks in counts.items()}


def measure(project: Project) -> dict[str, Any]:
    """The effect of each batch's terms, by the batch's id, in a form that can be stored."""
    clicks = _clicks_by_term(project)
    first: dict[str, tuple[datetime, int | None]] = {}
    retired = set()
    terms = terms_of(project).filter(interest="")
    for keys in batches(clicks, KEYS_PER_QUERY):
        fields = ("key", "state", "accepted_at", "decided_at", "cost")
        for key, state, accepted, decided, cost in terms.filter(key__in=keys).values_list(*fields):
            if state == Term.State.RETIRED:
                retired.add(key)
            elif state in (Term.State.ACCEPTED, Term.State.MERGED):
                since = accepted or decided
                if key not in first or since < first[key][0]:
                    first[key] = since, cost
    for key in retired - first.keys():  # it has lost its links, so it shows no trend
        del clicks[key]
    added = {key: week_number(timezone.localdate(since)) for key, (since, _) in first.items()}
    groups = defaultdict(list)
    for key, (_, cost) in first.items():
        groups[str(cost or _NO_BATCH)].append(key)
    own = map(str, BatchCost.objects.filter(project=project).values_list("pk", flat=True))
    groups[_ALL] = [key for batch in own for key in groups.get(batch, ())]
    log = ClickLog(clicks, added)
    effects = {batch: log.effect(keys) for batch, keys in groups.items()}
    return {"weeks": len(log.weeks), "effects": effects}


def store_measurement(project: Project) -> None:
    PaybackSettings.objects.filter(pk=settings_of(project).pk).update(
        measured=measure(project), measured_at=timezone.now()
    )


def report(project: Project) -> Report:
    """A small click log is measured now. A large one is measured by a job, hourly at most."""
    chosen, job = settings_of(project), None
    if not TermClicks.objects.filter(project=project)[_MEASURED_AT_ONCE:].exists():
        measured = measure(project)
    else:
        measured = chosen.measured or {"weeks": 0, "effects": {}}
        if chosen.measured_at is None or chosen.measured_at < timezone.now() - _FRESH_FOR:
            job = active_or_new("termbase.payback", project.pk)
    effects = {batch: Effect(*fields) for batch, fields in measured["effects"].items()}
    lines = _lines(project, chosen, effects)
    total = _total(lines, chosen, effects.get(_ALL))
    if _NO_BATCH in effects and not effects[_NO_BATCH].lacking:
        name = "Added without the crowd"
        lines.append(Line(name, effects[_NO_BATCH], 0, 0, _click_value(chosen), chosen.currency))
    return Report(chosen, measured["weeks"], lines, total, job)


def _click_value(chosen: PaybackSettings) -> float | None:
    return None if chosen.click_value is None else float(100 * chosen.click_value)


def _lines(project: Project, chosen: PaybackSettings, effects: dict[str, Effect]) -> list[Line]:
    """A batch bears the annotators' time since the batch before it, which trained its model."""
    lines, since = [], project.created
    by_people = set(Annotation.Kind.values) - {Annotation.Kind.IMPORTED}
    work = Annotation.objects.filter(project=project, kind__in=by_people)
    for batch in BatchCost.objects.filter(project=project).order_by("created", "pk"):
        seconds = 0
        if chosen.hourly_cost:
            period = work.filter(created__gte=since, created__lt=batch.created)
            seconds = period.aggregate(total=Sum("seconds"))["total"] or 0
        lines.append(
            Line(
                batch.name,
                effects.get(str(batch.pk), Effect(lacking="None of its terms has clicks.")),
                batch.cents,
                round(seconds / 3600 * float(100 * chosen.hourly_cost)),
                _click_value(chosen),
                batch.currency,
                comparable=batch.currency == chosen.currency or not batch.cents,
            )
        )
        since = batch.created
    return lines


def _total(lines: Sequence[Line], chosen: PaybackSettings, effect: Effect | None) -> Line | None:
    if len(lines) < 2 or effect is None or not all(line.comparable for line in lines):
        return None
    crowd = sum(line.crowd_cost for line in lines)
    annotation = sum(line.annotation_cost for line in lines)
    return Line("All batches", effect, crowd, annotation, _click_value(chosen), chosen.currency)
