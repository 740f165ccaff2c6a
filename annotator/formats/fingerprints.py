"""Recognises an export that holds estimates when it comes back."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from annotator.labels.matrix import Matrix
from annotator.labels.records import YES
from annotator.labels.source import Source
from annotator.labels.tables import folded


def file_fingerprint(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
    """A word for each column."""
    contents = (repr((cells, folded(name), sorted(rows))) for name, rows in ones)
    return " ".join(sorted(hashlib.sha256(text.encode()).hexdigest()[:16] for text in contents))


def resembles(found: str, exported: str, own_layout: bool) -> bool:
    """A table with our own header counts even after a few corrections."""
    columns = set(exported.split())
    return found == exported or (
        own_layout and 2 * len(columns & set(found.split())) >= len(columns)
    )
