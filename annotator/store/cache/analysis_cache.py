"""What analysis has computed, keyed by image content. Deleting it loses nothing but time."""

import json
import logging
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import platformdirs

from annotator.common.arrays import Array, Box, Floats, Ints
from annotator.labels.settings import details_key
from annotator.store.failures import is_damage
from annotator.store.files import is_writable, private_folder, reporting

# The number changes whenever regions or features are computed differently.
FILE_NAME = "analysis-1.sqlite"
WHOLE = "image"
TEXT = "text"
"""In place of a digest, for the vector of a phrase; the phrase is the part."""
PAGE = 2000
DIGEST_LENGTH = 32
_FILES = "files LEFT JOIN kinds USING (path)"
T = TypeVar("T")

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    path TEXT PRIMARY KEY, size INTEGER, modified INTEGER, digest TEXT);
CREATE TABLE IF NOT EXISTS kinds (path TEXT PRIMARY KEY, kind TEXT);
CREATE TABLE IF NOT EXISTS regions (
    digest TEXT PRIMARY KEY, areas BLOB, height INTEGER, map BLOB);
CREATE TABLE IF NOT EXISTS vectors (
    encoder TEXT, digest TEXT, part TEXT, count INTEGER, data BLOB,
    UNIQUE (encoder, digest, part));
CREATE TABLE IF NOT EXISTS birth AS SELECT random() AS mark;
"""


class FileState(NamedTuple):
    """A file's size, the time it was modified, and a digest of its content."""

    size: int
    modified: int
    digest: str
    """Followed by the picture's `look`, so that it names the pixels that were analysed."""
    kind: str | None = None
    """As `PictureFile.kind` gives it; None if that was not noted."""

    @property
    def content(self) -> str:
        return self.digest[:DIGEST_LENGTH]

    @property
    def look(self) -> str:
        return self.digest[DIGEST_LENGTH:]

    def matches(self, stat: os.stat_result) -> bool:
        """Whether the file still has this size and time, so that its content need not be read."""
        return (self.size, self.modified) == (stat.st_size, stat.st_mtime_ns)


class AnalysisResults(NamedTuple):
    """What analysis adds to the cache at one go."""

    files: dict[str, FileState]
    regions: dict[str, Ints]
    vectors: list[tuple[str, str, Floats]]
    """Digest, part, and rows: the part's own vector, then perhaps each region's."""
    details: Sequence[tuple[str, str, Floats]] = ()
    """The same for the parts' details, which have one row."""


def cache_folder(project: Path) -> Path:
    """Where a project's cache is: beside it or, if that is read-only, in the user's cache."""
    beside = project.with_name(project.name + "-cache")
    if not project.exists() or is_writable(beside if beside.is_dir() else project.parent):
        return beside
    return private_folder(platformdirs.user_cache_path("annotator"), project)


def part_name(box: Box | None) -> str:
    """The cache's name for a part of an image: a box, or the whole image."""
    return WHOLE if box is None else ",".join(f"{value:.1f}" for value in box)


class CacheState(NamedTuple):
    """A marker of what the cache holds.

    It changes whenever analysis adds something or finds a file changed, or the cache is lost.
    """

    birth: int
    last_vector: int
    last_file: int


class _BadBlob(Exception):
    """A stored array does not have the size that its row states."""


def _array(data: bytes, dtype: str, *shape: int) -> Array:
    try:
        return np.frombuffer(data, dtype).reshape(shape)
    except (ValueError, TypeError) as error:
        raise _BadBlob from error


def _storable(value: object) -> object:
    """SQLite takes no text that is not valid Unicode, so such a path is stored as bytes."""
    try:
        return value.encode().decode() if isinstance(value, str) else value
    except UnicodeEncodeError:
        return os.fsencode(str(value))


