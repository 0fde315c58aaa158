"""Backups: one zip with the database as an SQLite file, and every stored file.

SQLite is the format whichever database is in use, so an old backup is upgraded by the same
migrations as an old installation, and can be restored into either kind.
"""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connections
from django.utils import timezone

from foundation.errors import Refused
from tagshelf import databases

FORMAT = 1
MANIFEST, DATABASE, FILES = "tagshelf-backup.json", "database.sqlite3", "files/"


def write(path: Path) -> None:
    """Back up while people work. The file appears whole or not at all."""
    if path.exists():
        _check_replaceable(path)
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent} to write the backup into.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        snapshot, draft = Path(folder, DATABASE), Path(folder, "backup.zip")
        with _sqlite(snapshot) as alias:
            databases.copy("default", alias)
            connections[alias].cursor().execute("PRAGMA secure_delete=ON")
            Session.objects.using(alias).all().delete()
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "made": str(timezone.now())}))
            archive.write(snapshot, DATABASE)
            for name in _stored_files():
                with (
                    suppress(FileNotFoundError),  # pruned since it was listed
                    default_storage.open(name) as stored,
                    archive.open(FILES + name, "w", force_zip64=True) as member,
                ):
                    shutil.copyfileobj(stored, member)
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)


def restore(path: Path, overwrite: bool = False) -> None:
    """Check the whole backup first, and only then change the installation."""
    if databases.in_use() and not overwrite:
        raise Refused(
            "This installation already has data. Restore into an empty one, or add --overwrite "
            "to replace all that it holds."
        )
    names = _check(path)
    with (
        ZipFile(path) as archive,
        tempfile.TemporaryDirectory(dir=settings.HOME) as folder,
        _sqlite(Path(archive.extract(DATABASE, folder))) as alias,
    ):
        databases.migrate(alias)
        # Stored files have random names and never change, so adding them harms no present data.
        for name in names:
            default_storage.delete(name)
            with archive.open(FILES + name) as member:
                content = File(member)
                content.size = archive.getinfo(FILES + name).file_size
                default_storage.save(name, content)
        databases.copy(alias, "default")
    shutil.rmtree(settings.CACHE_DIR, ignore_errors=True)


def _check(path: Path) -> list[str]:
    """Return the names of the stored files in a backup that is whole and that we can read."""
    try:
        with ZipFile(path) as archive:
            if json.loads(archive.read(MANIFEST))["format"] > FORMAT:
                raise Refused(f"{path} is from a newer version of tagshelf. Upgrade to restore it.")
            size = sum(member.file_size for member in archive.infolist())
            if size > shutil.disk_usage(settings.HOME).free:
                raise Refused(f"{path} unpacks to {size / 2**30:.1f} GB, more than is free here.")
            members = archive.namelist()
            names = [name.removeprefix(FILES) for name in members if name.startswith(FILES)]
            escapes = any(name[:1] == "/" or ".." in PurePosixPath(name).parts for name in names)
            if escapes or DATABASE not in members or archive.testzip():
                raise BadZipFile
            return names
    except (BadZipFile, zlib.error, KeyError, TypeError, ValueError) as error:
        raise Refused(f"{path} is not a tagshelf backup, or it is damaged.") from error


def _check_replaceable(path: Path) -> None:
    with suppress(BadZipFile, IsADirectoryError), ZipFile(path) as archive:
        if MANIFEST in archive.namelist():
            return
    raise Refused(f"{path} exists and is not an earlier backup. Choose another name.")


def _sqlite(path: Path) -> AbstractContextManager[str]:
    return databases.attached({"ENGINE": "django.db.backends.sqlite3", "NAME": path})


def _stored_files(folder: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (folder + name for name in files)
        for name in folders:
            yield from _stored_files(f"{folder}{name}/")
