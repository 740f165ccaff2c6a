"""The part of an import's edit that adds and updates images and items."""

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.pages import split_page
from annotator.common.wording import first_few
from annotator.exchange.importing.matching import ImageMatches, Matches
from annotator.formats.shared.source import Entry, Source
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.operations import box_fields
from annotator.labels.edits.shape_operations import untouched_wholes
from annotator.labels.fields.details import TABLE
from annotator.labels.natives import Native, native, with_native
from annotator.labels.tables import NONE
from annotator.labels.views.batches import new_batch_name

KEY_POINTS = ("keypoints", "num_keypoints")


def import_images(draft: Draft, source: Source, matches: ImageMatches) -> None:
    found, new = (
        [split_page(own)[0] for own in paths.values()]
        for paths in (matches.found_again, matches.new)
    )
    draft.set("images", list(matches.found_again), path=found)
    draft.add("images", len(new), name=list(matches.new), path=new)
    _keep_notes(draft, source, matches.rows)


def import_items(draft: Draft, source: Source, matches: Matches) -> list[str]:
    """Add the new items and update the known ones. Returns warnings."""
    images = matches.image_rows
    items = matches.item_rows
    new = matches.new_items
    _add_items(draft, source, [source.entries[index] for index in new], images[new])
    _retire_whole_items(draft, images[[i for i in new if source.entries[i].box]], items)

    known = np.flatnonzero((items != NONE) & (items < len(draft.labels.items)))
    warnings = _update_places(draft, source, known, items, images)
    _update_items(draft, source, known, items)
    return warnings


def _keep_notes(draft: Draft, source: Source, found: dict[str, int]) -> None:
    notes = {found[name]: note for name, note in source.images.items() if name in found}
    images = draft.preview("images")
    items = draft.labels.items
    extras = [
        with_native(images.extra[row], source.family, note.native) for row, note in notes.items()
    ]
    draft.set("images", list(notes), extra=extras)
    # The boxes that an image has already refer to the size that it has had so far.
    boxed = set(items.image[~items.removed & ~np.isnan(items.x)].tolist())
    sized = {
        row: note
        for row, note in notes.items()
        if note.width > 0 < note.height and row not in boxed
    }
    draft.set(
        "images",
        list(sized),
        width=[n.width for n in sized.values()],
        height=[n.height for n in sized.values()],
    )


def _add_items(draft: Draft, source: Source, entries: list[Entry], images: Ints) -> None:
    boxes = np.array([entry.box or (np.nan,) * 4 for entry in entries]).reshape(-1, 4)
    texts = {f: [getattr(entry, f) for entry in entries] for f in ("id", "split", "note", "shape")}
    texts["extra"] = [with_native("", source.family, entry.native) for entry in entries]
    origin = {"source": source.name, "batch": new_batch_name(draft.labels, source.name)}
    draft.add("items", len(entries), image=images, **origin, **texts, **box_fields(boxes.T))


def _retire_whole_items(draft: Draft, images: Ints, kept: Ints) -> None:
    """Remove the whole-image item of images that gain shapes, unless someone has worked on it."""
    rows = untouched_wholes(draft.labels) if len(images) else images
    rows = rows[np.isin(draft.labels.items.image[rows], images)]
    draft.set("items", np.setdiff1d(rows, kept), removed=True)


def _update_places(
    draft: Draft, source: Source, known: Ints, rows: Ints, images: Ints
) -> list[str]:
    """Give an image, or a box in pixels, to known items that lack one. Returns warnings.

    A box that an item has already stays.
    """
    items = draft.labels.items
    rows = rows[known]
    images = images[known]
    boxes = np.array([source.entries[i].box or (np.nan,) * 4 for i in known]).reshape(-1, 4)
    placed = (items.image[rows] == NONE) & (images != NONE)
    draft.set("items", rows[placed], image=images[placed])
    unnamed = np.array([not source.entries[i].id for i in known], bool)
    unboxed = np.isnan(items.x[rows]) & (placed | unnamed | (items.shape[rows] != ""))
    boxed = unboxed & ~np.isnan(boxes[:, 0])
    shapes = [source.entries[i].shape for i in known[boxed]]
    draft.set("items", rows[boxed], shape=shapes, **box_fields(boxes[boxed].T))
    moved = rows[(np.abs(items.boxes()[rows] - boxes) > 1).any(axis=1)]
    names = first_few(items.id[moved].tolist())
    return (
        [f"The file has another box for {names}. The project's stays, with the file's labels."]
        if len(moved)
        else []
    )


def _update_items(draft: Draft, source: Source, known: Ints, rows: Ints) -> None:
    """Bring items that the project has already up to date, keeping what a person set."""
    items = draft.labels.items
    for field in ("split", "note"):
        texts = np.array([getattr(source.entries[i], field) for i in known], object)
        given = (texts != "") & ((items.note[rows[known]] == "") | (field != "note"))
        draft.set("items", rows[known[given]], **{field: texts[given]})
    extras = [
        _updated(items.extra[rows[i]], source.family, source.entries[i].native) for i in known
    ]
    draft.set("items", rows[known], extra=extras)


def _updated(extra: str, family: str, record: Native | None) -> str:
    """COCO keeps an object's key points in a file of their own, so a later file leaves them.

    So it does the details of earlier tables.
    """
    if record is not None and family == TABLE:
        record = native(extra, family) | record
        record = {name: text for name, text in record.items() if text is not None}
    if record is not None and KEY_POINTS[0] in extra:
        earlier = native(extra, family)
        record = {key: earlier[key] for key in KEY_POINTS if key in earlier} | record
    return with_native(extra, family, record)