class Cache:
    """A project's SQLite cache of file digests, regions and vectors.

    Each call has its own short connection, so any thread or process may use a cache.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _use(self, work: Callable[[sqlite3.Connection], T], again: bool = True) -> T:
        """Run work in a transaction. A damaged cache is thrown away, and an empty one used."""
        with reporting(self.folder):
            self.folder.mkdir(exist_ok=True)
            try:
                with closing(sqlite3.connect(self.folder / FILE_NAME, timeout=60)) as db:
                    db.executescript("PRAGMA synchronous = OFF;" + _SCHEMA)
                    with db:
                        return work(db)
            except (sqlite3.Error, zlib.error, _BadBlob) as error:
                if not (again and (is_damage(error) or isinstance(error, _BadBlob))):
                    raise
            logging.warning("%s was damaged, so the images must be analysed again.", self.folder)
            (self.folder / FILE_NAME).unlink(missing_ok=True)
        return self._use(work, again=False)

    def _all(
        self, query: str, *values: object, read: Callable[..., Any] | None = None
    ) -> list[Any]:
        return self._use(
            lambda db: [
                read(*row) if read else row
                for row in db.execute(query, list(map(_storable, values)))
            ]
        )

    def birth(self) -> int:
        """A random number that identifies the cache, and changes if it is deleted or discarded."""
        return self._all("SELECT mark FROM birth")[0][0]

    def state(self) -> CacheState:
        query = """SELECT mark, (SELECT ifnull(max(rowid), 0) FROM vectors),
                   (SELECT ifnull(max(rowid), 0) FROM files) FROM birth"""
        return CacheState(*self._all(query)[0])

    def files(self) -> dict[str, FileState]:
        return {
            os.fsdecode(path): FileState(*rest)
            for path, *rest in self._all(f"SELECT * FROM {_FILES}")
        }

    def region_areas(self) -> dict[str, Floats]:
        """By digest, each region's share of its image."""
        query = "SELECT digest, areas FROM regions"
        return dict(self._all(query, read=lambda key, areas: (key, _array(areas, "<f4", -1))))

    def region_map(self, path: str = "", digest: str = "") -> Ints | None:
        """Each pixel's region, for the image with this path or digest; None if not analysed."""

        def read(height: int, packed: bytes) -> Ints:
            return _array(zlib.decompress(packed), "int8", height, -1)

        query = """SELECT height, map FROM regions
                   WHERE digest IN (?, (SELECT digest FROM files WHERE path = ?))"""
        return next(iter(self._all(query, digest, path, read=read)), None)

    def parts(
        self, encoder: str, digests: Sequence[str] | None = None, with_regions: bool = False
    ) -> set[tuple[str, str]]:
        """The (digest, part) pairs that an encoder has described, or described with regions."""
        query = (
            "SELECT digest, part FROM vectors WHERE encoder = ?" + " AND count > 1" * with_regions
        )
        if digests is None:
            return set(self._all(query, encoder))
        among = "digest IN (SELECT value FROM json_each(?))"
        return set(self._all(f"{query} AND {among}", encoder, json.dumps(digests)))

    def file_state(self, path: str) -> FileState | None:
        query = f"SELECT size, modified, digest, kind FROM {_FILES} WHERE path = ?"
        return next(iter(self._all(query, path, read=FileState)), None)

    def vectors(self, encoder: str, after: int = 0) -> Iterator[tuple[int, str, str, Floats]]:
        """Yield (serial, digest, part, rows) for an encoder's vectors added after a serial.

        They are read in pages, so that writers are not held up.
        """

        def read(serial: int, digest: str, part: str, count: int, data: bytes) -> object:
            return serial, digest, part, _array(data, "<f2", count, -1)

        query = """SELECT rowid, digest, part, count, data FROM vectors
                   WHERE rowid > ? AND +encoder = ? ORDER BY rowid LIMIT ?"""
        while page := self._all(query, after, encoder, PAGE, read=read):
            yield from page
            after = page[-1][0]

    def numbered_parts(self, encoder: str, last_serial: int) -> set[tuple[str, str]]:
        """The (digest, part) pairs that an encoder had described at a serial."""
        query = "SELECT digest, part FROM vectors WHERE encoder = ? AND rowid <= ?"
        return set(self._all(query, encoder, last_serial))

    def first_rows(self, encoder: str, parts: Sequence[tuple[str, str]]) -> list[Floats | None]:
        """The first row for each (digest, part); None where there is none."""
        query = "SELECT count, data FROM vectors WHERE encoder = ? AND digest = ? AND part = ?"
        found = self._one_each(query, [(encoder, *key) for key in parts])
        return [None if rows is None else rows[0] for rows in found]

    def vectors_at(self, encoder: str, places: Sequence[tuple[str, str]]) -> list[Floats | None]:
        """The rows for each (path, part); None where there are none."""
        query = """SELECT count, data FROM vectors WHERE encoder = ? AND part = ?
                   AND digest = (SELECT digest FROM files WHERE path = ?)"""
        return self._one_each(query, [(encoder, part, path) for path, part in places])

    def _one_each(self, query: str, keys: Sequence[tuple[str, ...]]) -> list[Floats | None]:
        def read(db: sqlite3.Connection) -> list[Floats | None]:
            rows = (db.execute(query, list(map(_storable, key))).fetchone() for key in keys)
            return [row and _array(row[1], "<f2", row[0], -1) for row in rows]

        return self._use(read)

    def forget(self, encoder: str) -> None:
        """Delete an encoder's vectors."""
        self._all("DELETE FROM vectors WHERE encoder = ?", encoder)

    def put(self, encoder: str, found: AnalysisResults) -> None:
        files = [(_storable(path), *state) for path, state in found.files.items()]
        regions = [
            (digest, areas_of(map_).tobytes(), len(map_), zlib.compress(map_.tobytes()))
            for digest, map_ in found.regions.items()
        ]
        vectors = [
            (_storable(key), digest, _storable(part), len(rows), rows.astype("<f2").tobytes())
            for key, entries in ((encoder, found.vectors), (details_key(encoder), found.details))
            for digest, part, rows in entries
        ]

        def write(db: sqlite3.Connection) -> None:
            db.executemany("REPLACE INTO files VALUES (?, ?, ?, ?)", [own[:4] for own in files])
            db.executemany("REPLACE INTO kinds VALUES (?, ?)", [own[::4] for own in files])
            db.executemany("INSERT OR IGNORE INTO regions VALUES (?, ?, ?, ?)", regions)
            # Rows with regions take the place of those without, under a new serial.
            for verb, has_regions in (("INSERT OR IGNORE", False), ("REPLACE", True)):
                own = [row for row in vectors if (row[3] > 1) == has_regions]
                db.executemany(f"{verb} INTO vectors VALUES (?, ?, ?, ?, ?)", own)

        self._use(write)


def areas_of(regions: Ints) -> Floats:
    """Each region's share of its image."""
    return (np.bincount(regions[regions >= 0]) / regions.size).astype("<f4")
