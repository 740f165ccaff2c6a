"""The edits that add objects to pictures, and change their shapes."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Box, Ints
from annotator.common.wording import counted
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.operations import box_fields
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.natives import RESHAPED, with_native
from annotator.labels.records import How
from annotator.labels.suggestions import Suggestions
from annotator.labels.tables import NONE, folded


class NewObject(NamedTuple):
    image: int
    box: Box
    shape: str = ""
    category: str = ""
    how: How = How.TICKED


def whole_images(labels: Labels) -> Ints:
    """The included items that are whole images."""
    items = labels.items
    rows = items.included()
    return rows[np.isnan(items.x[rows]) & (items.shape[rows] == "") & (items.image[rows] != NONE)]


def untouched_wholes(labels: Labels) -> Ints:
    """Those of which nobody has said anything."""
    items = labels.items
    rows = whole_images(labels)
    rows = np.setdiff1d(rows[items.note[rows] == ""], labels.category_sheet.spoken_of())
    return rows[~labels.sheets[ATTRIBUTES].hows[rows].any(axis=1)]


def plain_boxes(labels: Labels) -> Ints:
    """The included items that have a box with an area, and no outline."""
    items = labels.items
    rows = items.included()
    has_area = (items.width[rows] > 0) & (items.height[rows] > 0)
    return rows[has_area & (items.shape[rows] == "") & (items.image[rows] != NONE)]


def keep_to_objects(draft: Draft) -> None:
    """Remove the items that are whole images. Those with answers are excluded, and keep them."""
    untouched = untouched_wholes(draft.labels)
    draft.set("items", untouched, removed=True)
    draft.set("items", np.setdiff1d(whole_images(draft.labels), untouched), excluded=True)
    draft.edit.title = "label objects only"


def add_objects(draft: Draft, objects: Sequence[NewObject]) -> None:
    """Each joins the split and the batch of its picture's other items."""
    if not objects:
        return
    labels = draft.labels
    items = labels.items
    images, boxes, shapes, names, hows = (
        np.array(own, object) for own in zip(*objects, strict=True)
    )
    images = images.astype(np.int64)
    named = names != ""
    categories = np.full(len(objects), NONE)
    categories[named] = draft.terms("categories", names[named])
    # Removed ones count, since a picture's first item may have given way to its objects.
    neighbours = {
        int(items.image[row]): row for row in np.flatnonzero(np.isin(items.image, images))
    }
    beside = [neighbours.get(image, NONE) for image in images.tolist()]
    rows = draft.add(
        "items",
        len(objects),
        # Random, so that another copy of the project never draws the same id.
        id=[f"{name}@{secrets.token_hex(5)}" for name in labels.images.name[images]],
        image=images,
        shape=shapes,
        split=["" if row == NONE else items.split[row] for row in beside],
        batch=["" if row == NONE else items.batch[row] for row in beside],
        **box_fields(boxes.astype(float).T),
    )
    for how in set(hows):
        own = named & (hows == how)
        draft.choose("categories", NONE, rows[own], categories[own], how)
    # A picture with objects on it is no item itself.
    wholes = untouched_wholes(labels)
    draft.set("items", wholes[np.isin(items.image[wholes], images)], removed=True)
    draft.edit.title = "draw item" if len(objects) == 1 else f"add {counted(len(objects), 'item')}"


def draw_item(draft: Draft, image: int, box: Box, shape: str = "", category: str = "") -> None:
    add_objects(draft, [NewObject(image, box, shape, category)])


def draw_item_with(
    draft: Draft, image: int, outline: tuple[Box, str], field: Field, value: int
) -> None:
    """Draw an item, and give it one answer."""
    draw_item(draft, image, *outline)
    rows = np.array([draft.size("items") - 1])
    if field.is_choice:
        draft.choose(field.vocabulary, NONE, rows, field.terms[[value]], How.CONFIRMED)
    else:
        draft.answer(ATTRIBUTES, field.key, rows, value, How.CONFIRMED)


def reshape_items(draft: Draft, outlines: dict[int, tuple[Box, str]]) -> None:
    """Give items other boxes and shapes."""
    items = draft.labels.items
    outlines = {
        row: new for row, new in outlines.items() if new != (items.box(row), items.shape[row])
    }
    rows = list(outlines)
    boxes = np.array([box for box, _ in outlines.values()], float).reshape(-1, 4)
    extras = [
        extra and with_native(extra, RESHAPED, {"since import": True})
        for extra in items.extra[rows]
    ]
    shapes = [shape for _, shape in outlines.values()]
    draft.set("items", rows, shape=shapes, extra=extras, **box_fields(boxes.T))
    draft.edit.title = "change shape" if len(rows) == 1 else f"change {counted(len(rows), 'shape')}"


def reshape_item(draft: Draft, item: int, box: Box, shape: str = "") -> None:
    reshape_items(draft, {item: (box, shape)})


def review_suggestions(draft: Draft, page: Suggestions, accepted: Bools, touched: Bools) -> None:
    """Make items of the accepted ones, and dismiss the rest. Those left alone are confirmed."""
    hows = [How.TICKED if own else How.CONFIRMED for own in touched]
    objects = [
        NewObject(
            int(page.images[row]), tuple(page.boxes[row].tolist()), "", page.kinds[row], hows[row]
        )
        for row in np.flatnonzero(accepted)
    ]
    add_objects(draft, objects)
    wrong = page.take(~accepted)
    known = draft.preview("categories").by_name()
    draft.add(
        "dismissals",
        len(wrong),
        image=wrong.images,
        category=[known.get(folded(kind), NONE) for kind in wrong.kinds],
        kind=wrong.kinds,
        **box_fields(wrong.boxes.T),
    )
    draft.edit.title = f"review {counted(len(page), 'suggestion')}"


def look_over(draft: Draft, images: Ints) -> None:
    """Say that these images have no object beside their items."""
    draft.add("dismissals", len(images), image=images)
    wholes = untouched_wholes(draft.labels)
    draft.set("items", wholes[np.isin(draft.labels.items.image[wholes], images)], removed=True)
    draft.edit.title = f"look over {counted(len(images), 'picture')}"


def give_outlines(draft: Draft, outlines: dict[int, tuple[Box, str]]) -> None:
    """Give shapes to plain boxes, unless they have changed since the shapes were made for them."""
    items = draft.labels.items
    unchanged = {
        row: outline
        for row, outline in outlines.items()
        if not items.removed[row] and (items.box(row), items.shape[row]) == (outline[0], "")
    }
    reshape_items(draft, unchanged)
    draft.edit.title = f"outline {counted(len(unchanged), 'box')}"
