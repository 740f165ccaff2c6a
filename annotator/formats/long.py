"""The long table: a row for each cell."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from annotator.formats import cells
from annotator.formats.delimited import TextTable, guarded, write_table
from annotator.labels.answers import NO, OPEN, How, What
from annotator.labels.arrays import Ints
from annotator.labels.errors import AnnotatorError, counted, some
from annotator.labels.labels import Labels
from annotator.labels.matrix import Matrix
from annotator.labels.source import Column, Source
from annotator.labels.tables import folded

TERM_HEADERS: dict[What, str] = {"attributes": "attribute", "tags": "tag"}
EXPORTED = ("value", "source", "probability", "author", "time")
ANSWER_SOURCES = {"", "answer", *(how.name.lower() for how in How)}


def is_long(table: TextTable) -> bool:
    has_terms = any(table.find(name) is not None for name in TERM_HEADERS.values())
    return has_terms and table.find("value") is not None


def read_long(table: TextTable) -> Source:
    what: What = "attributes" if table.find("attribute") is not None else "tags"
    term_column, value_column = table.find(TERM_HEADERS[what]), table.find("value")
    if term_column is None or value_column is None:
        needs = "a long table needs the columns “attribute” (or “tag”) and “value”"
        raise AnnotatorError(f"{table.path}: {needs}.")
    values = cells.spelt_values(table.columns[value_column])
    sources = [folded(text) for text in table.texts("source")]
    skipped = np.array([text not in ANSWER_SOURCES for text in sources], bool)
    values[skipped | (values == cells.ABSENT)] = OPEN
    cells.refuse_invalid(table, value_column, values)

    source = Source(table.path.name)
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
    known = {*cells.ITEM_FIELDS, *EXPORTED, TERM_HEADERS[what], "note", "crop"}
    unused = [
        name or f"column {index + 1}"
        for index, name in enumerate(table.header)
        if folded(name) not in known and any(table.columns[index])
    ]
    if unused:
        source.warnings.append(f"Not imported: {some(unused, 20)}.")
    return source


def write_long(path: Path, matrix: Matrix) -> None:
    header = ["id" if matrix.what == "attributes" else "image", TERM_HEADERS[matrix.what]]
    write_table(path, [*header, *EXPORTED], _rows(matrix))


def _rows(matrix: Matrix) -> Iterator[tuple[str, ...]]:
    sheet = matrix.labels.sheets[matrix.what]
    names = list(map(guarded, matrix.row_names))
    for index, (column, term) in enumerate(zip(matrix.columns, matrix.column_names, strict=True)):
        origins = [
            (r.how.name.lower(), guarded(r.author), _timestamp(r.time))
            for r in sheet.records(column)
        ]
        # An open cell's deciding record is -1.
        origins += [("rule", "", ""), ("estimate", "", "")]
        values = cells.number_texts(matrix.values[:, index])
        probabilities = cells.number_texts(matrix.probabilities[:, index])
        deciding = (sheet.deciding(column)[matrix.rows] - matrix.ruled[:, index]).tolist()
        for name, value, probability, record in zip(
            names, values, probabilities, deciding, strict=True
        ):
            if value:
                how, author, time = origins[record]
                yield name, guarded(term), value, how, probability, author, time


def _timestamp(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")


def write_questions(
    path: Path, labels: Labels, what: What, rows: Ints, columns: Ints, crops: list[str] | None
) -> None:
    """With `value` empty. `crops` are the paths of the rows' pictures."""
    terms = list(map(guarded, labels.terms(what).name[columns]))
    if what == "tags":
        described = {"image": list(map(guarded, labels.images.name[rows]))}
    else:
        described = dict(
            zip(cells.ITEM_FIELDS[:-1], cells.item_columns(labels, rows), strict=False)
        )
    first = next(iter(described))
    table = {first: described[first], TERM_HEADERS[what]: terms, "value": [""] * len(rows)}
    table |= described | ({} if crops is None else {"crop": list(map(guarded, crops))})
    write_table(path, list(table), zip(*table.values(), strict=True))
