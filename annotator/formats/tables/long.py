"""The long table: a row for each cell."""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.files.spellings import ABSENT, spelt_values
from annotator.formats.files.typed_tables import write_table
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Dataset, Format, Reader, Writer
from annotator.formats.shared.source import Source, SourceColumn
from annotator.formats.tables.item_columns import (
    ITEM_HEADERS,
    box_columns,
    checked_answers,
    item_columns,
    read_entries,
)
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import NO, OPEN, How
from annotator.labels.tables import folded

EXPORTED = ("value", "source", "probability", "author", "time")
ANSWER_SOURCES = {"", "answer", *(how.name.lower() for how in How)}


def is_long(file: ParsedFile) -> bool:
    table = file.table
    if table is None:
        return False
    has_terms = any(table.find(what.term_noun) is not None for what in SheetKind)
    return has_terms and table.find("value") is not None


def read_long(dataset: Dataset) -> Source:
    table = dataset.table()
    context = dataset.context
    what: SheetKind = ATTRIBUTES if table.find("attribute") is not None else TAGS
    term_column = table.find(what.term_noun)
    value_column = table.find("value")
    if term_column is None or value_column is None:
        needs = "a long table needs the columns “attribute” (or “tag”) and “value”"
        raise AnnotatorError(f"{table.path}: {needs}.")
    values = spelt_values(table.columns[value_column])
    sources = [folded(text) for text in table.texts("source")]
    skipped = np.array([text not in ANSWER_SOURCES for text in sources], bool)
    values[skipped | (values == ABSENT)] = OPEN
    values = checked_answers(table, value_column, values, context.minus_one)

    source = Source(table.path.name, files=[table.path])
    entries: dict[object, int] = {}
    names: dict[str, str] = {}
    rows: dict[str, dict[int, int]] = defaultdict(dict)
    terms = table.texts(what.term_noun)
    for row, (entry, term) in enumerate(zip(read_entries(table), terms, strict=True)):
        if not term:
            raise table.error(row, term_column, "the name is empty")
        index = entries.setdefault((entry.id or entry.box, entry.image), len(entries))
        if index == len(source.entries):
            source.entries.append(entry)
        said = rows[names.setdefault(folded(term), term)]
        earlier = said.setdefault(index, row)
        if values[earlier] < NO:
            said[index] = row
        elif values[row] >= NO and values[row] != values[earlier]:
            raise table.error(row, value_column, f"it contradicts row {table.lines[earlier]}")
    for name, said in rows.items():
        source.columns[what].append(
            SourceColumn(name, np.array(list(said)), values[list(said.values())])
        )

    if skipped.any():
        kinds = first_few(sorted(set(sources) - ANSWER_SOURCES))
        count = counted(int(skipped.sum()), "row")
        source.warnings.append(f"{count} skipped, whose source is not an answer: {kinds}.")
    known = {
        *map(table.find, (*ITEM_HEADERS, *EXPORTED, "crop")),
        term_column,
        *box_columns(table)[0],
    }
    unused = [
        name or f"column {index + 1}"
        for index, name in enumerate(table.header)
        if index not in known and any(table.columns[index])
    ]
    if unused:
        source.warnings.append(f"Not imported: {first_few(unused, 20)}.")
    return source


def write_long(path: Path, export: ExportJob) -> None:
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
    write_table(path, list(zip(header, (*names, *values), strict=True)))


def _timestamp(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")


def write_questions(
    path: Path, labels: Labels, what: SheetKind, rows: Ints, columns: Ints, crops: list[str] | None
) -> None:
    """Write questions as a long table with `value` empty. `crops` are their pictures' paths."""
    first, *rest = (
        item_columns(labels, rows) if what.has_items else [("image", labels.images.name[rows])]
    )
    asked = (
        (what.term_noun, labels.terms(what).name[columns]),
        ("value", np.full(len(rows), "", object)),
    )
    write_table(
        path,
        [first, *asked, *rest, *([] if crops is None else [("crop", np.array(crops, object))])],
    )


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
        marks_estimates=True,
    ),
    family="table",
)
