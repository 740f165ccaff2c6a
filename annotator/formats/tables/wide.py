"""The wide table, and how it is written with a column for each attribute or tag."""

from functools import partial
from pathlib import Path

import numpy as np

from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.typed_tables import TABLE_SUFFIXES, write_table
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Format, Reader, Writer
from annotator.formats.tables.field_columns import field_columns
from annotator.formats.tables.item_columns import (
    item_columns,
    joined_tags,
    kept_texts,
)
from annotator.formats.tables.marks_column import ESTIMATED_CELLS, MarksColumn, mark_tags
from annotator.formats.tables.wide_reader import read_wide
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.tables import folded


def write_wide(path: Path, export: ExportJob) -> None:
    if export.by_field:
        write_table(path, field_columns(export))
        return
    matrix = export.matrix
    names = matrix.column_names
    before: TableColumns = [("image", np.array(matrix.row_names, object))]
    after: TableColumns = []
    if matrix.what.has_items:
        before, after = _describing(export)
    columns = [*before, *zip(names, matrix.values.T, strict=True), *after]
    export.headers = [header for header, _ in columns if header != export.flag]
    if not export.sources:
        write_table(path, columns)
        return
    marks = MarksColumn(len(matrix.rows))
    if matrix.what.has_items:
        marks.add(CATEGORY_NAME, export.category_names, export.estimated_categories.__getitem__)
        mark_tags(marks, "tags", export)
    for place, name in enumerate(names):
        if name != export.flag:
            marks.add(name, matrix.values[:, place], partial(matrix.unanswered, place))
    last = len(columns) - (columns[-1][0] == export.flag)
    write_table(path, [*columns[:last], (ESTIMATED_CELLS, marks), *columns[last:]])


def _describing(export: ExportJob) -> tuple[TableColumns, TableColumns]:
    """The columns before the attributes, and the source's unused ones after them."""
    labels = export.labels
    rows = export.matrix.rows
    before = [
        *(dict(item_columns(labels, rows)) | {"category": export.category_names}).items(),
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
