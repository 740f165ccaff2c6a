"""The edits that a person can make. Each fills in a draft and gives it its title for Undo."""

from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Bools, Box, Floats, Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.labels.edits.draft import Draft, clean_name
from annotator.labels.edits.rule_operations import refuse_contradictions
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind, Vocabulary, singular
from annotator.labels.records import CANNOT_TELL, DISPUTED, NO, OPEN, UNSURE, YES, How
from annotator.labels.tables import BOX_FIELDS, NONE
from annotator.labels.views.cells import Cells

_VERBS = {YES: "yes for", NO: "no for", OPEN: "clear", CANNOT_TELL: "can't tell for"}


def answer(
    draft: Draft, what: SheetKind, rows: Ints, columns: Ints, value: int, how: How = How.TICKED
) -> None:
    """Give one value to rows × columns."""
    sheet = draft.labels.sheets[what]
    result = {OPEN: 0, CANNOT_TELL: UNSURE}.get(value, how)
    for column in columns:
        # Ticking what an import or a confirmation already says makes it the person's own.
        same = sheet.values[rows, column] == max(value, OPEN)
        same &= sheet.hows[rows, column] == result
        # Whoever says yes or no to a cell on which people disagree has settled it.
        settles = (sheet.hows[rows, column] == DISPUTED) & (value >= NO)
        draft.answer(what, column, rows[~same & ~settles], value, how)
        draft.answer(what, column, rows[settles], value, How.SETTLED)
    if what.has_items and value == YES:
        _withdraw_other_options(draft, rows, columns, how)
    if not what.has_items and value != YES:
        pins = draft.labels.pins
        pinned = np.isin(pins.image, rows) & np.isin(pins.tag, columns)
        draft.set("pins", np.flatnonzero(pinned), removed=True)
    draft.edit.title = f"{_VERBS[value]} {_cells(draft, what)}"


def _withdraw_other_options(draft: Draft, rows: Ints, chosen: Ints, how: How) -> None:
    """A yes for an option takes the place of an earlier choice in its field."""
    values = draft.labels.sheets[ATTRIBUTES].values
    rows = np.asarray(rows)
    for field in {draft.labels.fields.get(int(column)) for column in chosen}:
        for other in np.setdiff1d(field.terms, chosen) if field else ():
            draft.answer(ATTRIBUTES, other, rows[values[rows, other] == YES], NO, how)


def confirm(draft: Draft, what: SheetKind, cells: Cells) -> None:
    """Turn the guesses for open cells into answers."""
    guesses = np.where(cells.free & (cells.hows != DISPUTED), cells.completed, OPEN)
    for column, said in zip(cells.columns, guesses.T, strict=True):
        draft.answer(what, column, cells.rows[said != OPEN], said[said != OPEN], How.CONFIRMED)
    draft.edit.title = f"confirm {_cells(draft, what)}"


def sweep(
    draft: Draft, what: SheetKind, term: int, rows: Ints, marks: Ints, touched: Bools
) -> None:
    """Record a page of yes and no from the sweep view. Marks that were left alone are confirmed."""
    # A guess never takes the place of an answer that came while the page was shown.
    free = draft.labels.sheets[what].values[rows, term] == OPEN
    for chosen, how in ((touched, How.TICKED), (~touched & free, How.CONFIRMED)):
        said = chosen & (marks != OPEN)
        draft.answer(what, term, rows[said], marks[said], how)
    draft.edit.title = f"page of “{draft.labels.terms(what).name[term]}”"


def _cells(draft: Draft, what: SheetKind) -> str:
    count = sum(len(record.rows) for record in draft.edit.records)
    if count == 1:
        return f"“{draft.labels.terms(what).name[draft.edit.records[-1].column]}”"
    return counted(count, "cell")


def tag(draft: Draft, images: Ints, names: Sequence[str], shape: str = "") -> None:
    """Say yes to tags, creating them if need be, and pin them to a mask if one is given."""
    for column in dict.fromkeys(draft.terms(TAGS, names)):
        draft.answer(TAGS, column, images, YES, How.TICKED)
        if shape:
            draft.add("pins", len(images), image=images, tag=column, shape=shape)
    draft.edit.title = f"{'pin' if shape else 'tag'} “{', '.join(names)}”"


def finish_tags(draft: Draft, images: Ints) -> None:
    """Answer no for every tag that is still open on these images."""
    values = draft.labels.sheets[TAGS].values
    for column in draft.labels.tags.live():
        draft.answer(TAGS, column, images[values[images, column] == OPEN], NO, How.TICKED)
    draft.edit.title = "finish tags"


