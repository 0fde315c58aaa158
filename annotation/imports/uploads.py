"""An import's files, kept in storage until a worker, perhaps on another machine, has read them."""

import tempfile
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotation.formats import limits
from annotation.formats.detect import Shape, shape_of
from annotation.formats.pages import holds_pages
from annotation.formats.sources import Source, check_size, is_clutter, load, unpack
from annotation.models import ImportRun, Project
from foundation.errors import Refused, storable

Upload = Path | Source | File

_FOLDER = "imports"


def store(upload: Upload) -> tuple[str, str]:
    """Return the file's name, and its place in storage. A folder is stored as a zip."""
    if isinstance(upload, Source):
        return _save(upload.name, ContentFile(upload.data))
    if isinstance(upload, File):
        return _save(upload.name or "upload", upload)
    if upload.is_file():
        with upload.open("rb") as stream:
            return _save(upload.name, File(stream))
    if not upload.is_dir():
        return store(load(upload))
    with tempfile.TemporaryFile() as stream:
        with zipfile.ZipFile(stream, "w", strict_timestamps=False) as archive:
            for path in _files_in(upload):
                archive.write(path, storable(str(path.relative_to(upload))))
                check_size(upload.name, stream.tell())
        packed = File(stream)
        packed.size = stream.tell()
        return _save(upload.resolve().name, packed)


def _save(name: str, file: File) -> tuple[str, str]:
    name = storable(name)[: limits.MAX_NAME_CHARACTERS]
    check_size(name, file.size)
    return name, default_storage.save(f"{_FOLDER}/{uuid.uuid4().hex}", file)


def _files_in(folder: Path) -> list[Path]:
    """In the order in which people number files: 2.csv before 10.csv."""
    paths = [
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(map(is_clutter, path.relative_to(folder).parts))
    ]
    return sorted(paths, key=lambda path: (path.parent, len(path.name), path.name))


def sources_of(run: ImportRun) -> Iterator[Source]:
    """The run's files, unpacked."""
    for name, place in run.uploads:
        if not default_storage.exists(place):
            raise Refused(f"{name} is no longer stored. Upload it again.")
        with default_storage.open(place) as file:
            upload = Source(name, file.read())
        yield from unpack(upload)


def discard(uploads: Iterable[tuple[str, str]]) -> None:
    for _, place in uploads:
        default_storage.delete(place)


def discard_orphans(before: datetime) -> None:
    """Delete the files that no import names, such as those of a deleted project."""
    named = ImportRun.objects.filter(state__in=[ImportRun.State.DRAFT, *ImportRun.ACTIVE])
    wanted = {place for stored in named.values_list("uploads", flat=True) for _, place in stored}
    with suppress(FileNotFoundError):  # nothing was ever uploaded, or an import has just ended
        for place in {f"{_FOLDER}/{name}" for name in default_storage.listdir(_FOLDER)[1]} - wanted:
            if default_storage.get_modified_time(place) < before:
                default_storage.delete(place)


def kind_of(files: Iterable[Path | Source]) -> str:
    """The kind of project that these files call for: pages, if there is a page among them."""
    for file in files:
        for each in _files_in(file) if isinstance(file, Path) and file.is_dir() else [file]:
            for source in unpack(load(each)):
                if holds_pages(source):
                    return Project.Kind.PAGES
                if each is file and source.name == each.name and shape_of(source) != Shape.OTHER:
                    return Project.Kind.TITLES
    return Project.Kind.TITLES
