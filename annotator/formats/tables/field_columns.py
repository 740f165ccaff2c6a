"""Lays out the wide table with a column for each field, as the user's own tables had it."""

from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Array, Floats, Ints
from annotator.formats.files.delimited import TableColumns, WrittenColumns
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.tables.item_columns import (
    CORNERS,
    LAYOUT,
    item_columns,
    joined_tags,
    kept_texts,
)
from annotator.formats.tables.marks_column import ESTIMATED_CELLS, MarksColumn, mark_tags
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.labels.tables import BOX_FIELDS, folded
from annotator.labels.views.outgoing.matrix import CONFIDENCE, Matrix


class TableHeading(NamedTuple):
    """One column of a table."""

    header: str
    role: str
    """`id`, `image`, `x` and so on; empty for a field or a column of text."""


def field_columns(export: ExportJob) -> WrittenColumns:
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
    _add_describing(layout, described, needed)
    _add_named(layout, [table.fields[place].name for place in places.values()], list(texts))
    layout.sort(key=lambda heading: heading == (export.flag, ""))

    export.lose_shapes()
    export.headers = [header for header, _ in layout if header != export.flag]
    columns: list[tuple[str, Array | MarksColumn]] = []
    marks = MarksColumn(len(table.rows))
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
                columns.append((header + CONFIDENCE, _tag_confidence(export)))
    if export.sources:
        columns.insert(len(columns) - bool(export.flag), (ESTIMATED_CELLS, marks))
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
        "tags": joined_tags(export),
        "note": items.note[rows],
    }


def _tag_confidence(export: ExportJob) -> Floats:
    by_image = np.full(len(export.labels.images) + 1, np.nan, np.float32)
    by_image[export.tags.rows] = export.tags.least_confidence
    return by_image[export.labels.items.image[export.attributes.rows]]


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
    others = (
        rows[[source not in tables for source in labels.items.source[rows]]] if len(rows) else rows
    )
    return not tables or bool((labels.items.id[others] != labels.image_names(others)).any())


def _add_describing(
    layout: list[TableHeading], described: dict[str, Array], needed: set[str]
) -> None:
    """Insert the describing columns that are needed or hold something, each in its usual place."""
    roles = [heading.role for heading in layout]
    has_corners = "xmax" in roles
    place = 0
    for role in (
        "id",
        "image",
        *(CORNERS if has_corners else BOX_FIELDS),
        "category",
        "split",
        "tags",
        "note",
    ):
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