def add_terms(draft: Draft, vocabulary: Vocabulary, names: Sequence[str]) -> None:
    draft.terms(vocabulary, names)
    draft.edit.title = f"add {vocabulary}"


def rename_term(draft: Draft, vocabulary: Vocabulary, row: int, name: str) -> None:
    name = clean_name(vocabulary, name)
    if draft.labels.terms(vocabulary).find(name) not in (None, row):
        raise AnnotatorError(f"The {singular(vocabulary)} “{name}” exists already.")
    draft.set(vocabulary, row, name=name)
    draft.edit.title = f"rename {singular(vocabulary)}"


def define_term(draft: Draft, vocabulary: Vocabulary, row: int, definition: str) -> None:
    draft.set(vocabulary, row, definition=definition)
    draft.edit.title = "change definition"


def set_threshold(draft: Draft, what: SheetKind, term: int, threshold: float) -> None:
    draft.set(what, term, threshold=threshold)
    draft.edit.title = "set threshold"


def choose_sense(draft: Draft, category: int, sense: str) -> None:
    draft.set("categories", category, sense=sense)
    draft.edit.title = "choose sense"


def reorder_terms(draft: Draft, vocabulary: Vocabulary, rows: Sequence[int]) -> None:
    draft.set(vocabulary, rows, position=np.arange(len(rows)))
    draft.edit.title = f"reorder {vocabulary}"


def delete_terms(draft: Draft, vocabulary: Vocabulary, rows: Sequence[int]) -> None:
    draft.set(vocabulary, rows, removed=True)
    if vocabulary == "categories":
        members = np.flatnonzero(np.isin(draft.labels.items.category, rows))
        draft.set("items", members, category=NONE, category_how=0)
    refuse_contradictions(draft)
    draft.edit.title = f"delete {counted(len(rows), singular(vocabulary))}"


def set_categories(draft: Draft, items: Ints, names: Sequence[str], how: How) -> None:
    """Give each item the category named for it; an empty name takes the category away."""
    given = np.array([bool(name.strip()) for name in names], bool)
    rows = np.full(len(items), NONE)
    rows[given] = draft.terms("categories", [name for name in names if name.strip()])
    give_categories(draft, items, rows, how)
    draft.edit.title = "set category"


def give_categories(draft: Draft, items: Ints, categories: Ints, how: How) -> None:
    """Set each item's category to a row, to NONE or to CANNOT_TELL, and record who said so."""
    labels = draft.labels
    said = labels.category_answers
    standing = said.standing()
    contending = said.contending()
    contending = contending[np.isin(said.item[contending], items)]
    pairs = np.unique([said.item[contending], said.category[contending]], axis=1)
    named, counts = np.unique(pairs[0, pairs[1] != NONE], return_counts=True)
    disputed = np.isin(items, named[counts > 1]) & (how != How.IMPORTED)
    unsure = np.isin(items, pairs[0, pairs[1] == NONE])

    rows = np.maximum(categories, NONE)
    hows = np.where(rows == NONE, 0, np.where(disputed, How.SETTLED, how))
    news = (labels.items.category[items] != rows) | (labels.items.category_how[items] != hows)
    news |= disputed | (unsure != (categories == CANNOT_TELL))
    draft.set("items", items, category=rows, category_how=hows)
    draft.set(
        "category_answers", standing[np.isin(said.item[standing], items[news])], replaced=True
    )
    kept = news & (categories != NONE)
    draft.add(
        "category_answers",
        int(kept.sum()),
        item=items[kept],
        category=rows[kept],
        how=np.where(disputed, How.SETTLED, how)[kept],
        author=draft.edit.author,
        time=draft.edit.time,
    )


def set_note(draft: Draft, item: int, note: str) -> None:
    draft.set("items", item, note=note)
    draft.edit.title = "change note"


def set_excluded(draft: Draft, items: Ints, excluded: bool) -> None:
    draft.set("items", items, excluded=excluded)
    draft.edit.title = f"{'exclude' if excluded else 'include'} {counted(len(items), 'item')}"


def delete_items(draft: Draft, items: Ints) -> None:
    draft.set("items", items, removed=True)
    draft.edit.title = f"delete {counted(len(items), 'item')}"


def delete_images(draft: Draft, images: Ints) -> None:
    delete_items(draft, np.flatnonzero(np.isin(draft.labels.items.image, images)))
    draft.set("images", images, removed=True)
    draft.edit.title = f"remove {counted(len(images), 'image')}"


def box_fields(box: Box | Floats) -> dict[str, object]:
    """A box as the items table's x, y, width and height fields."""
    return dict(zip(BOX_FIELDS, box, strict=True))
