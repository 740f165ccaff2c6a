"""What to say and do about groups of near-copies, once they are found."""

import numpy as np

from annotator.common.arrays import Ints, block
from annotator.common.wording import counted, first_few
from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.draft import Draft
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.labels import Labels
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import AnyCells, FieldCells, value_cells

MOST_ITEMS = 500_000
"""The search holds every item's thumbnail in memory."""


def included(labels: Labels, group: Ints) -> Ints:
    return group[~labels.items.excluded[group] & ~labels.items.removed[group]]


def splits_of(labels: Labels, group: Ints) -> list[str]:
    """The splits that a group's included items are in."""
    return sorted(set(labels.items.split[included(labels, group)]) - {""})


def worth_checking_splits(labels: Labels) -> bool:
    return len(labels.items.live()) <= MOST_ITEMS and len(set(labels.splits()) - {""}) > 1


def straddle_warning(labels: Labels, groups: list[Ints]) -> str:
    """Empty unless some group has items in several splits."""
    straddling = [group for group in groups if len(splits_of(labels, group)) > 1]
    if not straddling:
        return ""
    splits = " and ".join(splits_of(labels, np.concatenate(straddling)))
    example = first_few(labels.items.id[included(labels, straddling[0])].tolist(), 3)
    return (
        f"Near-copies straddle the splits {splits} in {counted(len(straddling), 'group')}, such as "
        f"{example}. They make test scores look too good."
    )


def best_answered(labels: Labels, group: Ints) -> int:
    """The item to keep: the included one with the most answers, or else the first."""
    rows = included(labels, group)
    if not len(rows):
        return int(group[0])
    answered = block(labels.sheets[ATTRIBUTES].values, rows, labels.attributes.live()) != OPEN
    return int(rows[np.argmax(answered.sum(axis=1) + (labels.items.category[rows] != NONE))])


def exclude_copies(draft: Draft, groups: list[Ints], kept: int = NONE) -> None:
    """Exclude all but one item of each group: `kept` in its own, and else the best answered."""
    labels = draft.labels
    keeping = [kept if kept in group else best_answered(labels, group) for group in groups]
    others = np.setdiff1d(included(labels, np.concatenate([np.arange(0), *groups])), keeping)
    if kept != NONE:
        operations.set_excluded(draft, np.array([kept]), False)
    operations.set_excluded(draft, others, True)


def share_answers(draft: Draft, groups: list[Ints]) -> None:
    """Give each open field the answer that the item's copies agree on, and their tags likewise."""
    labels = draft.labels
    groups = [group[~labels.items.removed[group]] for group in groups]
    rows = np.concatenate([np.arange(0), *groups])
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    cells = FieldCells(labels, Estimates(), rows, labels.fields.keys)
    for field, values in zip(cells.fields, _agreed(cells, owners).T, strict=True):
        field_answers.choose(draft, field, rows[values != OPEN], values[values != OPEN])

    # Like boxes say nothing of the pictures around them.
    whole = np.isnan(labels.items.x[rows])
    images, firsts = np.unique(labels.items.image[rows[whole]], return_index=True)
    tags = value_cells(labels, TAGS, Estimates(), images, labels.tags.live())
    for tag, values in zip(tags.columns, _agreed(tags, owners[whole][firsts]).T, strict=True):
        for value in (YES, NO):
            operations.answer(draft, TAGS, images[values == value], np.array([tag]), value)
    draft.edit.title = "share answers among near-copies"


def _agreed(cells: AnyCells, owners: Ints) -> Ints:
    """For each cell that can be asked, the one answer that its group has; else OPEN."""
    answers = cells.answers.astype(int)
    shape = owners.max(initial=0) + 1, answers.shape[1]
    highest = np.full(shape, OPEN)
    lowest = np.full(shape, np.iinfo(int).max)
    np.maximum.at(highest, owners, answers)
    np.minimum.at(lowest, owners, np.where(answers == OPEN, lowest[owners], answers))
    return np.where(cells.askable & (lowest == highest)[owners], highest[owners], OPEN)
