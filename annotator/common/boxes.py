"""How far boxes overlap. A box is a row of x, y, width and height."""

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints


def shared_area(first: Floats, second: Floats) -> Floats:
    """The arrays broadcast against each other."""
    starts = np.maximum(first[..., :2], second[..., :2])
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    return (ends - starts).clip(0).prod(axis=-1)


def overlap(first: Floats, second: Floats) -> Floats:
    """Intersection over union. The arrays broadcast against each other."""
    shared = shared_area(first, second)
    return shared / (first[..., 2:].prod(axis=-1) + second[..., 2:].prod(axis=-1) - shared + 1e-12)


def pairs_by_owner(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """All pairs of a place in each array that hold the same number."""
    order = np.argsort(second, kind="stable")
    starts = np.searchsorted(second[order], first)
    counts = np.searchsorted(second[order], first, "right") - starts
    places = np.repeat(np.arange(len(first)), counts)
    turns = np.arange(len(places)) - np.repeat(np.cumsum(counts) - counts, counts)
    return places, order[starts[places] + turns]


def without_repeats(boxes: Floats, scores: Floats, most_overlap: float) -> Ints:
    """The places of the boxes that overlap no better one, the best first."""
    order = np.argsort(-scores, kind="stable")
    clashes = overlap(boxes[order, None], boxes[order]) > most_overlap
    kept: list[int] = []
    for place in range(len(order)):
        if not clashes[place, kept].any():
            kept.append(place)
    return order[kept]


def nested(first: Floats, second: Floats) -> Bools:
    """Whether one box lies nearly all in the other, and fills a fair part of it."""
    smaller = np.minimum(first[..., 2:].prod(axis=-1), second[..., 2:].prod(axis=-1))
    return (shared_area(first, second) > 0.85 * smaller) & (overlap(first, second) > 0.2)
