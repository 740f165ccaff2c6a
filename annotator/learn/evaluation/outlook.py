"""Whether the model helps with a field, and how much work is left in it. Uses numpy alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.field_cells import AnyCells, FieldCells
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.summary import FIGURES, summarise

# From this many answers on, with some that are not the commonest, "not learnt" is a verdict.
ENOUGH_ANSWERS = 60
ENOUGH_OTHERS = 10
# Errors among the open items fall with this power of the number of answers.
LEARNING_POWER = 0.2
YESES_WITHOUT_NOES = 20
CURVE_POINTS = 400


@dataclass(frozen=True)
class Outlook:
    """How one field is faring. Accuracies are percentages, and NaN with too few answers."""

    answered: int
    accuracy: float
    """Of the held-out guesses, on the answered items."""
    commonest_accuracy: float
    """Of always guessing the commonest value, on the same items."""
    helps: bool | None
    """Whether the field is learnt. None if it is not, but it is early."""
    lacks_noes: bool
    more_answers: Floats
    right_after: Floats
    """A curve: with so many more answers, the completed column should be right this often."""

    def answers_for(self, accuracy: float) -> int | None:
        """How many more answers an accuracy is likely to take; None without estimates."""
        if not self.answered or np.isnan(self.right_after).any():
            return None
        reached = np.flatnonzero(self.right_after >= accuracy - 1e-6)
        return int(self.more_answers[reached[0] if len(reached) else -1])


def outlooks(scope: SheetSlice) -> dict[int, Outlook]:
    """Each field's outlook, by its key."""
    return scope.by_value("outlook", partial(_outlooks, scope.estimates.learnt))


def cautions(scope: SheetSlice) -> list[str]:
    """A sentence for each field whose estimates should not be trusted."""
    found = []
    for key, outlook in outlooks(scope).items():
        name = scope.labels.fields[key].name
        if not outlook.more_answers[-1]:
            continue
        if outlook.lacks_noes:
            found.append(
                f"“{name}” has yeses but no noes, so it cannot be learnt. Answer some questions "
                "on it."
            )
        elif outlook.helps is False:
            found.append(
                f"“{name}” is not learnt yet: its estimates do not clearly beat a blind guess, so "
                "an export leaves its open cells empty. Give it more answers, or answer it "
                "straight through."
            )
    return found


def _outlooks(learnt: Ints, cells: AnyCells) -> Iterator[Outlook]:
    assert isinstance(cells, FieldCells)
    for place, (doubt, row) in enumerate(zip(cells.doubt.T, summarise(cells), strict=True)):
        figures = dict(zip(FIGURES, row, strict=True))
        answers = cells.answers[:, place]
        counts = np.bincount(answers[answers != OPEN], minlength=2)
        answered = int(counts.sum())
        doubts = doubt[cells.free[:, place]]
        is_learnt = cells.columns[place] in learnt
        judged = answered >= ENOUGH_ANSWERS and answered - counts.max() >= ENOUGH_OTHERS
        helps = is_learnt if is_learnt or (judged and not np.isnan(doubts).any()) else None
        is_yes_no = not cells.fields[place].is_choice
        has_noes = (cells.known[:, place] == NO).any()
        more, wrong_after = _wrong_after(doubts, answered, 0 if helps is False else LEARNING_POWER)
        yield Outlook(
            answered,
            figures["accuracy"],
            figures["commonest"],
            helps,
            bool(is_yes_no and counts[YES] >= YESES_WITHOUT_NOES and not has_noes),
            more,
            100 * (1 - wrong_after / max(len(answers), 1)),
        )


def _wrong_after(doubts: Floats, answered: int, power: float) -> tuple[Floats, Floats]:
    """Numbers of further answers, the most doubtful first, and the errors left after each."""
    more = np.unique(np.geomspace(1, len(doubts) + 1, CURVE_POINTS).round().astype(int) - 1)
    left = np.append(np.cumsum(np.sort(doubts), dtype=float)[::-1], 0)[more]
    return more, left * (1 + more / max(answered, 1)) ** -power
