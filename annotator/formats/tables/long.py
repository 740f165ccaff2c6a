"""The long table: a row for each cell."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.files.spellings import ABSENT, spelt_values
from annotator.formats.files.typed_tables import write_table
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Dataset, Format, Reader, Writer
from annotator.formats.shared.source import Source, SourceColumn
from annotator.formats.tables.field_rows import read_field_rows, write_field_rows
from annotator.formats.tables.item_columns import (
    checked_answers,
    item_columns,
)
from annotator.formats.tables.long_rows import LongRows
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN
from annotator.labels.tables import folded

EXPORTED = ("value", "source", "probability", "author", "time")


def is_long(file: ParsedFile) -> bool:
    table = file.table
    if table is None:
        return False
    has_terms = any(table.find(what.term_noun) is not None for what in SheetKind)
    has_names = has_terms or table.find("field") is not None
    if has_names and table.find("value") is not None:
        return True
    # A table of questions that has lost a column is to be refused, rather than read as wide.
    second = list(map(folded, table.header[1:2]))
    return second == ["value"] or (second == ["field"] and table.find("options") is not None)


def read_long(dataset: Dataset) -> Source:
    table = dataset.table()
    context = dataset.context
    has_terms = any(table.find(what.term_noun) is not None for what in SheetKind)
    if not has_terms and None not in (table.find("field"), table.find("value")):
        return read_field_rows(table, context)
    what: SheetKind = ATTRIBUTES if table.find("attribute") is not None else TAGS
    term_column = table.find(what.term_noun)
    value_column = table.find("value")
    if term_column is None or value_column is None:
        needs = "a long table needs the columns “attribute” (or “tag”, or “field”) and “value”"
        advice = "If it has a row for each item, import it as the format “wide”"
        raise AnnotatorError(f"{table.path}: {needs}. {advice}.")
    rows_read = LongRows(table, term_column, EXPORTED, context.accept_estimates)
    values = spelt_values(table.columns[value_column])
    values[rows_read.skipped | (values == ABSENT)] = OPEN
    values = checked_answers(table, value_column, values, context.minus_one)
    for name, said in rows_read.by_name(what, values).items():
        column = SourceColumn(name, np.array(list(said)), values[list(said.values())])
        rows_read.source.columns[what].append(column)
    return rows_read.source


def write_long(path: Path, export: ExportJob) -> None:
    if export.table:
        export.headers = ["id", "field", "value"]
        write_field_rows(path, export.table)
        return
    matrix = export.matrix
    sheet = matrix.labels.sheets[matrix.what]
    columns, rows = np.nonzero(~np.isnan(matrix.values.T))
    origins = [("estimate", "", ""), ("rule", "", "")]
    which = matrix.ruled.astype(np.int64)
    for index, term in enumerate(matrix.columns):
        deciding = sheet.deciding(term)[matrix.rows]
        which[deciding >= 0, index] = deciding[deciding >= 0] + len(origins)
        origins += [(r.how.name.lower(), r.author, _timestamp(r.time)) for r in sheet.records(term)]
    source, author, time = np.array(origins, object)[which[rows, columns]].T
    names = np.array(matrix.row_names, object)[rows], np.array(matrix.column_names, object)[columns]
    values = matrix.values[rows, columns], source, matrix.probabilities[rows, columns], author, time
    header = matrix.what.row_header, matrix.what.term_noun, *EXPORTED
    export.headers = [own for own in header if own not in ("source", "probability")]
    write_table(path, list(zip(header, (*names, *values), strict=True)))


def _timestamp(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")


def question_columns(
    labels: Labels, what: SheetKind, rows: Ints, asked: TableColumns
) -> TableColumns:
    """Questions as a long table. `asked` says what is asked of each row."""
    first, *rest = (
        item_columns(labels, rows) if what.has_items else [("image", labels.images.name[rows])]
    )
    return [first, *asked, *rest]


def tag_questions(labels: Labels, tags: Ints) -> TableColumns:
    """The columns that ask for a yes or a no."""
    return [(TAGS.term_noun, labels.tags.name[tags]), ("value", np.full(len(tags), "", object))]


LONG = Format(
    "long",
    "a long table",
    Reader(read_long, is_long, takes_any_table=True),
    Writer(
        write_long,
        {
            ".csv": "CSV, a row per cell, with its source",
            ".tsv": "TSV, a row per cell",
            ".xlsx": "Excel, a row per cell",
            ".parquet": "Parquet, a row per cell",
        },
        sheets="either",
        lacks=("note", "split", "category", "box", "outline", "tag"),
        holds_fields="confidences",
    ),
    family="table",
)
