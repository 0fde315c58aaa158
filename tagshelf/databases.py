"""Whole databases: bringing one up to date, and copying one into another of either kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connections, transaction
from django.db.migrations.executor import MigrationExecutor

from foundation import bulk
from foundation.batching import batches
from foundation.errors import Refused


def migrate(alias: str = "default") -> None:
    """Create or upgrade the tables. Data that a newer tagshelf wrote is left alone."""
    try:
        executor = MigrationExecutor(connections[alias])
    except DatabaseError as error:
        raise Refused(f"The database cannot be opened: {error}") from error
    loader = executor.loader
    if unknown := set(loader.applied_migrations) - set(loader.disk_migrations):
        raise Refused(
            "This data was written by a newer version of tagshelf "
            f"(it has the migration {'.'.join(min(unknown))}). Upgrade tagshelf to open it."
        )
    if executor.migration_plan(loader.graph.leaf_nodes()):
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)


def in_use(alias: str = "default") -> bool:
    projects = apps.get_model("annotation", "Project").objects
    return projects.using(alias).exists() or User.objects.using(alias).exists()


@contextmanager
def attached(options: dict[str, Any]) -> Iterator[str]:
    """Reach another database for a while, under the alias that this yields."""
    alias = uuid4().hex
    connections.settings[alias] = connections.configure_settings({"default": options})["default"]
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def copy(source: str, target: str) -> None:
    """Replace all that `target` holds by one moment's state of `source`, or change nothing."""
    reader, writer = connections[source], connections[target]
    if reader.vendor == writer.vendor == "sqlite":
        reader.ensure_connection()
        writer.ensure_connection()
        reader.connection.backup(writer.connection)
        return
    migrate(target)
    models = apps.get_models(include_auto_created=True)
    with transaction.atomic(using=source), transaction.atomic(using=target):
        if reader.vendor == "postgresql":
            reader.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        tables = [model._meta.db_table for model in models]
        writer.ops.execute_sql_flush(writer.ops.sql_flush(no_style(), tables))
        for model in models:
            fields = model._meta.concrete_fields
            rows = model._base_manager.using(source).values_list(*(f.attname for f in fields))
            # Rows with a page's body in them are large.
            size = 50 if any(f.get_internal_type() == "BinaryField" for f in fields) else 2000
            for batch in batches(rows.iterator(size), size):
                ready = (
                    [
                        f.get_db_prep_save(value, writer)
                        for f, value in zip(fields, row, strict=True)
                    ]
                    for row in batch
                )
                bulk.insert(model, [str(f.column) for f in fields], ready, using=target)
        for statement in writer.ops.sequence_reset_sql(no_style(), models):
            writer.cursor().execute(statement)
    bulk.refresh_statistics(*models, using=target)
