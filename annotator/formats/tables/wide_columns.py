"""Lays out the wide table's columns: one for each field, or one for each attribute or tag."""

from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Array, Ints, Texts
from annotator.formats.files.delimited import TableColumns, WrittenColumns
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.tables.item_columns import CORNERS, LAYOUT, item_columns, kept_texts
from annotator.formats.tables.lists import holds_lists, tag_separator
from annotator.formats.tables.marks_column import ESTIMATED_CELLS, MarksColumn, mark_tags
from annotator.formats.tables.roles import OWN_HEADER
from annotator.labels.fields.field import CATEGORY_FIELD, CATEGORY_NAME
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.labels.records import YES
from annotator.labels.tables import BOX_FIELDS, folded
from annotator.labels.views.outgoing.matrix import CONFIDENCE, Matrix


class TableHeading(NamedTuple):
    """One column of a table."""

    header: str
    role: str
    """`id`, `image`, `x` and so on; empty for a field or a column of text."""


def wide_columns(export: ExportJob) -> WrittenColumns:
    """The table's columns, with the marks of its estimates if those are wanted."""
    marks = MarksColumn(len(export.table.rows))
    columns = (_by_field if export.by_field else _by_term)(export, marks)
    if export.table.what.has_items:
        export.lose_shapes()
    if not export.sources:
        return columns
    last = len(columns) - (columns[-1][0] == export.flag)
    return [*columns[:last], (ESTIMATED_CELLS, marks), *columns[last:]]


def _by_term(export: ExportJob, marks: MarksColumn) -> TableColumns:
    """The columns that describe a row, the attributes or tags, and those that were kept as text."""
    labels = export.labels
    matrix = export.matrix
    before: TableColumns = [("image", np.array(matrix.row_names, object))]
    after: TableColumns = []
    if matrix.what.has_items:
        described = _described(export)
        # The first `note` column is always read as notes, so an attribute of that name needs one.
        has_notes = any(described["note"]) or labels.attributes.find("note") is not None
        before = [(role, described[role]) for role in OWN_HEADER + ["note"] * has_notes]
        after = [
            (f"image {name}" if folded(name) in ("width", "height") else name, texts)
            for name, texts in kept_texts(labels, matrix.rows).items()
        ]
        marks.add(CATEGORY_NAME, export.category_names, export.estimated_categories.__getitem__)
        mark_tags(marks, "tags", export)
    for place, name in enumerate(matrix.column_names):
        if name != export.flag:
            marks.add(name, matrix.values[:, place], partial(matrix.unanswered, place))
    columns = [*before, *zip(matrix.column_names, matrix.values.T, strict=True), *after]
    export.headers = [header for header, _ in columns if header != export.flag]
    return columns


def _by_field(export: ExportJob, marks: MarksColumn) -> TableColumns:
    """The imported tables' columns in their order, and those that the project has gained since."""
    labels = export.labels
    table = export.table
    described = _described(export)
    texts = kept_texts(labels, table.rows)
    places = {
        folded(field.name): place
        for place, field in enumerate(table.fields)
        if not field.is_category
    }
    layout, tables = _imported_layout(labels)
    layout = [h for h in layout if h.role or folded(h.header) in places or h.header in texts]
    has_tags = export.tags.holds_estimates
    # The first column with a role's name is read as that, so a field of that name needs one.
    needed = {name for name in places if name not in BOX_FIELDS or {*BOX_FIELDS} <= {*places}}
    needed |= {"category"} if labels.fields.get(CATEGORY_FIELD) else set()
    needed |= {"tags"} if has_tags else set()
    needed |= {"id"} if _needs_ids(labels, table.rows, tables) else set()
    # Only under the full header are categories with commas not read as lists.
    needed |= {*OWN_HEADER} if not tables and holds_lists([*described["category"]]) else set()
    _add_describing(layout, described, needed)
    _add_named(layout, [table.fields[place].name for place in places.values()], list(texts))
    layout.sort(key=lambda heading: heading == (export.flag, ""))

    export.headers = [header for header, _ in layout if header != export.flag]
    columns: TableColumns = []
    for header, role in layout:
        place = None if role else places.get(folded(header))
        if role == "category" and labels.fields.get(CATEGORY_FIELD):
            place = 0
        if place is not None:
            own = _of_field(table, place, header)
            columns += own[:1] if header == export.flag else own
            if header != export.flag:
                marks.add(header, own[0][1], partial(table.unanswered, place))
            continue
        columns.append((header, described[role] if role else texts[header]))
        if role == "tags":
            mark_tags(marks, header, export)
            if has_tags and table.kind == "probabilities":
                confidence = export.by_item(export.tags.least_confidence, np.nan, np.float32)
                columns.append((header + CONFIDENCE, confidence))
    return columns


