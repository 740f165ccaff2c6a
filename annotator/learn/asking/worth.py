"""What each open cell is worth as a question. Uses numpy alone, so the window may import it.

A cell is worth its chance of being wrong, plus what it may reveal: an attribute with no yes so far
in a kind of item looks certain there, and doubt alone would never ask again. The same goes for an
option that nobody has chosen yet.
"""

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import OPEN, YES
from annotator.labels.views.cells import Cells
from annotator.labels.views.choice_cells import ChoiceCells

EXPLORATION = 1.3
# However sure the model is, a few answers cannot rule out a rate of about this over their number.
# Nobody names an attribute that never occurs, so one that has not been found yet gets more.
HUMILITY = 0.3
UNFOUND = 3.0
# In a matrix with fewer yeses than this, as tags have, there is less to be found.
USUAL_RATE = 0.08
# Finding a yes counts for more in a rare attribute, and exploring for more in a large kind.
RARITY = 0.25
SIZE = 0.35

# For choices: the worth, for each item in a cluster, of a first look into it, and how far an option
# with few examples is given the benefit of the doubt.
FIRST_LOOK = 0.02
BENEFIT = 0.3


class Kinds:
    """Some rows, grouped by kind."""

    def __init__(self, kinds: Ints) -> None:
        _, self.of_row, self.sizes = np.unique(kinds, return_inverse=True, return_counts=True)
        self._order = np.argsort(self.of_row, kind="stable")

    def sums(self, values: Floats) -> Floats:
        """For rows × columns, kinds × columns."""
        starts = np.cumsum(self.sizes) - self.sizes
        return np.add.reduceat(values[self._order], starts, dtype=np.float32)


def yes_no_worth(cells: Cells, kinds: Kinds) -> tuple[Floats, Floats]:
    """Each cell's worth; and by kind, how fast that falls with each question that comes first."""
    beliefs = np.nan_to_num(cells.beliefs, nan=0.5)
    doubt = np.minimum(beliefs, 1 - beliefs)
    answered = kinds.sums(cells.answers != OPEN)
    yeses = kinds.sums(cells.answers == YES)
    rarer = np.minimum(yeses, answered - yeses)
    sizes = kinds.sizes
    rates = kinds.sums(beliefs) / sizes[:, None]
    seen = answered + 1
    sparseness = min(1.0, float(beliefs.sum()) / (USUAL_RATE * max(beliefs.size, 1)))
    humility = sparseness * (HUMILITY + UNFOUND / (1 + yeses.sum(axis=0)))
    spread = np.sqrt((np.minimum(rates, 1 - rates) + humility / seen**2) / seen)
    weights = (sizes[:, None] / sizes.mean()) ** SIZE if len(sizes) else 1
    bonus = (EXPLORATION * spread * weights / (1 + rarer)).astype(np.float32)
    usual = kinds.sums(doubt) / np.maximum(kinds.sums(cells.free), 1) + 1e-12
    # The bonus goes to the cells of a kind that are likeliest to surprise.
    promise = np.minimum((doubt + 1e-12) / usual[kinds.of_row], 3) ** 0.8
    expected = beliefs.sum(axis=0) + 10
    worth = doubt + bonus[kinds.of_row] * promise
    worth *= (expected / np.mean(expected if expected.size else 1)) ** -RARITY
    return worth, np.where(rarer == 0, 2.0, 0.25) / seen


def choice_worth(cells: ChoiceCells, clusters: Ints) -> Floats:
    """Each item's worth as a question on one choice. Like a yes/no doubt, a tie is worth a half."""
    answered = cells.answers != OPEN
    examples = np.bincount(cells.answers[answered], minlength=cells.possible.shape[1])
    evened = np.nan_to_num(cells.chances, nan=1) * (1 + examples) ** -BENEFIT
    best = np.partition(evened, -2, axis=1)[:, -2:] / evened.sum(axis=1, keepdims=True)
    worth = (1 - best[:, 1] + best[:, 0]) / 2
    # However sure the model is of a cluster, a few answers there cannot rule out a surprise, and
    # one would correct many items. Its most doubtful items get those looks.
    _, cluster, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    looks = places_within(cluster, np.where(answered, np.inf, worth))
    return worth + FIRST_LOOK * sizes[cluster] / (1 + looks) ** 2


def choice_shares(answers: Floats, is_open: Bools) -> Floats:
    """A factor on each choice's worth. One with few answers may be sure only for want of them."""
    usual = answers[is_open].mean() if is_open.any() else 0
    return np.sqrt((usual + 10) / (answers + 10))


def yes_no_share(answers: Floats, is_choice: Bools, is_open: Bools) -> float:
    """A factor on the yes/no fields' worth, lest their exploring starve the choices."""
    of_choices = answers[is_open & is_choice]
    of_others = answers[is_open & ~is_choice]
    if not len(of_choices) or not len(of_others):
        return 1.0
    return min(1.0, float((of_choices.mean() + 10) / (of_others.mean() + 10)))


def places_within(keys: Ints, worth: Floats) -> Ints:
    """For each entry, how many with the same key come before it in worth."""
    order = np.lexsort((-worth, keys))
    places = np.empty(len(keys), np.int64)
    places[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return places
