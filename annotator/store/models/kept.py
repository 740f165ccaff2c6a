"""The copy that a project file keeps of the model that it started from."""

import sqlite3
from contextlib import closing
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.store.failures import explaining
from annotator.store.files import replacing, reporting

PIECE = 8_000_000
"""Bytes in a row, since SQLite limits a blob's size."""


def keep_model(db: sqlite3.Connection, digest: str, data: bytes) -> None:
    if db.execute("SELECT 1 FROM models WHERE digest = ?", (digest,)).fetchall():
        return
    pieces = ((digest, data[start : start + PIECE]) for start in range(0, len(data), PIECE))
    db.executemany("INSERT INTO models VALUES (NULL, ?, ?)", pieces)


def read_kept_model(db: sqlite3.Connection, digest: str) -> bytes:
    rows = db.execute("SELECT data FROM models WHERE digest = ? ORDER BY id", (digest,))
    return b"".join(piece for (piece,) in rows)


def copy_out_model(project: Path, digest: str, path: Path) -> None:
    """Write a kept model as a file. Any process may call this."""
    # SQLite would make an empty file in its place.
    if not project.exists():
        raise AnnotatorError(f"{project}: it was moved or deleted.")
    with explaining(project), closing(sqlite3.connect(project, timeout=60)) as db:
        data = read_kept_model(db, digest)
    with reporting(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(data)
