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
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"

Counts = Mapping[tuple[str, date], int]


def read_clicks(file: Path | Source) -> Counts:
    """Read a table of term, week and clicks. Rows of one week add up, so days will do."""
    counts: Counter[tuple[str, date]] = Counter()
    for line, row in read_table(file, _COLUMNS):
        try:
            week = monday_of(read_day(row["week"]))
            counts[spelled(row["term"])["key"], week] += whole_number(row["clicks"] or "0")
        except Refused as error:
            raise Refused(f"{file.name}, line {line}: {error}") from None
    if not counts:
        raise Refused(f"{file.name} has no rows below its header.")
    return counts


@lru_cache(maxsize=2000)
def read_day(cell: str) -> date:
    """A date in any order that can mean only one day, or an ISO week such as 2026-W07."""
    days = set()
    with suppress(ValueError):
        if week := _ISO_WEEK.fullmatch(cell):
            return date.fromisocalendar(int(week[1]), int(week[2]), 1)
    for year, month, day in _readings(cell):
        with suppress(ValueError):
            days.add(date(year, month, day))
    if len(days) != 1 or not 1990 <= min(days).year <= 2200:
        problem = "could be either of two days" if len(days) > 1 else "is not a date"
        raise Refused(f"“{cell[:40]}” {problem}. Write it as 2026-02-09, or as 2026-W07.")
    return days.pop()


def _readings(cell: str) -> Iterable[tuple[int, int, int]]:
    if found := re.match(r"(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)(?:$|[T ])", cell):
        return [(int(found[1]), int(found[2]), int(found[3]))] if len(cell) >= 8 else []
    if found := re.match(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})\b", cell):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        # Nobody who writes dates with dots puts the month first.
        return [(year, second, first), *([] if found[2] == "." else [(year, first, second)])]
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
