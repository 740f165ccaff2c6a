"""Hunts the yeses of rare attributes, which F1 depends on and a classifier's doubts do not lead to.

More yeses are sought among the pictures most like those that have one. The first, and those of
another kind, are sought at the centres of clusters, the farthest from all answers first.
"""

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import Likeness
from annotator.labels.records import OPEN, YES
from annotator.labels.views.cells import Cells

# An attribute is hunted until it has this many yeses, if they are under this share of its answers.
ENOUGH_YESES = 40
RARE_SHARE = 0.5
NEIGHBOURS = 100
# The chance that a yes's nearest neighbour is one too, and how many answers that belief is worth.
NEAREST_CHANCE = 0.6
PRIOR_ANSWERS = 2.0
# The neighbour at which that chance has halved.
HALVING_RANK = 25
MOST_ANCHORS = 600
# After n fruitless probes, the next is worth FIRST_YES / (n + PROBES_AHEAD) corrected cells.
FIRST_YES = 80.0
PROBES_AHEAD = 30
# With this power of the yeses that are known, another kind of them grows less likely.
OTHER_KINDS = 1.5
MOST_PROBED = 30


def _rare_columns(answers: Ints) -> Ints:
    """The columns to hunt in, those with the fewest yeses first."""
    yeses = (answers == YES).sum(axis=0)
    is_rare = (yeses < ENOUGH_YESES) & (yeses <= RARE_SHARE * (answers != OPEN).sum(axis=0))
    return np.flatnonzero(is_rare)[np.argsort(yeses[is_rare], kind="stable")]


def probed_columns(answers: Ints, likeness: Likeness) -> Ints:
    """The columns in which the hunt explores, so that nothing else need do so."""
    return _rare_columns(answers)[: MOST_PROBED * likeness.vectors.any()]


def hunting_worth(cells: Cells, likeness: Likeness) -> Floats:
    """What each cell is worth to the hunt, in the same units as a chance of being wrong."""
    # A yes that the model is sure of already would change nothing.
    unexpected = 1 - np.nan_to_num(cells.beliefs)
    near = np.minimum(_chances_near_yeses(cells.answers, likeness.vectors), unexpected)
    return np.maximum(near, _probing_worth(cells.answers, likeness))


def _probing_worth(answers: Ints, likeness: Likeness) -> Floats:
    """Rows × columns, and zero except at the centres of clusters."""
    worth = np.zeros(answers.shape, np.float32)
    columns = probed_columns(answers, likeness)
    if not len(columns):
        return worth
    points = likeness.vectors.astype(np.float32)
    centres = _centres(points, likeness.clusters)
    between = _distances(points[centres], points[centres])
    for column in columns.tolist():
        answered = np.flatnonzero(answers[:, column] != OPEN)
        gaps = _distances(points[centres], points[answered]).min(axis=1, initial=np.inf)
        kinds = (1 + np.count_nonzero(answers[answered, column] == YES)) ** OTHER_KINDS
        for turn in range(min(PROBES_AHEAD, len(centres))):
            farthest = gaps.argmax()
            worth[centres[farthest], column] = (
                FIRST_YES / (len(answered) + turn + PROBES_AHEAD) / kinds
            )
            gaps = np.minimum(gaps, between[farthest])
    return worth


def _centres(points: Floats, clusters: Ints) -> Ints:
    """The row nearest to each cluster's mean."""
    order = np.argsort(clusters, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(clusters[order])) + 1)
    return np.array(
        [
            own[np.square(points[own] - points[own].mean(axis=0)).sum(axis=1).argmin()]
            for own in groups
        ]
    )


def _distances(points: Floats, others: Floats) -> Floats:
    """Squared."""
    squares = np.square(points).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return squares - 2 * points @ others.T


def _chances_near_yeses(answers: Ints, vectors: Floats) -> Floats:
    """Rows × columns of the chance of a yes, by the answers around the nearest yeses; else 0."""
    chances = np.zeros(answers.shape, np.float32)
    is_yes = answers == YES
    yeses = is_yes.sum(axis=0)
    hunted = _rare_columns(answers)
    hunted = hunted[np.cumsum(yeses[hunted]) <= MOST_ANCHORS]
    lengths = np.linalg.norm(vectors.astype(np.float32), axis=1, keepdims=True)
    anchors = np.flatnonzero(is_yes[:, hunted].any(axis=1) & (lengths[:, 0] > 0))
    if not len(anchors):
        return chances
    neighbours = _nearest(vectors / np.maximum(lengths, 1e-9), anchors)
    for column in hunted.tolist():
        own = is_yes[anchors, column]
        around = neighbours[own]
        np.maximum.at(chances[:, column], around, _along(answers[around, column]))
        if not own.any():
            # Rare attributes go together, as masts and sails do, so the others' yeses are tried.
            tried = np.count_nonzero(answers[anchors, column] != OPEN)
            chances[anchors, column] = NEAREST_CHANCE / (1 + tried / HALVING_RANK)
    return chances


def _nearest(points: Floats, anchors: Ints) -> Ints:
    """Anchors × their neighbours, the nearest first."""
    count = min(NEIGHBOURS, len(points) - 1)
    distances = -points[anchors] @ points.T
    distances[np.arange(len(anchors)), anchors] = np.inf
    near = np.argpartition(distances, count, axis=1)[:, :count]
    return np.take_along_axis(near, np.take_along_axis(distances, near, 1).argsort(axis=1), 1)


def _along(answers: Ints) -> Floats:
    """The chance of yes at each neighbour, given the answers of those up to twice as far down."""
    ranks = np.arange(answers.shape[1])
    reach = np.minimum(2 * ranks + 5, len(ranks) - 1)
    yeses, answered = (
        np.cumsum(own, axis=1)[:, reach] for own in (answers == YES, answers != OPEN)
    )
    share = (PRIOR_ANSWERS * NEAREST_CHANCE + yeses) / (PRIOR_ANSWERS + answered)
    return share / (1 + ranks / HALVING_RANK)
