"""Importing clicks per term and week."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import Path

from django.db import transaction

from annotation.formats.sources import Source
from annotation.formats.tables import read_table, whole_number
from annotation.models import Project
from foundation.bulk import write_batches
from foundation.errors import Refused
from termbase.columns import COLUMNS
from termbase.dictionaries import KEYS_PER_QUERY, spelled
from termbase.links import monday_of
from termbase.models import PaybackSettings, TermClicks

MOST_CLICKS = 10**12
_COLUMNS = {"term": COLUMNS["term"], "week": ["date", "day", "week start"], "clicks": ["count"]}
_WEEK_COLUMN = {"week start": ["week"]}
_WHOLE_WEEK = "week"
_ISO_WEEK = re.compile(r"(\d{4})-?W(\d{1,2})", re.IGNORECASE)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})\b")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"

Counts = Mapping[tuple[str, date], Mapping[str, int]]
"""By term and Monday: the clicks of the whole week, or of some of its days."""


def read_clicks(file: Path | Source) -> Counts:
    """Read a table of term, week or date, and clicks. Rows of one term and time add up."""
    counts: defaultdict[tuple[str, date], Counter[str]] = defaultdict(Counter)
    rows = list(read_table(file, _COLUMNS, _WEEK_COLUMN))
    day_first = _order_of({row["week"] for _, row in rows})
    for line, row in rows:
        try:
            day = read_day(row["week"], day_first)
            is_week = row["week start"] == row["week"] or _ISO_WEEK.fullmatch(row["week"])
            parts = counts[spelled(row["term"])["key"], monday_of(day)]
            parts[_WHOLE_WEEK if is_week else str(day.weekday())] += whole_number(
                row["clicks"] or "0"
            )
        except Refused as error:
            raise Refused(f"{file.name}, line {line}: {error}") from None
    if not counts:
        raise Refused(f"{file.name} has no rows below its header.")
    return counts


def _order_of(cells: Iterable[str]) -> bool | None:
    """Whether a file's dates put the day first. One 16/02/2026 settles it for 02/03/2026."""
    pairs = [(int(m[1]), int(m[3])) for m in map(_YEAR_LAST.match, cells) if m]
    day_first, month_first = any(a > 12 for a, _ in pairs), any(b > 12 for _, b in pairs)
    return None if day_first == month_first else day_first


@lru_cache(maxsize=2000)
def read_day(cell: str, day_first: bool | None = None) -> date:
    """A date in any order that can mean only one day, or an ISO week such as 2026-W07."""
    days = set()
    with suppress(ValueError):
        if week := _ISO_WEEK.fullmatch(cell):
            return date.fromisocalendar(int(week[1]), int(week[2]), 1)
    for year, month, day in _readings(cell, day_first):
        with suppress(ValueError):
            days.add(date(year, month, day))
    if len(days) != 1 or not 1990 <= min(days).year <= 2200:
        problem = "could be either of two days" if len(days) > 1 else "is not a date"
        raise Refused(f"“{cell[:40]}” {problem}. Write it as 2026-02-09, or as 2026-W07.")
    return days.pop()


def _readings(cell: str, day_first: bool | None) -> Iterable[tuple[int, int, int]]:
    if found := re.match(r"(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)(?:$|[T ])", cell):
        return [(int(found[1]), int(found[2]), int(found[3]))] if len(cell) >= 8 else []
    if found := _YEAR_LAST.match(cell):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        readings = {True: (year, second, first), False: (year, first, second)}
        if found[2] == ".":  # nobody who writes dates with dots puts the month first
            day_first = True
        return readings.values() if day_first is None else [readings[day_first]]
    names = [name for name in re.findall(r"[a-z]{3,}", cell.lower()) if name[:3] in _MONTHS.split()]
    numbers = re.findall(r"\d{1,4}", cell)[:2]
    if len(names) == 1 and sorted(map(len, numbers)) in ([1, 4], [2, 4]):
        day, year = sorted(map(int, numbers))
        return [(year, _MONTHS.split().index(names[0][:3]) + 1, day)]
    return []


def store_clicks(project: Project, counts: Counts) -> None:
    """Replace the imported figures of these terms and times, so that a repeat changes nothing.

    A week keeps its other days, since a month's log ends in the middle of one.
    """
    for some in write_batches(sorted(counts), KEYS_PER_QUERY // 2):
        keys, weeks = map(set, zip(*some, strict=True))
        with transaction.atomic():
            stored = TermClicks.objects.filter(project=project, key__in=keys, week__in=weeks)
            earlier = {
                (key, week): parts
                for key, week, parts in stored.values_list("key", "week", "imported_parts")
            }
            rows = []
            for key, week in some:
                new = counts[key, week]
                parts = {**({} if _WHOLE_WEEK in new else earlier.get((key, week), {})), **new}
                row = TermClicks(project=project, key=key, week=week, imported_parts=parts)
                row.imported = min(total_of(parts), MOST_CLICKS)
                rows.append(row)
            TermClicks.objects.bulk_create(
                rows,
                update_conflicts=True,
                unique_fields=["project", "key", "week"],
                update_fields=["imported", "imported_parts"],
            )
    PaybackSettings.objects.filter(project=project).update(measured_at=None)


def total_of(parts: Mapping[str, int]) -> int:
    """A figure for the whole week holds those of its days, unless it was taken before them."""
    whole = parts.get(_WHOLE_WEEK, 0)
    return max(whole, sum(parts.values()) - whole)
