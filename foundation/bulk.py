"""Writing many rows: without model instances, and in transactions too short to stall anyone."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from django.db import connection, connections, models

from foundation.batching import batches

T = TypeVar("T")


def write_batches(rows: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    """Batches for a loop that writes each one in a transaction of its own.

    SQLite has one writer, and those who wait for it poll. A loop that takes the lock again at
    once would starve them, so this one pauses between batches. The longer they have waited, the
    rarer their polls, down to one in 100 ms; the pause grows to match.
    """
    pause = 0.0
    for batch in batches(rows, size):
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(pause)
        began = time.monotonic()
        yield batch
        pause = min(0.11, max(0.03, (time.monotonic() - began) / 2))


def insert(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    using: str = "default",
) -> None:
    """Insert rows of database-ready values, and pass over those that are already there."""
    quote = connection.ops.quote_name
    with connections[using].cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) "
            f"VALUES ({', '.join(['%s'] * len(columns))}) ON CONFLICT DO NOTHING",
            list(rows),
        )
