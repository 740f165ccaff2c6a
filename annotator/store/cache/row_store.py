"""A SQLite file of blobs by name, for results that are slow to compute and safe to lose."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self, TypeVar

from annotator.store.failures import is_damage
from annotator.store.files import reporting

T = TypeVar("T")


def file_key(path: str | Path, look: str, *more: object) -> bytes:
    """A name for a result that holds while a file, and all else that it rests on, is unchanged.

    `look` is the picture's `PictureFile.look`.
    """
    stat = os.stat(path)
    described = repr((stat.st_size, stat.st_mtime_ns, *more)) + look
    return hashlib.blake2b(described.encode(errors="backslashreplace"), digest_size=16).digest()


class RowStore:
    def __init__(self, path: Path) -> None:
        self.path = path
        with reporting(path.parent):
            try:
                self._connect()
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
                self.delete()
                self._connect()

    def _connect(self) -> None:
        self._db = sqlite3.connect(self.path, timeout=60)
        self._db.executescript(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS rows (key PRIMARY KEY, data);"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def _use(self, work: Callable[[], T]) -> T:
        """A damaged file is thrown away, and an empty one used."""
        with reporting(self.path):
            try:
                return work()
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
            self.delete()
            self._connect()
            return work()

    def _first(self, query: str, *values: bytes) -> Any:
        row = self._use(lambda: self._db.execute(query, values).fetchone())
        return row[0] if row else None

    def get(self, key: bytes) -> bytes | None:
        return self._first("SELECT data FROM rows WHERE key = ?", key)

    def has(self, key: bytes) -> bool:
        return bool(self._first("SELECT 1 FROM rows WHERE key = ?", key))

    def put(self, rows: Iterable[tuple[bytes, bytes]]) -> None:
        listed = list(rows)

        def write() -> None:
            with self._db:
                self._db.executemany("REPLACE INTO rows VALUES (?, ?)", listed)

        self._use(write)

    def is_empty(self) -> bool:
        return not self._first("SELECT 1 FROM rows LIMIT 1")

    def delete(self) -> None:
        self._db.close()
        self.path.unlink(missing_ok=True)
