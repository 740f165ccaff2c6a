"""The long table: a row for each cell."""

from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

import numpy as np

from annotator.common.arrays import Ints
from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.typed_tables import TABLE_TITLES, write_table
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Format, Reader, Writer
from annotator.formats.tables.item_columns import item_columns
from annotator.formats.tables.long_reader import MARKS, TERM_HEADERS, TO_CHECK, is_long, read_long
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN
from annotator.labels.views.outgoing.matrix import Matrix


def write_long(path: Path, export: ExportJob) -> None:
    table = export.table
    places, rows = np.nonzero(table.shown.T >= 0)
    noun = table.what.value_noun if table.by_field else table.what.term_noun
    named: TableColumns = [
        (table.what.row_header, np.array(table.row_names, object)[rows]),
        (noun, np.array(table.column_names, object)[places]),
    ]
    named += (_field_values if table.by_field else _term_values)(table, rows, places)
    export.headers = [header for header, _ in named if header not in MARKS]
    write_table(path, named)


def _field_values(table: Matrix, rows: Ints, places: Ints) -> TableColumns:
    spellings = [table.options(place) or ("0", "1") for place in range(len(table.keys))]
    starts = np.cumsum([0, *map(len, spellings)])
    values = np.array([*chain(*spellings)], object)[starts[places] + table.shown[rows, places]]
    origins = np.array(["estimate", "rule", "answer"], object)
    return [
        ("value", values),
        ("source", origins[table.ruled[rows, places] + 2 * table.answered[rows, places]]),
        ("confidence", table.chances[rows, places]),
    ]


def _term_values(table: Matrix, rows: Ints, places: Ints) -> TableColumns:
    """For attributes and tags, with how each answer was given, by whom and when."""
    sheet = table.labels.sheets[table.what]
    origins = [("estimate", "", ""), ("rule", "", "")]
    which = table.ruled.astype(np.int64)
    for index, term in enumerate(table.keys):
        deciding = sheet.deciding(term)[table.rows]
        which[deciding >= 0, index] = deciding[deciding >= 0] + len(origins)
        origins += [(r.how.name.lower(), r.author, _timestamp(r.time)) for r in sheet.records(term)]
    source, author, time = np.array(origins, object)[which[rows, places]].T
    values = table.values[rows, places], source, table.chances[rows, places], author, time
    return list(zip(TERM_HEADERS, values, strict=True))


def _timestamp(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")


def question_columns(
    labels: Labels, what: SheetKind, rows: Ints, keys: Ints, earlier: Ints | None = None
) -> TableColumns:
    """Questions on some fields or tags, as a long table. `earlier` are the answers to check."""
    first, *rest = (
        item_columns(labels, rows) if what.has_items else [("image", labels.images.name[rows])]
    )
    asked = {
        what.value_noun: [labels.value_name(what, key) for key in keys.tolist()],
        "value": [""] * len(keys),
    }
    fields = [labels.fields[key] for key in keys.tolist() if what.has_items]
    if what.has_items:
        options = {own: ";".join(own.options) if own.is_choice else "yes;no" for own in set(fields)}
        asked["options"] = [options[field] for field in fields]
    if earlier is not None:
        spellings = [field.options for field in fields] or [("no", "yes")] * len(keys)
        asked[TO_CHECK] = [
            "" if value == OPEN else own[value]
            for own, value in zip(spellings, earlier, strict=True)
        ]
    return [first, *((header, np.array(own, object)) for header, own in asked.items()), *rest]


LONG = Format(
    "long",
    "a long table",
    Reader(read_long, is_long, takes_any_table=True),
    Writer(
        write_long,
        {suffix: f"{title}, a row per cell" for suffix, title in TABLE_TITLES.items()}
        | {".csv": "CSV, a row per cell, with its source"},
        sheets="either",
        lacks=("note", "split", "category", "box", "outline", "tag"),
        holds_fields="confidences",
    ),
    family="table",
)
