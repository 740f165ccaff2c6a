"""Whether a field or a tag is learnt: do its held-out estimates beat a blind guess?

A permutation test. Each answered row has a held-out chance for the value that it was given. The
sum of those chances' ranks is set against the sums that shuffled answers would give, whose mean
and variance are known exactly (Hoeffding's combinatorial central limit theorem).
"""

import numpy as np
from scipy.stats import rankdata

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import OPEN

FEWEST_UNUSUAL = 3
"""How many answers must differ from the commonest one."""
# The lead that is asked for, in standard deviations, grows with the unusual answers. A dozen
# faultless guesses reach 2.9, and the lead of a field that can be learnt grows faster than this.
BASE_LEAD = 1.5
LEAD_GROWTH = 0.45
MOST_LEAD = 4.0
# From this many on, a project's own verdict overrules an earlier one.
UNUSUAL_TO_OVERRULE = 30
MOST_JUDGED = 5000


def is_learnt(values: Ints, chances: Floats, was_learnt: bool = False) -> bool:
    """`values` are a field's answers or OPEN, and `chances` its held-out estimates, n × options.

    A yes/no field has one column, the chance of yes. `was_learnt` is an earlier verdict: a model
    file's, or that of a corrected export.
    """
    unusual, lead = _unusual_and_lead(values, chances)
    if unusual < FEWEST_UNUSUAL:
        return was_learnt
    if was_learnt:
        return bool(unusual < UNUSUAL_TO_OVERRULE or lead >= BASE_LEAD)
    return bool(lead >= min(MOST_LEAD, BASE_LEAD + LEAD_GROWTH * unusual**0.5))


def are_learnt_together(values: Ints, chances: Floats) -> bool:
    """The same for some rare tags, side by side, that are too rare to be judged one by one."""
    pairs = (_unusual_and_lead(*own) for own in zip(values.T, chances.T[..., None], strict=True))
    # Without its one yes, a model knows nothing of a tag.
    leads = [lead for unusual, lead in pairs if unusual > 1]
    return bool(leads) and sum(leads) / len(leads) ** 0.5 >= MOST_LEAD


def _unusual_and_lead(values: Ints, chances: Floats) -> tuple[int, float]:
    answered = np.flatnonzero(values != OPEN)
    rows = judged_rows(answered[np.isfinite(chances[answered]).all(axis=1)], values)
    own = chances[rows] if chances.shape[1] > 1 else np.hstack([-chances[rows], chances[rows]])
    unusual = int(len(rows) - np.bincount(values[rows], minlength=1).max())
    return unusual, rank_lead(values[rows], own) if unusual else 0.0


def rank_lead(values: Ints, chances: Floats) -> float:
    """By how many standard deviations the given values outrank those of a shuffle."""
    count = len(values)
    shares = np.bincount(values, minlength=chances.shape[1]) / count
    ranks = rankdata(chances, axis=0) - (count + 1) / 2
    ranks -= (ranks @ shares)[:, None]
    variance = (np.square(ranks) @ shares).sum() * count / (count - 1)
    return float(ranks[np.arange(count), values].sum() / np.sqrt(variance)) if variance else 0.0


def judged_rows(rows: Ints, values: Ints) -> Ints:
    """An even spread of each value's rows, which keeps all those of a rare one."""
    if len(rows) <= MOST_JUDGED:
        return rows
    said = values[rows]
    given = np.unique(said)
    by_value = (rows[said == value] for value in given)
    return np.concatenate([own[:: len(own) * len(given) // MOST_JUDGED + 1] for own in by_value])
