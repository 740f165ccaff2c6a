"""The wide table: a row for each item and a column for each attribute."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.formats.files.context import ReadContext
from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.spellings import ABSENT, INVALID, MINUS_ONE, number, spelt_values
from annotator.formats.files.text_table import TextTable
from annotator.formats.files.typed_tables import TABLE_SUFFIXES, write_table
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Dataset, Format, Reader, Writer
from annotator.formats.shared.named_values import (
    NOT_LABELS,
    NamedValue,
    few_values,
    kept_as_text,
    skipped_estimates,
)
from annotator.formats.shared.own_fields import ESTIMATED
from annotator.formats.shared.source import Source, SourceColumn
from annotator.formats.tables.item_columns import (
    ITEM_HEADERS,
    box_columns,
    checked_answers,
    item_columns,
    read_entries,
)
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.natives import native
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.tables import BOX_FIELDS, folded

ESTIMATED_CELLS = f"{ESTIMATED} cells"


def read_wide(dataset: Dataset) -> Source:
    table = dataset.table()
    context = dataset.context
    first, *rest = map(folded, filter(None, table.header))
    rest = [name for name in rest if name != ESTIMATED_CELLS]
    all_tags = first == "image" and bool(rest) and set(rest) <= set(context.tags)
    what: SheetKind = context.what or (TAGS if all_tags else ATTRIBUTES)
    if what is TAGS and (place := table.find("image")) is not None:
        # Any other header may be a tag, even `category` or `id`.
        described = TextTable(table.path, ["image"], [table.columns[place]], table.lines)
        used: set[int | None] = {place}
    else:
        described = table
        used = {*map(table.find, (*ITEM_HEADERS, "tags")), *box_columns(table)[0]}
    source = Source(table.path.name, entries=read_entries(described), files=[table.path])
    source.own_layout = table.header[:9] == [
        "id",
        "image",
        *BOX_FIELDS,
        "category",
        "split",
        "tags",
    ]
    if 0 < max((max(entry.box) for entry in source.entries if entry.box), default=0) < 1:
        source.warnings.append(
            "Every box is under a pixel. Boxes are in pixels, not shares of the image."
        )
    _refuse_repeated_rows(table, source)
    for entry in source.entries[1:][-1:]:
        if folded(entry.id or entry.image).rstrip(":") in ("total", "totals", "sum"):
            raise table.error(-1, None, "this looks like a row of totals. Delete it")
    source.columns[TAGS] = _tag_columns(described.texts("tags"))
    _read_columns(table, source, what, used | {table.find(ESTIMATED_CELLS)}, context)
    return source


def _read_columns(
    table: TextTable, source: Source, what: SheetKind, used: set[int | None], context: ReadContext
) -> None:
    estimated = defaultdict(list)
    for row, text in enumerate(table.texts(ESTIMATED_CELLS)):
        for name in json.loads(text) if re.fullmatch(r'\[("([^"\\]|\\.)*",? ?)*\]', text) else ():
            estimated[name].append(row)
    seen = set()
    unnamed = []
    extras = {}
    for index, (name, texts) in enumerate(zip(table.header, table.columns, strict=True)):
        if index in used:
            continue
        if not name:
            unnamed += [index + 1] if any(texts) else []
            continue
        if folded(name) in seen:
            raise AnnotatorError(f"{table.path}, column {index + 1}: a second column “{name}”.")
        seen.add(folded(name))
        values = spelt_values(texts)
        values[estimated[name]] = OPEN
        options = context.groups.get(folded(name)) if what.has_items else None
        if not options and not _holds_other_data(texts, values):
            values = checked_answers(table, index, values, context.minus_one)
            listed = np.flatnonzero(values != ABSENT)
            source.columns[what].append(
                SourceColumn(name, listed, values[listed], values[listed] == NO)
            )
        elif options or (
            what.has_items and few_values(texts) and not NOT_LABELS.fullmatch(folded(name))
        ):
            choice = NamedValue(
                name, "choice", options or [], entries=list(range(len(texts))), values=list(texts)
            )
            source.columns[what] += choice.columns()
        else:
            extras[name] = texts
    # A table that marks its estimates cannot pass them off as answers.
    source.own_layout &= not any(estimated.values())
    source.warnings += skipped_estimates(sum(map(len, estimated.values())))
    if unnamed:
        source.warnings.append(f"Skipped for having no header: column {first_few(unnamed, 20)}.")
    if extras:
        for entry, row_ in zip(source.entries, zip(*extras.values(), strict=True), strict=True):
            entry.native = dict(zip(extras, map(str.strip, row_), strict=True))
        source.warnings.append(kept_as_text(list(extras)))


def _holds_other_data(texts: Sequence[str], values: Ints) -> bool:
    """Tells choices, comments or sizes from an attribute with slips or with probabilities."""
    invalid = [number(texts[row]) for row in np.flatnonzero(values == INVALID).tolist()]
    valid = int(((values >= NO) | (values == MINUS_ONE)).sum())
    if len(invalid) <= valid or (len(values) == 1 and not invalid[0] > 1):
        return False
    return not all(abs(value) <= 1 for value in invalid)


def _refuse_repeated_rows(table: TextTable, source: Source) -> None:
    first: dict[tuple[str, str], int] = {}
    for row, entry in enumerate(source.entries):
        if (entry.id or not entry.box) and first.setdefault((entry.id, entry.image), row) != row:
            line = table.lines[first[entry.id, entry.image]]
            column = table.find("id" if entry.id else "image")
            raise table.error(row, column, f"“{entry.id or entry.image}” is on row {line} already")


def _tag_columns(texts: list[str]) -> list[SourceColumn]:
    names: dict[str, str] = {}
    rows = defaultdict(list)
    for row, text in enumerate(texts):
        for name in filter(str.strip, text.split(";")):
            rows[names.setdefault(folded(name), name)].append(row)
    return [
        SourceColumn(name, np.array(r), np.full(len(r), YES, np.int8)) for name, r in rows.items()
    ]


def write_wide(path: Path, export: ExportJob) -> None:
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
    tags = export.tags
    joined = np.full(len(labels.images) + 1, "", object)
    joined[tags.rows] = [";".join(export.tag_names(place)) for place in range(len(tags.rows))]
    images = labels.items.image[rows]
    before = [
        *item_columns(labels, rows),
        ("split", labels.items.split[rows]),
        ("tags", joined[images]),
    ]
    # The first `note` column is always read as notes, so an attribute of that name needs one.
    if any(labels.items.note[rows]) or labels.attributes.find("note") is not None:
        before.append(("note", labels.items.note[rows]))
    export.lose_shapes()
    export.lose(
        (tags.values[~np.isin(tags.rows, images)] == YES).sum(),
        "tag",
        "on images with no item left out",
    )
    kept: list[dict[str, Any]] = [
        native(extra, "table") if '"table"' in extra else {} for extra in labels.items.extra[rows]
    ]
    taken = labels.attributes.by_name()
    headers = [
        name
        for name in dict.fromkeys(n for record in kept for n in record)
        if folded(name) not in taken
    ]
    return before, [
        (
            f"image {name}" if folded(name) in ("width", "height") else name,
            np.array([record.get(name, "") for record in kept], object),
        )
        for name in headers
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
    ),
    family="table",
    has_own_text=bool,
)
