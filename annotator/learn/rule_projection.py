"""Moves estimates as little as needed for them to obey the rules."""

from contextlib import suppress

import numpy as np
from quadprog import solve_qp

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import OPEN
from annotator.labels.rules.tied_attributes import TiedAttributes

# Rules that imply each other make the constraints dependent, which quadprog cannot take exactly.
SLACK = 1e-9


def project_onto_rules(tied: TiedAttributes, estimates: Floats, known: Ints) -> Floats:
    """Estimates that obey the rules, for items × the attributes of one tied set.

    `known` holds answers and all that follows from them.

    A group's open members share one yes in proportion. Where an implication then fails, a quadratic
    program minimises Σ (q − p)² / p(1 − p), so the surer estimates move less.
    """
    free = known == OPEN
    p = np.where(free, estimates, 0).astype(np.float64)
    for members in tied.groups:
        p[:, members] /= np.maximum(p[:, members].sum(axis=1, keepdims=True), 1e-300)
    first, then = np.nonzero(tied.implies)
    failing = np.flatnonzero((free[:, then] & (p[:, first] > p[:, then])).any(axis=1))
    weights = 1 / (p * (1 - p) + 1e-4)
    if len(tied.columns) == 2:
        # A lone implication has a closed form: both meet at their weighted mean.
        mean = np.average(p[failing], axis=1, weights=weights[failing], keepdims=True)
        p[failing] = mean
    else:
        patterns, which = np.unique(free[failing], axis=0, return_inverse=True)
        for index, pattern in enumerate(patterns):
            block = np.ix_(failing[which.ravel() == index], pattern)
            p[block] = _solved(tied, pattern, p[block], weights[block])
    return np.where(free, p, estimates)


def _solved(tied: TiedAttributes, free: Bools, p: Floats, weights: Floats) -> Floats:
    """Solve the quadratic program for each of some items that have the same open cells."""
    unit = np.eye(len(free))[:, free]
    sums = [unit[members].sum(axis=0) for members in tied.groups if free[members].any()]
    first, then = np.nonzero(tied.implies * free * free[:, None])
    constraints = np.vstack([*sums, unit[then] - unit[first], unit[free], -unit[free]]).T
    counts = len(sums), len(first), free.sum(), free.sum()
    bounds = np.repeat([1, -SLACK, -SLACK, -1 - SLACK], counts)
    for row, weight in enumerate(weights):
        # No solution exists where the item's answers break a rule.
        with suppress(ValueError):
            p[row] = solve_qp(np.diag(weight), weight * p[row], constraints, bounds, len(sums))[0]
    return p.clip(0, 1)
