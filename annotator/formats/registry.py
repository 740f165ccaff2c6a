"""Chooses the reader or writer for a file."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import numpy as np

from annotator.formats.delimited import TextTable, read_table
from annotator.formats.folder import read_folder
from annotator.formats.long import is_long, read_long, write_long
from annotator.formats.npz import write_npz
from annotator.formats.wide import read_wide, write_wide
from annotator.labels.answers import YES, What
from annotator.labels.errors import AnnotatorError
from annotator.labels.matrix import Matrix
from annotator.labels.source import Source
from annotator.labels.tables import folded

READERS = ("folder", "wide", "long")
WRITERS: dict[str, Callable[[Path, Matrix], None]] = {
    "wide": write_wide,
    "long": write_long,
    "npz": write_npz,
}
_BY_SUFFIX = {".csv": "wide", ".tsv": "wide", ".txt": "wide", ".npz": "npz"}


def read_source(
    path: Path, name: str | None = None, what: What | None = None, tags: Collection[str] = ()
) -> Source:
    """`name` is a format; `tags` are the project's, which tell a table of tags from others."""
    if name not in (None, *READERS):
        raise AnnotatorError(f"{path}: no format “{name}” to import. Use {', '.join(READERS)}.")
    if name == "folder" or path.is_dir():
        return read_folder(path)
    table = read_table(path)
    if name == "long" or (name is None and is_long(table)):
        return read_long(table)
    return read_wide(table, what or _guess_what(table, tags))


def _guess_what(table: TextTable, tags: Collection[str]) -> What:
    first, *rest = map(folded, filter(None, table.header))
    return "tags" if first == "image" and rest and set(rest) <= set(tags) else "attributes"


def writer_name(path: Path, name: str | None) -> str:
    chosen = name or _BY_SUFFIX.get(path.suffix.lower())
    if chosen not in WRITERS:
        problem = f"no format “{name}”" if name else "its ending is not .csv, .tsv or .npz"
        raise AnnotatorError(f"{path}: {problem}. The formats are {', '.join(WRITERS)}.")
    return chosen


def matrix_fingerprint(matrix: Matrix) -> str:
    names = np.array(matrix.row_names, object)
    ones = (names[column == YES] for column in matrix.values.T)
    return _fingerprint(zip(matrix.column_names, ones, strict=True), matrix.values.size)


def source_fingerprint(source: Source) -> str:
    """Equal to that of the matrix it was exported from, however it was sorted or saved since."""
    names = np.array([entry.id or entry.image for entry in source.entries], object)
    columns = source.columns["attributes"] or source.columns["tags"]
    ones = ((column.name, names[column.entries[column.values == YES]]) for column in columns)
    return _fingerprint(ones, sum(len(column.entries) for column in columns))


def _fingerprint(ones: Iterable[tuple[str, Iterable[str]]], cells: int) -> str:
    content = sorted((folded(name), sorted(rows)) for name, rows in ones)
    return hashlib.sha256(repr((cells, content)).encode()).hexdigest()
