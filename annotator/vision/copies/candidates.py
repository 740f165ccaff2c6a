"""Pairs each thumbnail with its nearest few, in the directions that cropping moves least."""

import cv2
import numpy as np
from scipy.linalg import eigh

from annotator.common.arrays import Floats, Ints, batches
from annotator.common.tasks import checkpoint
from annotator.vision.copies.windows import views

VIEW_SIDE = 12
DIMENSIONS = 24
NEIGHBOURS = 5
# Crops to learn from: their number, and the most that each takes from a side.
TRIAL_CROPS = 3000
TRIAL_MARGIN = 0.11
NOISE = 0.01
# With more thumbnails than this, the search is approximate.
MOST_EXACT = 10_000
WHOLE = np.array([[0.0, 1, 0, 1]])


def candidate_pairs(thumbnails: Ints) -> Ints:
    """Rows of two places, the lower first."""
    points = _points(thumbnails)
    count = min(NEIGHBOURS + 1, len(points))
    # FLANN's linear index, or its randomised k-d trees.
    kind = {"algorithm": 0} if len(points) <= MOST_EXACT else {"algorithm": 1, "trees": 4}
    cv2.setRNGSeed(0)
    index = cv2.flann.Index(points, kind)
    pairs = []
    for rows in batches(len(points), 1, 5000):
        checkpoint()
        nearest, _ = index.knnSearch(points[rows], count, params={"checks": 128})
        first, rank = np.nonzero(nearest >= 0)
        pairs.append(np.stack([first + rows.start, nearest[first, rank]], axis=1))
    found = np.unique(np.sort(np.concatenate(pairs), axis=1), axis=0)
    return found[found[:, 0] != found[:, 1]]


def _flat(thumbnails: Ints, windows: Floats) -> Floats:
    return views(thumbnails, windows, VIEW_SIDE).reshape(len(thumbnails), -1)


def _points(thumbnails: Ints) -> Floats:
    """Fisher's discriminants, with each picture and its crops as one class."""
    random = np.random.default_rng(0)
    sample = thumbnails[random.integers(len(thumbnails), size=TRIAL_CROPS)]
    windows = WHOLE + TRIAL_MARGIN * random.random((TRIAL_CROPS, 4)) * [1, -1, 1, -1]
    wholes = _flat(sample, WHOLE)
    moves = _flat(sample, windows) - wholes
    within = moves.T @ moves / len(moves) + NOISE**2 * np.eye(moves.shape[1])
    axes = eigh(np.cov(wholes.T), within)[1][:, -DIMENSIONS:].astype(np.float32)
    parts = batches(len(thumbnails), 1, 2000)
    return np.concatenate([_flat(thumbnails[rows], WHOLE) @ axes for rows in parts])
