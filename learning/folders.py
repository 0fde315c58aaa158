"""Model folders: files, and a manifest that names their kind, format version and checksums."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from foundation.errors import Refused

MANIFEST = "manifest.json"


def check_target(folder: Path) -> None:
    """Refuse a place where saving would destroy anything but a model. Call it before training."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    advice = "Choose a new or empty folder."
    try:
        manifest = _manifest(folder)
    except Refused:
        raise Refused(f"{folder} exists and is not a tagshelf model. {advice}") from None
    if others := sorted(set(_files(folder)) - {MANIFEST, *manifest["files"]}):
        raise Refused(f"{folder} holds {others[0]}, which is no part of its model. {advice}")


@contextmanager
def writing(folder: Path, kind: str, version: int, details: Mapping[str, Any]) -> Iterator[Path]:
    """Yield an empty folder to fill. It takes the place of `folder` only once it is whole."""
    check_target(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
        draft, previous = Path(scratch, "draft"), Path(scratch, "previous")
        draft.mkdir()
        yield draft
        files = checksums(draft)
        manifest = {"tagshelf_model": kind, "format": version, "files": files, "details": details}
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
        check_target(folder)
        if folder.exists():
            folder.rename(previous)
        try:
            draft.rename(folder)
        except BaseException:
            if previous.exists():
                previous.rename(folder)
            raise


def read(folder: Path, kind: str, version: int) -> dict[str, Any]:
    """Check a model folder and return the details that it was written with."""
    manifest = _manifest(folder)
    if manifest["tagshelf_model"] != kind:
        raise Refused(f"{folder} holds a {manifest['tagshelf_model']} model, not a {kind} model.")
    if manifest["format"] > version:
        raise Refused(
            f"The model in {folder} has format {manifest['format']}, and this tagshelf reads up "
            f"to format {version}. Upgrade tagshelf, or train the model again."
        )
    present = set(_files(folder))
    for name, checksum in manifest["files"].items():
        if name not in present or _checksum(folder / name) != checksum:
            raise Refused(
                f"The model in {folder} is damaged: {name} is missing or has changed. "
                "Copy the folder again, or train the model again."
            )
    return manifest["details"]


def checksums(folder: Path) -> dict[str, str]:
    """The SHA-256 of each file, by its path within the folder."""
    return {name: _checksum(folder / name) for name in _files(folder)}


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        manifest = None
    match manifest:
        case {"tagshelf_model": str(), "format": int(), "files": dict(), "details": dict()}:
            return manifest
    raise Refused(f"{folder} is not a tagshelf model: it has no readable {MANIFEST}.")


def _files(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
