"""A SQLite file of blobs by name, for results that are slow to compute and safe to lose."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from annotator.store.failures import is_damage
from annotator.store.files import reporting


def file_key(path: str | Path, *more: object) -> bytes:
    """A name for a result that holds while a file, and all else that it rests on, is unchanged."""
    stat = os.stat(path)
    described = repr((stat.st_size, stat.st_mtime_ns, *more))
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

    def get(self, key: bytes) -> bytes | None:
        with reporting(self.path):
            row = self._db.execute("SELECT data FROM rows WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def has(self, key: bytes) -> bool:
        with reporting(self.path):
            return bool(self._db.execute("SELECT 1 FROM rows WHERE key = ?", (key,)).fetchall())

    def put(self, rows: Iterable[tuple[bytes, bytes]]) -> None:
        with reporting(self.path), self._db:
            self._db.executemany("REPLACE INTO rows VALUES (?, ?)", rows)

    def is_empty(self) -> bool:
        with reporting(self.path):
            return not self._db.execute("SELECT 1 FROM rows LIMIT 1").fetchall()

    def delete(self) -> None:
        self._db.close()
        self.path.unlink(missing_ok=True)
