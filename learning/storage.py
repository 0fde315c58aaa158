"""Folders in Django's storage, with a checked copy on each machine, so workers share no disk."""

import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.utils import timezone

from foundation.errors import Refused
from learning import folders
from learning.models import StoredFolder

CACHED_FOLDERS = 8
LONGEST_USE = timedelta(days=2)
"""No job keeps a folder of its own for longer than this."""


class Damaged(Refused):
    """A stored file is missing, or is not what was stored."""


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder. If its process is killed, `prune_scratch` removes it."""
    with TemporaryDirectory(dir=_local("scratch")) as name:
        yield Path(name)


def store(source: Path) -> StoredFolder:
    checksums = folders.checksums(source)
    size = sum((source / name).stat().st_size for name in checksums)
    stored = StoredFolder.objects.create(name=uuid4().hex, checksums=checksums, size=size)
    for name in checksums:
        with (source / name).open("rb") as file:
            default_storage.save(_key(stored, name), File(file))
    return stored


def download(stored: StoredFolder, target: Path) -> Path:
    """Copy the files into a new folder, and check them. Raises Damaged."""
    for name in stored.checksums:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        with (
            suppress(FileNotFoundError),
            default_storage.open(_key(stored, name)) as source,
            (target / name).open("wb") as copy,
        ):
            shutil.copyfileobj(source, copy)
    if name := _first_difference(target, stored.checksums):
        raise Damaged(f"Its file {name} is missing, cut short or changed.")
    return target


def collect(pk: int, target: Path) -> Path:
    """Take over the folder that a child job has stored, and remove it from the storage."""
    stored = StoredFolder.objects.get(pk=pk)
    download(stored, target)
    discard(stored)
    return target


def cached(stored: StoredFolder) -> Path:
    """This machine's copy of a folder, downloaded again if it is not whole. Raises Damaged."""
    copy = _local("models") / stored.name
    if _first_difference(copy, stored.checksums):
        with scratch() as folder:
            draft = download(stored, folder / "draft")
            for name in stored.checksums:  # file by file, as another process may be doing the same
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).replace(copy / name)
    os.utime(copy)
    for old in sorted(copy.parent.iterdir(), key=_age)[CACHED_FOLDERS:]:
        shutil.rmtree(old, ignore_errors=True)
    prune_scratch()
    return copy


def discard(stored: StoredFolder) -> None:
    for name in stored.checksums:
        default_storage.delete(_key(stored, name))
    if isinstance(default_storage, FileSystemStorage):  # a bucket has no folders to remove
        shutil.rmtree(default_storage.path(_key(stored, "")), ignore_errors=True)
    stored.delete()


def discard_abandoned() -> None:
    """Remove what killed jobs and deleted projects have left in the storage."""
    long_ago = timezone.now() - LONGEST_USE
    for stored in StoredFolder.objects.filter(version=None, created__lt=long_ago):
        discard(stored)


def prune_scratch() -> None:
    for folder in _local("scratch").iterdir():
        if _age(folder) > LONGEST_USE.total_seconds():
            shutil.rmtree(folder, ignore_errors=True)


def _key(stored: StoredFolder, name: str) -> str:
    return f"models/{stored.name}/{name}"


def _local(name: str) -> Path:
    folder = Path(settings.CACHE_DIR) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:  # another process has just removed it
        return float("inf")


def _first_difference(folder: Path, checksums: Mapping[str, str]) -> str | None:
    found = folders.checksums(folder)
    return next((name for name in checksums if found.get(name) != checksums[name]), None)
