"""The edits that a person can make. Each fills in a draft and gives it its title for Undo."""

from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Bools, Box, Floats, Ints, batches
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.labels.edits.draft import Draft, clean_name
from annotator.labels.edits.rule_operations import refuse_contradictions
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import TAGS, SheetKind, Vocabulary, singular
from annotator.labels.records import CANNOT_TELL, DISPUTED, NO, OPEN, UNSURE, YES, How
from annotator.labels.rules.tag_tree import BRANCH, levels_of, parents_of, tag_meant, with_parents
from annotator.labels.tables import BOX_FIELDS, NONE, folded
from annotator.labels.views.cells import Cells

_VERBS = {YES: "yes for", NO: "no for", OPEN: "clear", CANNOT_TELL: "can't tell for"}


def answer(
    draft: Draft, what: SheetKind, rows: Ints, columns: Ints, value: int, how: How = How.TICKED
) -> None:
    """Give one value to rows × columns."""
    sheet = draft.labels.sheets[what]
    result = {OPEN: 0, CANNOT_TELL: UNSURE}.get(value, how)
    for column in columns:
        if value == YES and sheet.is_choice(column):
            terms = draft.labels.terms(what)
            options = terms.live()[terms.choice[terms.live()] == terms.choice[column]]
            choose_terms(draft, what, options, np.asarray(rows), np.full(len(rows), column), how)
            continue
        # Ticking what an import or a confirmation already says makes it the person's own.
        same = sheet.values[rows, column] == max(value, OPEN)
        same &= sheet.hows[rows, column] == result
        # Whoever says yes or no to a cell on which people disagree has settled it.
        settles = (sheet.hows[rows, column] == DISPUTED) & (value >= NO)
        draft.answer(what, column, rows[~same & ~settles], value, how)
        draft.answer(what, column, rows[settles], value, How.SETTLED)
    if not what.has_items and value != YES:
        pins = draft.labels.pins
        pinned = np.isin(pins.image, rows) & np.isin(pins.tag, columns)
        draft.set("pins", np.flatnonzero(pinned), removed=True)
    draft.edit.title = f"{_VERBS[value]} {_cells(draft, what)}"


def choose_terms(
    draft: Draft, vocabulary: Vocabulary, options: Ints, rows: Ints, terms: Ints, how: How
) -> None:
    """Answer the choice among `options`: give each item a term, OPEN or CANNOT_TELL."""
    same = np.zeros(len(rows), bool)
    settles = np.zeros(len(rows), bool)
    for part in batches(len(rows), len(options)) if len(options) else ():
        said, hows = draft.labels.sheet(vocabulary).block(rows[part], options)
        wanted = terms[part, None]
        is_chosen = ((wanted == options) & (said == YES) & (hows == how)).any(axis=1)
        is_blank = (hows == UNSURE * (wanted == CANNOT_TELL)).all(axis=1)
        same[part] = np.where(
            terms[part] < 0, is_blank, is_chosen & ((said == YES).sum(axis=1) == 1)
        )
        settles[part] = (hows == DISPUTED).any(axis=1) & (terms[part] >= 0) & (how != How.IMPORTED)
    option = options[0] if len(options) else NONE
    for chosen, given_how in ((~same & ~settles, how), (settles, How.SETTLED)):
        draft.choose(vocabulary, option, rows[chosen], terms[chosen], given_how)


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
    live = set(draft.labels.terms(what).live().tolist())
    records = [own for own in draft.edit.records if own.what == what and own.column in live]
    count = sum(len(record.rows) for record in records)
    if count == 1:
        return f"“{draft.labels.terms(what).name[records[0].column]}”"
    return counted(count, "cell")


def tag(draft: Draft, images: Ints, names: Sequence[str], shape: str = "") -> None:
    """Say yes to tags, creating them if need be, and pin them to a mask if one is given."""
    names = [tag_meant(draft.labels.tags, name) for name in names]
    draft.terms(TAGS, with_parents(names))
    for column in dict.fromkeys(draft.terms(TAGS, names)):
        draft.answer(TAGS, column, images, YES, How.TICKED)
        if shape:
            draft.add("pins", len(images), image=images, tag=column, shape=shape)
    draft.edit.title = f"{'pin' if shape else 'tag'} “{', '.join(names)}”"


def finish_tags(draft: Draft, images: Ints) -> None:
    """Answer no for every tag that is still open on these images."""
    cells = Cells(draft.labels, TAGS, Estimates(), images, draft.labels.tags.live())
    for column, is_free in zip(cells.columns, cells.free.T, strict=True):
        draft.answer(TAGS, column, images[is_free], NO, How.TICKED)
    draft.edit.title = "finish tags"


def add_terms(draft: Draft, vocabulary: Vocabulary, names: Sequence[str]) -> None:
    draft.terms(vocabulary, with_parents(names) if vocabulary is TAGS else names)
    draft.edit.title = f"add {vocabulary}"


def rename_term(draft: Draft, vocabulary: Vocabulary, row: int, name: str) -> None:
    """Renaming a tag to another tag's name merges it into that one."""
    name = clean_name(vocabulary, name)
    other = draft.labels.terms(vocabulary).find(name)
    if other is not None and other != row:
        if vocabulary is not TAGS:
            raise AnnotatorError(f"The {singular(vocabulary)} “{name}” exists already.")
        merge_terms(draft, TAGS, row, other)
        return
    draft.set(vocabulary, row, label=name)
    if vocabulary is TAGS:
        _move_branch(draft, row, name)
    draft.edit.title = f"rename {singular(vocabulary)}"


def _move_branch(draft: Draft, tag: int, name: str) -> None:
    """Give a renamed tag its new parents, and take its children along."""
    tags = draft.labels.tags
    old = tags.name[tag]
    for row in tags.live().tolist():
        if folded(old) in map(folded, parents_of(tags.name[row])):
            below = levels_of(tags.name[row])[len(levels_of(old)) :]
            draft.set(TAGS, row, label=BRANCH.join([name, *below]))
    draft.terms(TAGS, parents_of(name))


def merge_terms(draft: Draft, vocabulary: Vocabulary, gone: int, kept: int) -> None:
    """Let one option or tag take another in. Answers, conditions and examples follow unchanged."""
    terms = draft.labels.terms(vocabulary)
    draft.set(vocabulary, kept, definition="\n".join(filter(None, terms.definition[[kept, gone]])))
    draft.set(vocabulary, gone, merged_into=kept)
    if vocabulary is TAGS:
        draft.set("pins", np.flatnonzero(draft.labels.pins.tag == gone), tag=kept)
    refuse_contradictions(draft)
    draft.edit.title = f"merge “{terms.label[gone]}” into “{terms.label[kept]}”"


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
    draft.set(vocabulary, draft.labels.terms(vocabulary).with_merged(rows), removed=True)
    refuse_contradictions(draft)
    draft.edit.title = f"delete {counted(len(rows), singular(vocabulary))}"


def set_categories(draft: Draft, items: Ints, names: Sequence[str], how: How) -> None:
    """Give each item the category named for it; an empty name takes the category away."""
    given = np.array([bool(name.strip()) for name in names], bool)
    rows = np.full(len(items), OPEN)
    rows[given] = draft.terms("categories", [name for name in names if name.strip()])
    choose_terms(draft, "categories", draft.labels.categories.live(), items, rows, how)
    draft.edit.title = "set category"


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
