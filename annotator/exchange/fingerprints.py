"""Recognises an export that holds estimates when it comes back."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import checkpoint
from annotator.formats.shared.source import Source
from annotator.formats.tables.wide import WIDE
from annotator.labels.fields.field import CATEGORY_NAME, option_name
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, YES
from annotator.labels.tables import folded
from annotator.labels.views.field_table import FieldTable
from annotator.labels.views.matrix import Matrix
from annotator.store.files import relative_to
from annotator.store.project_file import ProjectFile

BY_FIELD = "fields"
"""Begins the fingerprint of a table with a column for each field."""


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


def table_fingerprint(table: FieldTable) -> str:
    """Stands for those fields of a table that hold estimates. The others are the user's own."""
    images = table.labels.image_names(table.rows)
    marks = _marks(np.where(images != "", images, table.labels.items.id[table.rows]))
    hashes = []
    for place in table.completed_places:
        checkpoint()
        field = table.fields[place]
        values = table.values[:, place]
        sums = {option: int(marks[values == n].sum()) for n, option in enumerate(field.options)}
        hashes.append(_field_hash(field.name, sums))
    return " ".join([BY_FIELD, *sorted(hashes)])


def _source_field_hashes(source: Source) -> set[str]:
    marks = _marks([entry.image or entry.id for entry in source.entries])
    sums = defaultdict[str, Counter[str]](Counter)
    for entry, mark in zip(source.entries, marks.tolist(), strict=True):
        if entry.category:
            sums[CATEGORY_NAME][entry.category] += mark
    for column in source.columns[ATTRIBUTES]:
        options = (
            {YES: option_name(column.group, column.name)}
            if column.group
            else {NO: "no", YES: "yes"}
        )
        for said, option in options.items():
            rows = column.entries[column.values == said]
            sums[column.group or column.name][option] += int(marks[rows].sum())
    return {_field_hash(name, own) for name, own in sums.items()}


def _marks(names: Iterable[str]) -> Ints:
    """A number for each row's name. The sum of some stands for those rows, in any order."""
    spellings = (name.encode(errors="backslashreplace") for name in names)
    digests = (hashlib.blake2s(spelling, digest_size=4).digest() for spelling in spellings)
    return np.frombuffer(b"".join(digests), "<u4").astype(np.int64)


def _field_hash(name: str, sums: Mapping[str, int]) -> str:
    """`sums` has, by option, the sum of its rows' marks."""
    text = repr((folded(name), sorted(pair for pair in sums.items() if pair[1])))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _repeats_fields(source: Source, fingerprints: set[str]) -> bool:
    """Whether a table has at least half of the completed fields of some export, unchanged."""
    exports = [set(known.split()[1:]) for known in fingerprints if known.startswith(BY_FIELD)]
    found = _source_field_hashes(source) if exports else set()
    return any(2 * len(found & fields) >= len(fields) for fields in exports)


def resembles(found: str, exported: str, own_layout: bool) -> bool:
    """Whether a table's fingerprint matches an export's.

    A table with our own header matches even after a few corrections.
    """
    columns = set(exported.split())
    return found == exported or (
        own_layout and 2 * len(columns & set(found.split())) >= len(columns)
    )


class HoldsEstimates(AnnotatorError):
    """The file holds estimates that cannot be told from answers."""


def refuse_own_estimates(file: ProjectFile, source: Source) -> None:
    """Raises `HoldsEstimates` for a source that this project exported as completed."""
    if source.lost_estimate_marks:
        raise HoldsEstimates(
            f"{source.files[0]}: by its last column, a model was applied to make it. Without their "
            "confidences, importing would turn its estimates into answers."
        )
    paths, fingerprints = file.completed_exports()
    if not fingerprints:
        return
    for path in source.files:
        if source.format == WIDE.name:
            seen = _repeats_fields(source, fingerprints) or any(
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
