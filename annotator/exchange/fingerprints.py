"""Recognises an export that holds estimates when it comes back."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from annotator.common.errors import AnnotatorError
from annotator.formats.shared.source import Source
from annotator.formats.tables.wide import WIDE
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import YES
from annotator.labels.tables import folded
from annotator.labels.views.matrix import Matrix
from annotator.store.files import relative_to
from annotator.store.project_file import ProjectFile


def file_fingerprint(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def matrix_fingerprint(matrix: Matrix) -> str:
    names = np.array(matrix.row_names, object)
    ones = (names[column == YES] for column in matrix.values.T)
    return _fingerprint(zip(matrix.column_names, ones, strict=True), matrix.values.size)


def source_fingerprint(source: Source) -> str:
    """The fingerprint of a table that has been read.

    It equals that of the matrix it was exported from, however it was sorted or saved since.
    """
    names = np.array([entry.id or entry.image for entry in source.entries], object)
    columns = source.columns[ATTRIBUTES] or source.columns[TAGS]
    ones = ((column.name, names[column.entries[column.values == YES]]) for column in columns)
    return _fingerprint(ones, sum(len(column.entries) for column in columns))


def _fingerprint(ones: Iterable[tuple[str, Iterable[str]]], cells: int) -> str:
    """A short hash of each column's name and yes rows, sorted and joined with spaces."""
    contents = (repr((cells, folded(name), sorted(rows))) for name, rows in ones)
    return " ".join(sorted(hashlib.sha256(text.encode()).hexdigest()[:16] for text in contents))


def resembles(found: str, exported: str, own_layout: bool) -> bool:
    """Whether a table's fingerprint matches an export's.

    A table with our own header matches even after a few corrections.
    """
    columns = set(exported.split())
    return found == exported or (
        own_layout and 2 * len(columns & set(found.split())) >= len(columns)
    )


class HoldsEstimates(AnnotatorError):
    """The file is one that this project exported as completed."""


def refuse_own_estimates(file: ProjectFile, source: Source) -> None:
    """Raises `HoldsEstimates` for a source that this project exported as completed."""
    paths, fingerprints = file.completed_exports()
    if not fingerprints:
        return
    for path in source.files:
        if source.format == WIDE.name:
            seen = any(
                resembles(source_fingerprint(source), known, source.own_layout)
                for known in fingerprints
            )
        else:
            seen = file_fingerprint(path) in fingerprints
        if seen or relative_to(file.folder, path) in paths:
            raise HoldsEstimates(
                f"{path}: this project exported it, or nearly it, as completed, so it holds "
                "estimates, which importing would turn into answers."
            )
