"""Text embeddings kept between runs, in one SQLite file that any number of processes share."""

import logging
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

MAX_BYTES = 1_000_000_000
_KEYS_PER_QUERY = 500
_DAY = 86_400

logger = logging.getLogger(__name__)


class EmbeddingCache:
    """Drops the entries unused for longest. A cache that cannot be used only costs time."""

    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES) -> None:
        self.path = folder / "embeddings.sqlite3"
        self.max_bytes = max_bytes
        self._warned = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found = {}
        now = time.time()
        with self._optional(), self._connect() as db:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(some))
                query = f"SELECT key, used, vector FROM embedding WHERE key IN ({marks})"
                rows = db.execute(query, some).fetchall()
                found.update({key: vector for key, _, vector in rows})
                # Marking use once a day keeps most reads from writing.
                if stale := [(now, key) for key, used, _ in rows if used < now - _DAY]:
                    with db:
                        db.executemany("UPDATE embedding SET used = ? WHERE key = ?", stale)
        return found

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        rows = [(key, time.time(), vector) for key, vector in vectors.items()]
        with self._optional(), self._connect() as db, db:
            db.executemany("INSERT OR IGNORE INTO embedding VALUES (?, ?, ?)", rows)
            oldest = "SELECT rowid FROM embedding ORDER BY used LIMIT 64"
            while _bytes_used(db) > self.max_bytes:
                if not db.execute(f"DELETE FROM embedding WHERE rowid IN ({oldest})").rowcount:
                    break

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=60, isolation_level="IMMEDIATE")) as db:
            db.executescript(
                """
                PRAGMA page_size = 16384;
                CREATE TABLE IF NOT EXISTS embedding (key BLOB UNIQUE, used REAL, vector BLOB);
                CREATE INDEX IF NOT EXISTS embedding_used ON embedding (used);
                """
            )
            yield db

    @contextmanager
    def _optional(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if not self._warned:
                message = "Working without the cache %s (%s). It is safe to delete."
                logger.warning(message, self.path, error)
            self._warned = True


def _bytes_used(db: sqlite3.Connection) -> int:
    pages, free, size = (
        db.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
