"""Getting Django and the database ready, for the commands that need them."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from foundation.errors import Refused


def load_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagshelf.settings")
    try:
        django.setup()
    except (ValueError, ImproperlyConfigured) as error:
        raise Refused(f"A setting in the environment is wrong: {error}.") from error


def open_database() -> None:
    """Load Django, and create or migrate the database."""
    load_django()

    from tagshelf import databases

    # Commands that start together must not both create the tables.
    with (settings.HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        databases.migrate()


@contextmanager
def claim_folder(alone: bool) -> Iterator[None]:
    """Servers may share a data folder, but not with a command that replaces or leaves its data."""
    with (settings.HOME / "serve.lock").open("w") as lock:
        try:
            fcntl.flock(lock, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            advice = "Stop the server first." if alone else "Wait for the restore or move to end."
            raise Refused(f"Another tagshelf is using {settings.HOME}. {advice}") from None
        yield
