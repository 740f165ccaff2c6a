"""The wide table: a row for each item and a column for each attribute."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from annotator.formats import cells
from annotator.formats.cells import ABSENT, INVALID, ITEM_FIELDS
from annotator.formats.delimited import TextTable, guarded, plain, write_table
from annotator.labels.answers import NO, YES, What
from annotator.labels.arrays import Ints
from annotator.labels.errors import AnnotatorError, some
from annotator.labels.matrix import Matrix
from annotator.labels.source import Column, Source
from annotator.labels.tables import folded


def read_wide(table: TextTable, what: What = "attributes") -> Source:
    """`what` says what the columns of 1 and 0 are."""
    if what == "tags" and table.find("image") is not None:
        # Any other header may be a tag, even `category` or `id`.
        first = table.find("image") or 0
        described = TextTable(table.path, ["image"], [table.columns[first]], table.lines)
        used: set[int | None] = {first}
    else:
        described = table
        names = ("id", "image", "category", "split", "tags", "note")
        used = {*map(table.find, names), *cells.box_columns(table)}
    source = Source(table.path.name, cells.read_entries(described))
    _refuse_repeated_rows(table, source)
    for entry in source.entries[1:][-1:]:
        if folded(entry.id or entry.image).rstrip(":") in ("total", "totals", "sum"):
            raise table.error(-1, None, "this looks like a row of totals. Delete it")
    source.columns["tags"] = _tag_columns(described.texts("tags"))
    seen, unnamed, extras = set(), [], {}
    for index, (name, texts) in enumerate(zip(table.header, table.columns, strict=True)):
        if index in used:
            continue
        if not name:
            unnamed += [index + 1] if any(texts) else []
            continue
        if folded(name) in seen:
            raise AnnotatorError(f"{table.path}, column {index + 1}: a second column “{name}”.")
        seen.add(folded(name))
        values = cells.spelt_values(texts)
        if _holds_other_data(table, index, values):
            extras[name] = texts
            continue
        cells.refuse_invalid(table, index, values)
        listed = np.flatnonzero(values != ABSENT)
        source.columns[what].append(Column(name, listed, values[listed]))
    if unnamed:
        source.warnings.append(f"Skipped for having no header: column {some(unnamed, 20)}.")
    if extras:
        for entry, row in zip(source.entries, zip(*extras.values(), strict=True), strict=True):
            entry.extra = json.dumps(dict(zip(extras, map(plain, row), strict=True)))
        listing = some(list(extras), 20)
        source.warnings.append(f"Kept as text, since they do not hold yes and no: {listing}.")
    return source


def _holds_other_data(table: TextTable, column: int, values: Ints) -> bool:
    """Tells a column of comments or sizes from an attribute with a slip or with probabilities."""
    invalid = np.flatnonzero(values == INVALID).tolist()
    if len(invalid) <= max(9 * int((values >= NO).sum()), int(len(values) == 1)):
        return False
    return not all(abs(cells.number(table.columns[column][row])) <= 1 for row in invalid)


def _refuse_repeated_rows(table: TextTable, source: Source) -> None:
    first: dict[tuple[str, str], int] = {}
    for row, entry in enumerate(source.entries):
        if (entry.id or not entry.box) and first.setdefault((entry.id, entry.image), row) != row:
            line = table.lines[first[entry.id, entry.image]]
            column = table.find("id" if entry.id else "image")
            raise table.error(row, column, f"“{entry.id or entry.image}” is on row {line} already")


def _tag_columns(texts: list[str]) -> list[Column]:
    names: dict[str, str] = {}
    rows = defaultdict(list)
    for row, text in enumerate(texts):
        for name in filter(str.strip, text.split(";")):
            rows[names.setdefault(folded(name), name)].append(row)
    return [Column(name, np.array(r), np.full(len(r), YES, np.int8)) for name, r in rows.items()]


def write_wide(path: Path, matrix: Matrix) -> None:
    labels = matrix.labels
    if matrix.what == "tags":
        header, columns = ["image"], [list(map(guarded, matrix.row_names))]
    else:
        tags = labels.tags.live()
        given = labels.sheets["tags"].values[:, tags] == YES
        joined = [guarded(";".join(labels.tags.name[tags[row]])) for row in given] + [""]
        header = [*ITEM_FIELDS, "tags"]
        columns = cells.item_columns(labels, matrix.rows)
        columns.append([joined[image] for image in labels.items.image[matrix.rows]])
        notes = labels.items.note[matrix.rows]
        # The first `note` column is always read as notes, so an attribute of that name needs one.
        if any(notes) or labels.attributes.find("note") is not None:
            header.append("note")
            columns.append(list(map(guarded, notes)))
    columns += map(cells.number_texts, matrix.values.T)
    write_table(path, header + matrix.column_names, zip(*columns, strict=True))
