"""Getting Django and the database ready, for the commands that need them."""

import fcntl
import os

import django
from django.conf import settings


def load_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagshelf.settings")
    django.setup()


def open_database() -> None:
    """Load Django, and create or migrate the database."""
    load_django()

    from tagshelf import databases

    # Commands that start together must not both create the tables.
    with (settings.HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        databases.migrate()
