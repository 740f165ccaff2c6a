"""Turns a source into one edit."""

from collections.abc import Callable

import numpy as np

from annotator.labels.answers import CANNOT_TELL, NO, OPEN, YES, How, What
from annotator.labels.arrays import Floats, Ints, padded
from annotator.labels.draft import Draft
from annotator.labels.edit import TableName, Vectors
from annotator.labels.errors import AnnotatorError, counted, some
from annotator.labels.matching import add_items, match_images, match_items, retire_whole_items
from annotator.labels.operations import box_fields
from annotator.labels.source import Source
from annotator.labels.tables import NONE

VECTORS_PER_BLOCK = 10_000


def import_source(
    draft: Draft,
    source: Source,
    locate: Callable[[str], str],
    exists: Callable[[str], bool],
    absent_is_no: bool = False,
) -> list[str]:
    """Fill in the draft, and return warnings."""
    draft.edit.title = f"import {source.name}"
    warnings = list(source.warnings)
    had_items = len(draft.labels.items.live()) > 0
    images = match_images(draft, source, locate, exists)
    items, new = match_items(draft, source, images)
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
    warnings += _update_items(draft, source, known, items, images, categories)
    images[known] = np.where(
        images[known] == NONE, draft.labels.items.image[items[known]], images[known]
    )
    warnings += _import_answers(draft, source, "attributes", items, absent_is_no)
    warnings += _import_answers(draft, source, "tags", images, absent_is_no)

    added = [a.columns for a in draft.edit.additions if a.table == "images"]
    missing = [n for c in added for n, p in zip(c["name"], c["path"], strict=True) if not exists(p)]
    if missing:
        warnings.append(
            f"{counted(len(missing), 'image')} missing: {some(missing, 3)}. Their items and "
            "answers are usable. If the files are elsewhere, import again and name their folder."
        )
    if had_items and (loose := [e.id for e in entries if not e.image]):
        warnings.append(f"{counted(len(loose), 'new id')} added with no image: {some(loose)}.")
    return warnings


def _update_items(
    draft: Draft, source: Source, known: Ints, rows: Ints, images: Ints, categories: Ints
) -> list[str]:
    """Bring items that the project has already up to date, keeping what a person set."""
    items = draft.labels.items
    placed = known[(items.image[rows[known]] == NONE) & (images[known] != NONE)]
    boxes = np.array([source.entries[i].box or (np.nan,) * 4 for i in placed]).reshape(-1, 4)
    boxed = ~np.isnan(boxes[:, 0])
    draft.set("items", rows[placed], image=images[placed])
    draft.set("items", rows[placed[boxed]], **box_fields(boxes[boxed].T))
    for field in ("split", "extra", "note"):
        texts = np.array([getattr(source.entries[i], field) for i in known], object)
        given = (texts != "") & ((items.note[rows[known]] == "") | (field != "note"))
        draft.set("items", rows[known[given]], **{field: texts[given]})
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


def _import_answers(
    draft: Draft, source: Source, what: What, rows: Ints, absent_is_no: bool
) -> list[str]:
    columns = source.columns[what]
    targets = draft.terms(what, [column.name for column in columns])
    sheet = draft.labels.sheets[what]
    size = draft.size("items" if what == "attributes" else "images")
    clashes, homeless = [], 0
    for column, target in zip(columns, targets, strict=True):
        current = before = np.full(size, OPEN, np.int8)
        personal = np.zeros(size, bool)
        if target < sheet.values.shape[1]:
            current = padded(sheet.values[:, target], (size,), OPEN)
            before = padded(sheet.imported_by(draft.edit.author, target), (size,), OPEN)
            personal = padded(sheet.hows[:, target], (size,), 0) > How.IMPORTED
        # The spare last place takes entries that have no row.
        said = np.full(size + 1, OPEN, np.int8)
        if absent_is_no:
            # Silence fills gaps and corrects this author's files; it overrules nobody else.
            said[rows] = NO
            said[:-1][(current != OPEN) & (before == OPEN)] = OPEN
        for value in (OPEN, CANNOT_TELL, NO, YES):
            said[rows[column.entries[column.values == value]]] = value
        homeless += int((rows[column.entries] == NONE).sum())
        said = said[:-1]
        said[(said == CANNOT_TELL) & (current != OPEN)] = OPEN
        fresh = np.flatnonzero((said != OPEN) & (said != before))
        draft.answer(what, target, fresh, said[fresh], How.IMPORTED)
        for row in np.flatnonzero(personal & (said != OPEN) & (said != current)):
            clashes.append(f"{draft.labels.row_names(what)[row]} ({column.name})")
    warnings = []
    if clashes:
        count = counted(len(clashes), "cell")
        warnings.append(
            f"The file disagrees with a person, whose answer stays, in {count}: {some(clashes)}."
        )
    if homeless:
        warnings.append(f"{counted(homeless, 'tag')} skipped, on rows that have no image.")
    return warnings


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
        for start in range(0, len(found), VECTORS_PER_BLOCK):
            block = found[start : start + VECTORS_PER_BLOCK]
            draft.edit.vectors.append(Vectors(table, rows[block], vectors[block]))
    unknown = [ids[index] for index in np.flatnonzero(~used)]
    if not used.any():
        raise AnnotatorError(f"{name}: no id names an item or an image here: {some(unknown, 3)}.")
    if not unknown:
        return []
    return [f"{counted(len(unknown), 'unknown id')} in {name} skipped: {some(unknown, 3)}."]
