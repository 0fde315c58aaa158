"""Plain words for faults of the machine, which an operator can fix and a person can retry."""

import errno

from django.db import InterfaceError, OperationalError

DISK_FULL = "The server's disk is full, so this was not saved. Free some space and try again."
NO_DATABASE = "The database is not answering, so this was not saved. Try again in a moment."


def explain(error: BaseException) -> str | None:
    """Say what is wrong with the machine, or return None if the fault is the program's."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return DISK_FULL
    if isinstance(error, OperationalError | InterfaceError):
        full = any(sign in str(error) for sign in ("disk is full", "No space left", "disk I/O"))
        return DISK_FULL if full else NO_DATABASE
    return None


def unexpected(error: BaseException) -> str:
    """What a person is told of the program's own fault, whose message may hold anything."""
    return f"An unexpected {type(error).__name__}. The server's log has the details."
