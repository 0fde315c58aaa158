"""The data folder: database, secret key, stored files and caches."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    """Return the data folder, made on first use so that only its owner can read it."""
    chosen = os.environ.get("TAGSHELF_HOME")
    folder = Path(chosen).expanduser().resolve() if chosen else user_data_path("tagshelf")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    """Return the installation's key. Processes that start together agree on one."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(64))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text()
