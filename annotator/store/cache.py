"""What analysis has computed, keyed by image content. Deleting it loses nothing but time."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.labels.arrays import Box, Floats, Ints

# The number changes whenever regions or features are computed differently.
FILE_NAME = "analysis-1.sqlite"
WHOLE = "image"
TEXT = "text"
"""In place of a digest, for the vector of a phrase; the phrase is the part."""
PAGE = 2000

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    path TEXT PRIMARY KEY, size INTEGER, modified INTEGER, digest TEXT);
CREATE TABLE IF NOT EXISTS regions (
    digest TEXT PRIMARY KEY, areas BLOB, height INTEGER, map BLOB);
CREATE TABLE IF NOT EXISTS vectors (
    encoder TEXT, digest TEXT, part TEXT, count INTEGER, data BLOB,
    UNIQUE (encoder, digest, part));
"""


class FileState(NamedTuple):
    size: int
    modified: int
    digest: str


def cache_folder(project: Path) -> Path:
    return project.with_name(project.name + "-cache")


def classifier_key(name: str) -> str:
    """The encoder name under which a classifier's posteriors are kept."""
    return f"posteriors:{name}"


def part_name(box: Box | None) -> str:
    return WHOLE if box is None else ",".join(f"{value:.1f}" for value in box)


class Cache:
    """Each call has its own short connection, so any thread or process may use a cache."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self.folder.mkdir(exist_ok=True)
        with closing(sqlite3.connect(self.folder / FILE_NAME, timeout=60)) as db:
            db.executescript("PRAGMA synchronous = OFF;" + _SCHEMA)
            with db:
                yield db

    def files(self) -> dict[str, FileState]:
        with self._connect() as db:
            return {path: FileState(*rest) for path, *rest in db.execute("SELECT * FROM files")}

    def put_files(self, files: dict[str, FileState]) -> None:
        with self._connect() as db:
            rows = [(path, *state) for path, state in files.items()]
            db.executemany("REPLACE INTO files VALUES (?, ?, ?, ?)", rows)

    def region_areas(self) -> dict[str, Floats]:
        """By digest, each region's share of its image."""
        with self._connect() as db:
            rows = db.execute("SELECT digest, areas FROM regions").fetchall()
        return {digest: np.frombuffer(areas, "<f4") for digest, areas in rows}

    def region_map(self, path: str) -> Ints | None:
        query = "SELECT height, map FROM regions JOIN files USING (digest) WHERE path = ?"
        with self._connect() as db:
            row = db.execute(query, (path,)).fetchone()
        return np.frombuffer(zlib.decompress(row[1]), np.int8).reshape(row[0], -1) if row else None

    def put_regions(self, digest: str, regions: Ints) -> None:
        areas = (np.bincount(regions[regions >= 0]) / regions.size).astype("<f4")
        row = digest, areas.tobytes(), len(regions), zlib.compress(regions.tobytes())
        with self._connect() as db:
            db.execute("REPLACE INTO regions VALUES (?, ?, ?, ?)", row)

    def parts(self, encoder: str) -> set[tuple[str, str]]:
        """The (digest, part) pairs that an encoder has described."""
        with self._connect() as db:
            return set(db.execute("SELECT digest, part FROM vectors WHERE encoder = ?", (encoder,)))

    def vectors(self, encoder: str, after: int = 0) -> Iterator[tuple[int, str, str, Floats]]:
        """(serial, digest, part, rows) added since a serial; in pages, to keep writers moving."""
        query = """SELECT rowid, digest, part, count, data FROM vectors
                   WHERE rowid > ? AND +encoder = ? ORDER BY rowid LIMIT ?"""
        while True:
            with self._connect() as db:
                page = db.execute(query, (after, encoder, PAGE)).fetchall()
            for serial, digest, part, count, data in page:
                yield serial, digest, part, np.frombuffer(data, "<f2").reshape(count, -1)
            if len(page) < PAGE:
                return
            after = page[-1][0]

    def put_vectors(self, encoder: str, entries: Iterable[tuple[str, str, Floats]]) -> None:
        rows = [
            (encoder, digest, part, len(vectors), vectors.astype("<f2").tobytes())
            for digest, part, vectors in entries
        ]
        with self._connect() as db:
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?, ?, ?)", rows)

    def state(self) -> str:
        """Changes whenever analysis adds something or finds a file changed."""
        query = "SELECT (SELECT max(rowid) FROM vectors), (SELECT max(rowid) FROM files)"
        with self._connect() as db:
            return str(db.execute(query).fetchone())
