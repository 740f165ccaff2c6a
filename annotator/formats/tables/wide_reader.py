"""Reads the wide table: a row for each item, and a column for each field or attribute."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.formats.files.context import ReadContext
from annotator.formats.files.spellings import ABSENT, INVALID, MINUS_ONE, number, spelt_values
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.format import Dataset
from annotator.formats.shared.named_values import (
    NOT_LABELS,
    UNSAID,
    NamedValue,
    could_be_options,
    few_values,
    kept_as_text,
)
from annotator.formats.shared.source import Source, SourceColumn
from annotator.formats.tables.item_columns import (
    CORNERS,
    ESTIMATED_CELLS,
    ITEM_HEADERS,
    LAYOUT,
    box_columns,
    checked_answers,
    read_entries,
)
from annotator.formats.tables.marked_estimates import MarkedEstimates, marked_estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.records import NO, YES
from annotator.labels.tables import BOX_FIELDS, folded

OWN_HEADER = ["id", "image", *BOX_FIELDS, "category", "split", "tags"]


def read_wide(dataset: Dataset) -> Source:
    table = dataset.table()
    context = dataset.context
    first, *rest = map(folded, filter(None, table.header))
    rest = [name for name in rest if name != ESTIMATED_CELLS]
    all_tags = first == "image" and bool(rest) and set(rest) <= set(context.tags)
    what: SheetKind = context.what or (TAGS if all_tags else ATTRIBUTES)
    estimates = marked_estimates(table)
    table = estimates.table
    marks = estimates.marks
    described = _describing_part(table, what, context)
    roles = _roles(described)
    source = Source(table.path.name, entries=read_entries(described), files=[table.path])
    # A table that marks its estimates cannot pass them off as answers.
    source.own_layout = table.header[: len(OWN_HEADER)] == OWN_HEADER and not estimates.skipped
    source.lost_estimate_marks = estimates.lost_marks
    if 0 < max((max(entry.box) for entry in source.entries if entry.box), default=0) < 1:
        source.warnings.append(
            "Every box is under a pixel. Boxes are in pixels, not shares of the image."
        )
    _refuse_repeated_rows(table, source)
    for entry in source.entries[1:][-1:]:
        if folded(entry.id or entry.image).rstrip(":") in ("total", "totals", "sum"):
            raise table.error(-1, None, "this looks like a row of totals. Delete it")
    source.columns[TAGS] = _tag_columns(described.texts("tags"))
    source.warnings += estimates.warnings
    if what.has_items:
        context = _declare_estimated_options(source, estimates, roles, context)
    _read_columns(table, source, what, {*roles, *marks}, context)
    if what.has_items:
        source.header = {
            LAYOUT: [
                [name, roles.get(place, "")]
                for place, name in enumerate(table.header)
                if name and place not in marks
            ]
        }
    return source


def _declare_estimated_options(
    source: Source, estimates: MarkedEstimates, roles: dict[int, str], context: ReadContext
) -> ReadContext:
    """Estimates are no answers, but they show which categories and options there are."""
    groups = dict(context.groups)
    for place, texts in estimates.skipped.items():
        names = [
            name for name in dict.fromkeys(map(str.strip, texts)) if folded(name) not in UNSAID
        ]
        if roles.get(place) == "category":
            source.terms |= {("categories", name): {} for name in names}
        elif place not in roles and _holds_other_data(names, spelt_values(names)):
            groups.setdefault(folded(estimates.table.header[place]), names)
    return replace(context, groups=groups)


def _describing_part(table: TextTable, what: SheetKind, context: ReadContext) -> TextTable:
    """The table without the headers that must not be taken for an item's id, box and the like."""
    if what is TAGS and (image := table.find("image")) is not None:
        # Any other header may be a tag, even `category` or `id`.
        header = ["image" if place == image else "" for place in range(len(table.header))]
    else:
        choices = context.groups.keys() - {*OWN_HEADER, "note"}
        header = ["" if folded(name) in choices else name for name in table.header]
    return replace(table, header=header)


def _roles(table: TextTable) -> dict[int, str]:
    """By place, what each column that describes an item stands for."""
    places, corners = box_columns(table)
    roles = dict(zip(places, CORNERS if corners else BOX_FIELDS, strict=False))
    return roles | {
        place: role for role in (*ITEM_HEADERS, "tags") if (place := table.find(role)) is not None
    }


def _read_columns(
    table: TextTable, source: Source, what: SheetKind, used: set[int], context: ReadContext
) -> None:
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
        options = context.groups.get(folded(name)) if what.has_items else None
        if options is None and not _holds_other_data(texts, values):
            values = checked_answers(table, index, values, context.minus_one)
            listed = np.flatnonzero(values != ABSENT)
            source.columns[what].append(
                SourceColumn(name, listed, values[listed], values[listed] == NO)
            )
        elif options is not None or (
            what.has_items and few_values(texts) and not NOT_LABELS.fullmatch(folded(name))
        ):
            source.columns[what] += _choice(table, index, options or [])
        else:
            extras[name] = texts
    if unnamed:
        source.warnings.append(f"Skipped for having no header: column {first_few(unnamed, 20)}.")
    if extras:
        for entry, row_ in zip(source.entries, zip(*extras.values(), strict=True), strict=True):
            entry.native = dict(zip(extras, map(str.strip, row_), strict=True))
        source.warnings.append(kept_as_text(list(extras)))
        source.possible_fields = [
            name for name, texts in extras.items() if what.has_items and could_be_options(texts)
        ]


def _choice(table: TextTable, column: int, options: list[str]) -> list[SourceColumn]:
    texts = list(table.columns[column])
    choice = NamedValue(
        table.header[column], "choice", options, entries=list(range(len(texts))), values=texts
    )
    try:
        return choice.columns()
    except ValueError as error:
        raise AnnotatorError(f"{table.path}: {error}.") from None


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
