"""Turns a source into one edit."""

import numpy as np

from annotator.labels.arrays import Floats, Ints, batches
from annotator.labels.draft import Draft
from annotator.labels.edit import TableName, Vectors
from annotator.labels.errors import AnnotatorError, counted, some
from annotator.labels.import_answers import import_answers
from annotator.labels.import_terms import import_rules, import_terms
from annotator.labels.matching import (
    Files,
    add_items,
    match_images,
    match_items,
    retire_whole_items,
)
from annotator.labels.natives import with_native
from annotator.labels.operations import box_fields
from annotator.labels.records import How, What
from annotator.labels.source import Source
from annotator.labels.tables import NONE

# A tick waits while a block is being read.
VECTORS_PER_BLOCK = 2000
MAX_CELLS = 2_000_000_000


def import_source(
    draft: Draft,
    source: Source,
    files: Files,
    absent_is_no: bool = False,
    defaults_open: bool = False,
) -> list[str]:
    """Fill in the draft, and return warnings."""
    draft.edit.title = f"import {source.name}"
    warnings = list(source.warnings)
    had_items = len(draft.labels.items.live()) > 0
    targets = import_terms(draft, source)
    images = match_images(draft, source, files)
    items, new = match_items(draft, source, images)
    sizes: dict[What, int] = {
        "attributes": draft.size("items") + len(new),
        "tags": draft.size("images"),
    }
    for what, size in sizes.items():
        if size * draft.size(what) > MAX_CELLS:
            raise AnnotatorError(f"a project can have at most {MAX_CELLS:,} cells of {what}.")
    named = np.array([bool(entry.category) for entry in source.entries], bool)
    categories = np.full(len(items), NONE)
    categories[named] = draft.terms(
        "categories", (e.category for e in source.entries if e.category)
    )

    hows = np.where(named, How.IMPORTED, 0)[new]
    entries = [source.entries[index] for index in new]
    add_items(
        draft, source, entries, image=images[new], category=categories[new], category_how=hows
    )
    retire_whole_items(draft, images[[i for i in new if source.entries[i].box]], items)
    known = np.flatnonzero((items != NONE) & (items < len(draft.labels.items)))
    warnings += _update_places(draft, source, known, items, images)
    warnings += _update_items(draft, source, known, items, categories)
    images[known] = np.where(
        images[known] == NONE, draft.labels.items.image[items[known]], images[known]
    )

    for sheet, places in zip(targets, (items, images), strict=True):
        warnings += import_answers(
            draft, sheet, source.columns[sheet], targets[sheet], places, absent_is_no, defaults_open
        )
    warnings += import_rules(draft, source, targets["attributes"])
    if source.vectors is not None:
        _add_vectors(draft, "items", items[new], source.vectors[new])
    added = [a.columns for a in draft.edit.additions if a.table == "images"]
    missing = [
        n for c in added for n, p in zip(c["name"], c["path"], strict=True) if not files.exists(p)
    ]
    if missing:
        warnings.append(
            f"{counted(len(missing), 'image')} missing: {some(missing, 3)}. Their items and "
            "answers are usable. File ▸ Find moved images, or the relink command, finds them. Or "
            "import vectors of your own, as an NPZ."
        )
    if had_items and (loose := [e.id for e in entries if not e.image]):
        warnings.append(f"{counted(len(loose), 'new id')} added with no image: {some(loose)}.")
    return warnings


def _update_places(
    draft: Draft, source: Source, known: Ints, rows: Ints, images: Ints
) -> list[str]:
    """An item that had no image, or no box in pixels, gets one. A box that it has stays."""
    items = draft.labels.items
    rows = rows[known]
    images = images[known]
    boxes = np.array([source.entries[i].box or (np.nan,) * 4 for i in known]).reshape(-1, 4)
    placed = (items.image[rows] == NONE) & (images != NONE)
    draft.set("items", rows[placed], image=images[placed])
    unboxed = np.isnan(items.x[rows]) & (placed | (items.shape[rows] != ""))
    boxed = unboxed & ~np.isnan(boxes[:, 0])
    shapes = [source.entries[i].shape for i in known[boxed]]
    draft.set("items", rows[boxed], shape=shapes, **box_fields(boxes[boxed].T))
    moved = rows[(np.abs(items.boxes()[rows] - boxes) > 1).any(axis=1)]
    names = some(items.id[moved].tolist())
    return (
        [f"The file has another box for {names}. The project's stays, with the file's labels."]
        if len(moved)
        else []
    )


def _update_items(
    draft: Draft, source: Source, known: Ints, rows: Ints, categories: Ints
) -> list[str]:
    """Bring items that the project has already up to date, keeping what a person set."""
    items = draft.labels.items
    for field in ("split", "note"):
        texts = np.array([getattr(source.entries[i], field) for i in known], object)
        given = (texts != "") & ((items.note[rows[known]] == "") | (field != "note"))
        draft.set("items", rows[known[given]], **{field: texts[given]})
    extras = [
        with_native(items.extra[rows[i]], source.family, source.entries[i].native) for i in known
    ]
    draft.set("items", rows[known], extra=extras)

    differing = known[
        (categories[known] != NONE) & (categories[known] != items.category[rows[known]])
    ]
    own = items.category_how[rows[differing]] > How.IMPORTED
    free = differing[~own]
    draft.set("items", rows[free], category=categories[free], category_how=How.IMPORTED)
    if not own.any():
        return []
    names = some(items.id[rows[differing[own]]].tolist())
    return [f"The file disagrees with a person's category, which stays, for {names}."]


def _add_vectors(draft: Draft, table: TableName, rows: Ints, vectors: Floats) -> None:
    for block in batches(len(rows), 1, VECTORS_PER_BLOCK):
        draft.edit.vectors.append(Vectors(table, rows[block], vectors[block]))


def import_vectors(draft: Draft, name: str, ids: list[str], vectors: Floats) -> list[str]:
    """Give vectors to the items and images that the ids name, and return warnings."""
    labels = draft.labels
    draft.edit.title = f"import vectors from {name}"
    used = np.zeros(len(ids), bool)
    tables: dict[TableName, Ints] = {"items": labels.items.id, "images": labels.images.name}
    for table, names in tables.items():
        live = labels.table(table).live()
        by_name = dict(zip(names[live], live.tolist(), strict=True))
        rows = np.array([by_name.get(name, NONE) for name in ids], np.int64)
        # An id that names an item and its image, as whole-image items' do, is stored once.
        found = np.flatnonzero((rows != NONE) & ~used)
        used[found] = True
        _add_vectors(draft, table, rows[found], vectors[found])
    unknown = [ids[index] for index in np.flatnonzero(~used)]
    if not used.any():
        raise AnnotatorError(f"{name}: no id names an item or an image here: {some(unknown, 3)}.")
    if not unknown:
        return []
    return [f"{counted(len(unknown), 'unknown id')} in {name} skipped: {some(unknown, 3)}."]
