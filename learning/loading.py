"""The models that are in use, loaded in a worker. A damaged one gives way to the one before it."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from django.conf import settings

from annotation.models import Project
from learning import storage, versions
from learning.models import ModelVersion, Slot, StoredFolder

if TYPE_CHECKING:
    from learning.pages.model import PageModel
    from learning.titles.model import TitleModel

M = TypeVar("M")
Log = Callable[[str], None]

STARTER = "the starter model"


class Loaded(NamedTuple, Generic[M]):
    """`version` is None for the starter model."""

    model: M
    version: ModelVersion | None

    @property
    def name(self) -> str:
        return str(self.version or STARTER)


def title_model(project: Project, slot: Slot, log: Log) -> "Loaded[TitleModel]":
    """The slot's live model. `best` falls back on `fast`, and `fast` on the starter."""
    from learning.titles.model import TitleModel
    from learning.titles.starter import load_starter

    if loaded := _live(project, slot, TitleModel.load, log):
        return loaded
    if slot == Slot.BEST:
        return title_model(project, Slot.FAST, log)
    return Loaded(load_starter(), None)


def page_model(project: Project, log: Log) -> "Loaded[PageModel]":
    """The live model, or else the starter."""
    return _live(project, Slot.BEST, _load_pages, log) or Loaded(page_starter(), None)


def page_starter() -> "PageModel":
    from learning.pages import starter

    return _load_pages(starter.FOLDER)


def _load_pages(folder: Path) -> "PageModel":
    from learning.pages.model import PageModel

    return PageModel.load(folder, settings.CACHE_DIR)


def _live(project: Project, slot: Slot, load: Callable[[Path], M], log: Log) -> Loaded[M] | None:
    while version := versions.live(project, slot):
        assert version.folder, "a live version is never pruned"
        try:
            return Loaded(_in_memory(version.folder.name, load), version)
        except storage.Damaged as damage:
            log(f"Version {version.number} is damaged, and is taken out of use. {damage}")
            versions.mark_damaged(version, str(damage))
    return None


@lru_cache(maxsize=3)
def _in_memory(name: str, load: Callable[[Path], M]) -> M:
    return load(storage.cached(StoredFolder.objects.get(name=name)))