def _of_field(table: Matrix, place: int, header: str) -> TableColumns:
    """A yes/no field's values are not copied, as a large table leaves no room for that."""
    columns = table.columns(place, header)
    if not table.options(place):
        columns[0] = header, table.shown[:, place].astype(np.int16, copy=False)
    return columns


def _described(export: ExportJob) -> dict[str, Array]:
    """By role, all that can be said of the items besides their fields."""
    items = export.labels.items
    rows = export.matrix.rows
    return dict(item_columns(export.labels, rows)) | {
        "xmax": (items.x + items.width)[rows],
        "ymax": (items.y + items.height)[rows],
        "category": export.category_names,
        "split": items.split[rows],
        "tags": _joined_tags(export),
        "note": items.note[rows],
    }


def _joined_tags(export: ExportJob) -> Texts:
    """For each exported item, its image's tags in one text."""
    tags = export.tags
    texts = [";".join(export.tag_names(place)) for place in range(len(tags.rows)) if len(tags.keys)]
    joined = export.by_item(texts or "", "")
    if tag_separator(joined.tolist()) not in ("", ";"):
        # Without any semicolon, the commas or spaces in names would pass for separators.
        joined[joined != ""] += ";"
    export.lose_tag_noes()
    has_item = np.isin(tags.rows, export.labels.items.image[export.attributes.rows])
    export.lose((tags.values[~has_item] == YES).sum(), "tag", "on images with no item left out")
    return joined


def _imported_layout(labels: Labels) -> tuple[list[TableHeading], list[str]]:
    """The columns of all imported wide tables, each once, and those tables' names."""
    headings: dict[tuple[str, str], TableHeading] = {}
    tables = []
    same_role = dict(zip(CORNERS, BOX_FIELDS, strict=True))
    for row in labels.sources.live():
        if layout := native(labels.sources.extra[row], "table").get(LAYOUT):
            tables.append(PurePosixPath(labels.sources.path[row]).name)
            for header, role in layout:
                key = same_role.get(role, role), "" if role else folded(header)
                headings.setdefault(key, TableHeading(header, role))
    return list(headings.values()), tables


def _needs_ids(labels: Labels, rows: Ints, tables: list[str]) -> bool:
    """A table that did without ids gets none, unless items from elsewhere have their own."""
    others = rows[np.array([source not in tables for source in labels.items.source[rows]], bool)]
    return not tables or bool((labels.items.id[others] != labels.image_names(others)).any())


def _add_describing(
    layout: list[TableHeading], described: dict[str, Array], needed: set[str]
) -> None:
    """Insert the describing columns that are needed or hold something, each in its usual place."""
    roles = [heading.role for heading in layout]
    box = CORNERS if "xmax" in roles else BOX_FIELDS
    place = 0
    for role in ("id", "image", *box, "category", "split", "tags", "note"):
        values = described[role]
        filled = any(values) if values.dtype == object else not np.isnan(values).all()
        if role not in roles and (role in needed or (filled and role != "id")):
            layout.insert(place, TableHeading(role, role))
            roles.insert(place, role)
        if role in roles:
            place = roles.index(role) + 1


def _add_named(layout: list[TableHeading], *names: list[str]) -> None:
    """Append the fields and text columns that no imported table had."""
    present = {folded(heading.header) for heading in layout if not heading.role}
    for name in chain(*names):
        if folded(name) not in present:
            present.add(folded(name))
            layout.append(TableHeading(name, ""))
