"""Writing many rows: without model instances, and in transactions too short to stall anyone."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from django.db import connection, connections, models, transaction

from foundation.batching import batches

T = TypeVar("T")

# From this many rows on, PostgreSQL's COPY repays the table that it needs.
COPY_FROM = 200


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
    table, names, rows = quote(model._meta.db_table), ", ".join(map(quote, columns)), list(rows)
    statement = f"INSERT INTO {table} ({names}) {{}} ON CONFLICT DO NOTHING"
    database = connections[using]
    with database.cursor() as cursor:
        if database.vendor == "sqlite" or len(rows) < COPY_FROM:
            values = f"VALUES ({', '.join(['%s'] * len(columns))})"
            cursor.executemany(statement.format(values), rows)
            return
        # COPY takes a third of the time, but cannot pass over a row, so it fills a table apart.
        with transaction.atomic(using, savepoint=False), database.wrap_database_errors:
            cursor.execute(f"CREATE TEMP TABLE arriving AS SELECT {names} FROM {table} LIMIT 0")
            with cursor.copy("COPY arriving FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            cursor.execute(statement.format("SELECT * FROM arriving"))
            cursor.execute("DROP TABLE arriving")


def refresh_statistics(*changed: type[models.Model], using: str = "default") -> None:
    """Tell PostgreSQL's planner what these tables hold now.

    Autovacuum comes up to a minute later, and not at all until a tenth of a table has changed.
    Until then the planner takes a new project for empty, and reads all of it to find one item.
    A vacuum, which no transaction allows, also lets it count the new rows from an index alone.
    """
    database = connections[using]
    if database.vendor == "postgresql":
        command = "ANALYZE" if database.in_atomic_block else "VACUUM (ANALYZE, TRUNCATE off)"
        tables = (database.ops.quote_name(model._meta.db_table) for model in changed)
        with database.cursor() as cursor:
            cursor.execute(f"{command} {', '.join(tables)}")
