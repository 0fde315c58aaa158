"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Told the share done and the stage in words. It may raise to cancel the work."""


def silent(done: float, stage: str) -> None:
    """The progress callback of a caller who does not care."""


def between(progress: Progress, start: float, end: float) -> Progress:
    """Pass a part's progress on as a stretch of the whole."""
    return lambda done, stage: progress(start + (end - start) * done, stage)
