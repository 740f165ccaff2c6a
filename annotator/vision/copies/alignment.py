"""Lays two thumbnails over each other by Lucas and Kanade's method, and sees what still differs."""

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.vision.copies.windows import steps, views

MIDDLE = np.array([0.08, 0.92, 0.08, 0.92], np.float32)
# How far an edge of each window may move, which allows a crop of a fifth from any side.
FARTHEST = 0.1
# For each round, the views' side, and the share of their contrast that may still differ.
ROUNDS = ((10, 0.55), (14, 0.22), (14, 0.14), (20, 0.09), (20, 0.06))
FINE_SIDE = 24
# What may differ in the end: brightness as a share of the step from one pixel to the next, and
# colour and mean brightness from 0 to 1.
MOST_MISFIT = 0.085
MOST_COLOUR = 0.012
MOST_BRIGHTNESS = 0.03


def are_copies(first: Ints, second: Ints) -> Bools:
    """For pairs of thumbnails, whether they show the same picture."""
    moves = np.zeros((len(first), 4), np.float32)
    left = np.arange(len(first))
    for side, most in ROUNDS:
        step, misfit = _step(
            views(first[left, :1], MIDDLE + moves[left], side)[:, 0],
            views(second[left, :1], MIDDLE - moves[left], side)[:, 0],
        )
        moves[left] = (moves[left] + step).clip(-FARTHEST, FARTHEST)
        left = left[misfit <= most]
    found = np.zeros(len(first), bool)
    found[left] = _match(
        views(first[left], MIDDLE + moves[left], FINE_SIDE),
        views(second[left], MIDDLE - moves[left], FINE_SIDE),
    )
    return found


def _match(first: Floats, second: Floats) -> Bools:
    difference = first - second
    brightness = (first[:, 0] + second[:, 0]) / 2
    steepness = sum(np.square(np.diff(brightness, axis=axis)).mean(axis=(1, 2)) for axis in (1, 2))
    return (
        (difference[:, 0].std(axis=(1, 2)) <= MOST_MISFIT * (np.sqrt(steepness) + 0.01))
        & (np.abs(difference[:, 0].mean(axis=(1, 2))) <= MOST_BRIGHTNESS)
        & (np.square(difference[:, 1:]).mean(axis=(1, 2, 3)) <= MOST_COLOUR**2)
    )


def _step(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """How to move the windows' edges, and the share of the contrast that should then differ."""
    count, side, _ = first.shape
    down, across = np.gradient((first + second) * (side / (MIDDLE[1] - MIDDLE[0])), axis=(1, 2))
    far = steps(side)
    slopes = [down * (1 - far[:, None]), down * far[:, None], across * (1 - far), across * far]
    design = np.stack(slopes, axis=1).reshape(count, 4, side * side)
    difference = (second - first).reshape(count, side * side, 1)
    gram = design @ design.swapaxes(1, 2) + np.eye(4, dtype=np.float32) * 1e-2
    step = np.linalg.solve(gram, design @ difference)
    left = (difference - design.swapaxes(1, 2) @ step)[..., 0]
    return step[..., 0], left.std(axis=1) / ((first + second).std(axis=(1, 2)) / 2 + 0.01)
