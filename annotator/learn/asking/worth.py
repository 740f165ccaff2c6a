"""What each open cell is worth as a question. Uses numpy alone, so the window may import it.

This is uncertainty sampling with an exploration bonus. A cell's worth is its chance of being wrong,
plus a bonus where a group of items ("kind") has few answers. Without the bonus, an attribute or
option that has not yet been seen in a group would look certain there, and never be asked again.
"""

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import OPEN, YES
from annotator.labels.views.cells import Cells
from annotator.labels.views.choice_cells import ChoiceCells

EXPLORATION = 1.3
EXPLORATION_BESIDE_HUNT = 0.4
# With n answers, a rate of about PRIOR_RATE / n is still possible, however sure the model is.
# An attribute with no yes so far gets more, since people only name attributes that occur.
PRIOR_RATE = 0.3
PRIOR_RATE_UNSEEN = 3.0
# The prior rate shrinks in a matrix with a lower share of yeses than this, as tags have.
USUAL_RATE = 0.08
# Exponents that raise the worth of a rare attribute, and the bonus of a large kind.
RARITY = 0.25
SIZE = 0.35

# For choices: the bonus for the first question in a cluster, per item in it, and the exponent that
# raises the probability of an option with few examples.
CLUSTER_EXPLORATION = 0.02
RARE_OPTION_BOOST = 0.3


class Kinds:
    """Some rows, grouped by kind."""

    def __init__(self, kinds: Ints) -> None:
        _, self.of_row, self.sizes = np.unique(kinds, return_inverse=True, return_counts=True)
        self._order = np.argsort(self.of_row, kind="stable")

    def sums(self, values: Floats) -> Floats:
        """For rows × columns, kinds × columns."""
        starts = np.cumsum(self.sizes) - self.sizes
        return np.add.reduceat(values[self._order], starts, dtype=np.float32)


def yes_no_worth(cells: Cells, kinds: Kinds, is_probed: Bools) -> tuple[Floats, Floats]:
    """Rows × columns of worths, and kinds × columns of their decay per earlier question."""
    beliefs = np.nan_to_num(cells.beliefs, nan=0.5)
    doubt = np.minimum(beliefs, 1 - beliefs)
    answered = kinds.sums(cells.answers != OPEN)
    yeses = kinds.sums(cells.answers == YES)
    rarer = np.minimum(yeses, answered - yeses)
    sizes = kinds.sizes
    rates = kinds.sums(beliefs) / sizes[:, None]
    seen = answered + 1
    sparseness = min(1.0, float(beliefs.sum()) / (USUAL_RATE * max(beliefs.size, 1)))
    prior_rate = sparseness * (PRIOR_RATE + PRIOR_RATE_UNSEEN / (1 + yeses.sum(axis=0)))
    spread = np.sqrt((np.minimum(rates, 1 - rates) + prior_rate / seen**2) / seen)
    weights = (sizes[:, None] / sizes.mean()) ** SIZE if len(sizes) else 1
    exploration = np.where(is_probed, EXPLORATION_BESIDE_HUNT, EXPLORATION)
    bonus = (exploration * spread * weights / (1 + rarer)).astype(np.float32)
    usual = kinds.sums(doubt) / np.maximum(kinds.sums(cells.free), 1) + 1e-12
    # The bonus goes to the cells of a kind that are likeliest to surprise.
    relative_doubt = np.minimum((doubt + 1e-12) / usual[kinds.of_row], 3) ** 0.8
    expected = beliefs.sum(axis=0) + 10
    worth = doubt + bonus[kinds.of_row] * relative_doubt
    worth *= (expected / np.mean(expected if expected.size else 1)) ** -RARITY
    return worth, np.where(rarer == 0, 2.0, 0.25) / seen


def choice_worth(cells: ChoiceCells, clusters: Ints) -> Floats:
    """Each item's worth for one choice, by margin sampling: a tie of two options is worth 0.5."""
    answered = cells.answers != OPEN
    examples = np.bincount(cells.answers[answered], minlength=cells.possible.shape[1])
    boosted = np.nan_to_num(cells.chances, nan=1) * (1 + examples) ** -RARE_OPTION_BOOST
    best = np.partition(boosted, -2, axis=1)[:, -2:] / boosted.sum(axis=1, keepdims=True)
    worth = (1 - best[:, 1] + best[:, 0]) / 2
    # A cluster with few answers may be wrong as a whole, so its most doubtful items get a bonus.
    _, cluster, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    ranks = ranks_within(cluster, np.where(answered, np.inf, worth))
    return worth + CLUSTER_EXPLORATION * sizes[cluster] / (1 + ranks) ** 2


def choice_shares(answers: Floats, is_open: Bools) -> Floats:
    """A factor on each choice's worth, which favours those with fewer answers than the others."""
    usual = answers[is_open].mean() if is_open.any() else 0
    return np.sqrt((usual + 10) / (answers + 10))


def yes_no_share(answers: Floats, is_choice: Bools, is_open: Bools) -> float:
    """A factor on the yes/no fields' worth, so that their bonus does not crowd out the choices."""
    of_choices = answers[is_open & is_choice]
    of_others = answers[is_open & ~is_choice]
    if not len(of_choices) or not len(of_others):
        return 1.0
    return min(1.0, float((of_choices.mean() + 10) / (of_others.mean() + 10)))


def ranks_within(keys: Ints, worth: Floats) -> Ints:
    """Each entry's rank by worth among those with the same key, from 0 for the highest."""
    order = np.lexsort((-worth, keys))
    places = np.empty(len(keys), np.int64)
    places[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return places
