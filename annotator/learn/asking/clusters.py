"""Clusters of similar items, which a person labels with one key while a choice has few answers."""

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import Likeness
from annotator.labels.records import OPEN
from annotator.labels.views.choice_cells import ChoiceCells

CLUSTER = 24
CLUSTERS = 2
"""The most items in a cluster, and how many such clusters fill a page."""
MOST_CLUSTERS = 4
# Clusters are offered while this share of the answers equals that of the nearest answered item.
PURE = 0.75
MOST_COMPARED = 500


def similar_blocks(choice: ChoiceCells, candidates: Ints, likeness: Likeness) -> list[Ints]:
    """Clusters of candidates far from the answered items; none once the guesses are better."""
    points = likeness.vectors.astype(np.float32)
    answered = np.flatnonzero(choice.answers != OPEN)
    candidates = candidates[points[candidates].any(axis=1)]
    if not len(candidates) or not _worth_clustering(choice, answered, points):
        return []
    groups = np.unique(likeness.clusters[candidates], return_inverse=True)[1]
    sizes = np.bincount(groups)
    centres = np.zeros((len(sizes), points.shape[1]), np.float32)
    np.add.at(centres, groups, points[candidates] / sizes[groups, None])
    visited = answered[:: len(answered) // MOST_COMPARED + 1]
    count = int(np.clip(len(points) // (2 * choice.possible.shape[1]), 2, CLUSTER))
    blocks: list[Ints] = []
    while len(blocks) < min(CLUSTERS * CLUSTER // count, MOST_CLUSTERS) and len(candidates):
        distances = _distances(centres, points[candidates])
        last = min(count, len(candidates)) - 1
        radius = np.partition(distances, last, axis=1)[:, last]
        novelty = _distances(centres, points[visited]).min(axis=1) if len(visited) else 1
        # A tight cluster is likely to be of one option, and a distant one of a new option.
        best = np.argmax(novelty / (radius + np.median(radius) + 1e-9))
        block = candidates[np.argsort(distances[best], kind="stable")[:count]]
        blocks.append(block)
        visited = np.append(visited, block)
        candidates = np.setdiff1d(candidates, block)
    return blocks


def _worth_clustering(choice: ChoiceCells, answered: Ints, points: Floats) -> bool:
    """Whether options are still to be found, and nearest neighbours mostly share their answer."""
    options = choice.possible.shape[1]
    answers = choice.answers[answered]
    if len(np.unique(answers)) == options or len(answered) >= CLUSTER * options:
        return False
    if len(answered) < CLUSTER:
        return True
    step = len(answered) // MOST_COMPARED + 1
    distances = _distances(points[answered[::step]], points[answered[::step]])
    np.fill_diagonal(distances, np.inf)
    return bool(np.mean(answers[::step] == answers[::step][distances.argmin(axis=1)]) >= PURE)


def _distances(some: Floats, others: Floats) -> Floats:
    squares = np.square(some).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return np.maximum(squares - 2 * some @ others.T, 0)
