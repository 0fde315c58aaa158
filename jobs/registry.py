"""Which function does which job. Each app registers its own in its `handlers` module."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, get_args

from django.utils.module_loading import autodiscover_modules

from jobs.models import Job

if TYPE_CHECKING:
    from jobs.running import Run

Queue = Literal["quick", "default", "training", "predict", "webhooks"]
QUEUES: tuple[Queue, ...] = get_args(Queue)

Work = Callable[["Run"], Any]
Listener = Callable[[Job], None]


@dataclass(frozen=True)
class Handler:
    work: Work
    label: str
    queue: Queue
    every: timedelta | None
    attempts: int


_handlers: dict[str, Handler] = {}
_listeners: list[Listener] = []


def handler(
    name: str,
    label: str,
    queue: Queue = "default",
    every: timedelta | None = None,
    attempts: int = 3,
) -> Callable[[Work], Work]:
    """Register a job's function. It must be safe to repeat: a job whose worker dies runs again."""

    def register(work: Work) -> Work:
        _handlers[name] = Handler(work, label, queue, every, attempts)
        return work

    return register


def on_finish(listener: Listener) -> Listener:
    """Register a function to call with each job that ends, however it ends."""
    _listeners.append(listener)
    return listener


@cache
def handlers() -> dict[str, Handler]:
    autodiscover_modules("handlers")
    return _handlers


def listeners() -> list[Listener]:
    handlers()
    return _listeners
