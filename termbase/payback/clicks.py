"""Importing clicks per term and week."""

import re
from collections import Counter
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
from termbase.dictionaries import spelled
from termbase.links import monday_of
from termbase.models import PaybackSettings, TermClicks

MOST_CLICKS = 10**12
_COLUMNS = {"term": COLUMNS["term"], "week": ["date", "day", "week start"], "clicks": ["count"]}
_ISO_WEEK = re.compile(r"(\d{4})-?W(\d{1,2})", re.IGNORECASE)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})\b")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"

Counts = Mapping[tuple[str, date], int]


def read_clicks(file: Path | Source) -> Counts:
    """Read a table of term, week and clicks. Rows of one week add up, so days will do."""
    counts: Counter[tuple[str, date]] = Counter()
    rows = list(read_table(file, _COLUMNS))
    day_first = _order_of({row["week"] for _, row in rows})
    for line, row in rows:
        try:
            week = monday_of(read_day(row["week"], day_first))
            counts[spelled(row["term"])["key"], week] += whole_number(row["clicks"] or "0")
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


def store_clicks(project: Project, counts: Counts) -> int:
    """Replace the imported figures of these terms and weeks, so that a repeat changes nothing."""
    for some in write_batches(sorted(counts.items()), 1000):
        with transaction.atomic():
            TermClicks.objects.bulk_create(
                [
                    TermClicks(project=project, key=key, week=week, imported=min(n, MOST_CLICKS))
                    for (key, week), n in some
                ],
                update_conflicts=True,
                unique_fields=["project", "key", "week"],
                update_fields=["imported"],
            )
    PaybackSettings.objects.filter(project=project).update(measured_at=None)
    return len(counts)
