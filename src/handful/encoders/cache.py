"""Vectors remembered between runs, in one SQLite file that processes share."""

import contextlib
import hashlib
import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import platformdirs

from handful.arrays import Floats
from handful.errors import HandfulError
from handful.media.items import Item, Packed

log = logging.getLogger(__name__)

DEFAULT_MEGABYTES = 2048

# Raised whenever a reader comes to make something else of the same file.
_READERS = 2
_SCHEMA = """
    PRAGMA page_size = 32768;
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, day INTEGER, checksum INTEGER, data BLOB);
    CREATE INDEX IF NOT EXISTS by_day ON vectors (day);
    PRAGMA user_version = 1;
"""


def cache_folder() -> Path:
    return Path(os.environ.get("HANDFUL_CACHE") or platformdirs.user_cache_dir("handful"))


def item_key(item: Item, identity: str | None) -> bytes | None:
    """A key that changes with the file or the encoder, or None if no safe one exists."""
    if identity is None:
        return None
    if isinstance(item.content, bytes):
        return _key(identity, hashlib.sha256(item.content).digest())
    if isinstance(item.content, Packed):
        # The checksum is of the open archive, which may no longer be the one at that path.
        packed = item.content.member
        path, member = str(item.content.archive.filename), (packed.header_offset, packed.CRC)
    elif isinstance(item.content, str):
        path, member = item.content, None
    else:
        return None
    try:
        stat = os.stat(path)  # noqa: PTH116 - a Path per file would double a cached run's time
    except OSError:
        return None
    # A second write within the same tick of the file system's clock would leave no trace.
    tick = 2.0 if stat.st_mtime_ns % 10**9 == 0 else 0.02
    if abs(time.time() - stat.st_ctime) < tick:
        return None
    state = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, member)
    return _key(identity, os.path.abspath(path), state)  # noqa: PTH100


def _key(*parts: object) -> bytes:
    return hashlib.sha256(ascii((_READERS, parts)).encode()).digest()[:20]


class VectorCache:
    """A cache that fails is reported once and then ignored: it only ever saves time."""

    def __init__(self) -> None:
        self._file = cache_folder() / "vectors-1.sqlite"
        self._today = int(time.time() // 86400)
        setting = os.environ.get("HANDFUL_CACHE_MB", str(DEFAULT_MEGABYTES))
        if not setting.isdecimal():
            raise HandfulError(f"HANDFUL_CACHE_MB must be a whole number, not {setting!r}")
        self._limit = int(setting) << 20
        self._connection: sqlite3.Connection | None = None
        self._usable = self._limit > 0

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Floats]:
        rows = []
        if keys and self._usable:
            with self._tolerant():
                database = self._database()
                among = f"key IN ({','.join('?' * len(keys))})"
                query = f"SELECT key, day, checksum, data FROM vectors WHERE {among}"
                rows = database.execute(query, keys).fetchall()
                if any(day != self._today for _, day, _, _ in rows):
                    with database:
                        update = f"UPDATE vectors SET day = ? WHERE {among}"
                        database.execute(update, [self._today, *keys])
        return {
            key: np.frombuffer(data, "<f4")
            for key, _, checksum, data in rows
            if isinstance(data, bytes) and zlib.crc32(data) == checksum
        }

    def put(self, vectors: Mapping[bytes, Floats]) -> None:
        if not (vectors and self._usable):
            return
        blobs = {key: vector.astype("<f4").tobytes() for key, vector in vectors.items()}
        rows = [(key, self._today, zlib.crc32(blob), blob) for key, blob in blobs.items()]
        with self._tolerant(), self._database() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)
            self._evict(database)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _evict(self, database: sqlite3.Connection) -> None:
        """Drops what has gone unused longest. New rows reuse its pages, so the file stays put."""
        used = """SELECT (page_count - freelist_count) * page_size
                  FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        oldest = (
            "DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors ORDER BY day LIMIT 32)"
        )
        while database.execute(used).fetchone()[0] > self._limit:
            if not database.execute(oldest).rowcount:
                break

    def _database(self) -> sqlite3.Connection:
        if self._connection is None:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._file, timeout=30, check_same_thread=False)
            self._connection.execute("PRAGMA synchronous = NORMAL")
            if not self._connection.execute("PRAGMA user_version").fetchone()[0]:
                from filelock import FileLock

                # SQLite does not wait its turn to change the journal mode.
                with FileLock(self._file.with_suffix(".lock")):
                    self._connection.executescript(_SCHEMA)
        return self._connection

    @contextlib.contextmanager
    def _tolerant(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            log.warning("going on without the cache %s: %s", self._file, error)
            self._usable = False
            self.close()
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                with contextlib.suppress(OSError):
                    self._file.unlink()
