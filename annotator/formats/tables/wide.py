"""The wide table, and how it is written with a column for each attribute or tag."""

import json
from pathlib import Path

import numpy as np

from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.typed_tables import TABLE_SUFFIXES, write_table
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Format, Reader, Writer
from annotator.formats.tables.field_columns import field_columns
from annotator.formats.tables.item_columns import (
    ESTIMATED_CELLS,
    item_columns,
    joined_tags,
    kept_texts,
)
from annotator.formats.tables.wide_reader import read_wide
from annotator.labels.tables import folded


def write_wide(path: Path, export: ExportJob) -> None:
    if export.table:
        write_table(path, field_columns(export, export.table))
        return
    matrix = export.matrix
    names = np.array(export.matrix.column_names, object)
    before: TableColumns = [("image", np.array(matrix.row_names, object))]
    after: TableColumns = []
    if matrix.what.has_items:
        before, after = _describing(export)
    if export.sources:
        guessed = np.isfinite(matrix.values) & ~matrix.answered
        lists = [json.dumps(names[row].tolist(), ensure_ascii=False) for row in guessed]
        after.append((ESTIMATED_CELLS, np.array(lists, object)))
    write_table(path, [*before, *zip(names, matrix.values.T, strict=True), *after])


def _describing(export: ExportJob) -> tuple[TableColumns, TableColumns]:
    """The columns before the attributes, and the source's unused ones after them."""
    labels = export.labels
    rows = export.matrix.rows
    before = [
        *item_columns(labels, rows),
        ("split", labels.items.split[rows]),
        ("tags", joined_tags(export)),
    ]
    # The first `note` column is always read as notes, so an attribute of that name needs one.
    if any(labels.items.note[rows]) or labels.attributes.find("note") is not None:
        before.append(("note", labels.items.note[rows]))
    export.lose_shapes()
    return before, [
        (f"image {name}" if folded(name) in ("width", "height") else name, texts)
        for name, texts in kept_texts(labels, rows).items()
    ]


WIDE = Format(
    "wide",
    "a wide table",
    Reader(read_wide, takes_any_table=True),
    Writer(
        write_wide,
        {
            ".csv": "CSV, a row per item",
            ".tsv": "TSV, a row per item",
            ".xlsx": "Excel, a row per item",
            ".parquet": "Parquet, a row per item",
        },
        default_for=TABLE_SUFFIXES,
        holds_fields="confidences",
        lacks=(),
    ),
    family="table",
    has_own_text=bool,
)
