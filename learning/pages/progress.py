"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called often with a stage in words, the steps done and their total. Raise from it to cancel."""


def silent(stage: str, done: int, total: int) -> None:
    """The progress callback of a caller who does not care."""


def between(report: Callable[[float, str], None], start: float, end: float) -> Progress:
    """Pass each stage's steps on as a share of a longer job."""
    return lambda stage, done, total: report(start + (end - start) * done / max(total, 1), stage)
