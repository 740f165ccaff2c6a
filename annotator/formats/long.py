"""The long table: a row for each cell."""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from annotator.formats import cells
from annotator.formats.export import Export
from annotator.formats.reading import Reading
from annotator.formats.sheets import write_table
from annotator.formats.spellings import ABSENT, spelt_values
from annotator.formats.text_table import TextTable
from annotator.labels.arrays import Ints
from annotator.labels.errors import AnnotatorError, counted, some
from annotator.labels.labels import Labels
from annotator.labels.records import NO, OPEN, How, What
from annotator.labels.source import Column, Source
from annotator.labels.tables import folded

TERM_HEADERS: dict[What, str] = {"attributes": "attribute", "tags": "tag"}
EXPORTED = ("value", "source", "probability", "author", "time")
ANSWER_SOURCES = {"", "answer", *(how.name.lower() for how in How)}


def is_long(table: TextTable) -> bool:
    has_terms = any(table.find(name) is not None for name in TERM_HEADERS.values())
    return has_terms and table.find("value") is not None


def read_long(table: TextTable, reading: Reading) -> Source:
    what: What = "attributes" if table.find("attribute") is not None else "tags"
    term_column = table.find(TERM_HEADERS[what])
    value_column = table.find("value")
    if term_column is None or value_column is None:
        needs = "a long table needs the columns “attribute” (or “tag”) and “value”"
        raise AnnotatorError(f"{table.path}: {needs}.")
    values = spelt_values(table.columns[value_column])
    sources = [folded(text) for text in table.texts("source")]
    skipped = np.array([text not in ANSWER_SOURCES for text in sources], bool)
    values[skipped | (values == ABSENT)] = OPEN
    values = cells.checked(table, value_column, values, reading.minus_one)

    source = Source(table.path.name, "long")
    entries: dict[object, int] = {}
    names: dict[str, str] = {}
    rows: dict[str, dict[int, int]] = defaultdict(dict)
    terms = table.texts(TERM_HEADERS[what])
    for row, (entry, term) in enumerate(zip(cells.read_entries(table), terms, strict=True)):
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
        source.columns[what].append(Column(name, np.array(list(said)), values[list(said.values())]))

    if skipped.any():
        kinds = some(sorted(set(sources) - ANSWER_SOURCES))
        count = counted(int(skipped.sum()), "row")
        source.warnings.append(f"{count} skipped, whose source is not an answer: {kinds}.")
    known = {
        *map(table.find, (*cells.DESCRIBING, *EXPORTED, "crop")),
        term_column,
        *cells.box_columns(table)[0],
    }
    unused = [
        name or f"column {index + 1}"
        for index, name in enumerate(table.header)
        if index not in known and any(table.columns[index])
    ]
    if unused:
        source.warnings.append(f"Not imported: {some(unused, 20)}.")
    return source


def write_long(path: Path, export: Export) -> None:
    matrix = export.matrix
    sheet = matrix.labels.sheets[matrix.what]
    (columns, rows) = np.nonzero(~np.isnan(matrix.values.T))
    origins = [("estimate", "", ""), ("rule", "", "")]
    which = matrix.ruled.astype(np.int64)
    for index, term in enumerate(matrix.columns):
        deciding = sheet.deciding(term)[matrix.rows]
        which[deciding >= 0, index] = deciding[deciding >= 0] + len(origins)
        origins += [(r.how.name.lower(), r.author, _timestamp(r.time)) for r in sheet.records(term)]
    source, author, time = np.array(origins, object)[which[rows, columns]].T
    names = np.array(matrix.row_names, object)[rows], np.array(matrix.column_names, object)[columns]
    values = matrix.values[rows, columns], source, matrix.probabilities[rows, columns], author, time
    header = "id" if matrix.what == "attributes" else "image", TERM_HEADERS[matrix.what], *EXPORTED
    write_table(path, list(zip(header, (*names, *values), strict=True)))


def _timestamp(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")


def write_questions(
    path: Path, labels: Labels, what: What, rows: Ints, columns: Ints, crops: list[str] | None
) -> None:
    """With `value` empty. `crops` are the paths of the rows' pictures."""
    first, *rest = (
        [("image", labels.images.name[rows])]
        if what == "tags"
        else cells.item_columns(labels, rows)
    )
    asked = (
        (TERM_HEADERS[what], labels.terms(what).name[columns]),
        ("value", np.full(len(rows), "", object)),
    )
    write_table(
        path,
        [first, *asked, *rest, *([] if crops is None else [("crop", np.array(crops, object))])],
    )
