"""Getting Django and the database ready, for the commands that need them."""

import fcntl
import os

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from foundation.errors import Refused


def load_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagshelf.settings")
    django.setup()


def open_database() -> None:
    """Load Django, and create or migrate the database."""
    load_django()
    # Commands that start together must not both create the tables.
    with (settings.HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            connection.ensure_connection()
        except DatabaseError as error:
            raise Refused(f"The database cannot be opened: {error}") from error
        call_command("migrate", verbosity=0, run_syncdb=True, skip_checks=True)
