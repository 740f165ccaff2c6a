"""Learns from a few boxes how much each patch of a picture looks like their kind.

A grid is rows × columns × d, with a unit vector for each patch. Boxes are in shares of it.
"""

from dataclasses import dataclass

import numpy as np

from annotator.common.arrays import Floats

ROUNDS = 3
SHRINKAGE = 1.5
"""Added to the background's variances, in units of their mean."""
# A box's corners are mostly background, so patches count less away from its middle.
MIDDLE_WIDTH = 0.35
SURROUNDINGS_SHARE = 0.2
MOST_SURROUNDINGS = 3000
# From this heat, a background patch is probably of the kind too.
MOST_BACKGROUND_HEAT = 0.5


def coverage(boxes: Floats, rows: int, columns: int) -> Floats:
    """boxes × patches: how much of each patch a box covers."""

    def along(count: int, starts: Floats, lengths: Floats) -> Floats:
        edges = np.arange(count)
        ends = np.minimum(edges + 1, count * (starts + lengths)[:, None])
        return (ends - np.maximum(edges, count * starts[:, None])).clip(0, 1)

    down = along(rows, boxes[:, 1], boxes[:, 3])
    across = along(columns, boxes[:, 0], boxes[:, 2])
    return (down[:, :, None] * across[:, None]).reshape(len(boxes), -1).astype(np.float32)


def _centre_weights(box: Floats, rows: int, columns: int) -> Floats:
    def along(count: int, start: float, length: float) -> Floats:
        offsets = (np.arange(count) + 0.5) / count - start - length / 2
        return np.exp(-0.5 * (offsets / (MIDDLE_WIDTH * length + 0.3 / count)) ** 2)

    return np.outer(along(rows, box[1], box[3]), along(columns, box[0], box[2])).ravel()


@dataclass(frozen=True)
class HeatModel:
    """A linear discriminant, scaled to give the background 0 and the examples 1 on average."""

    weights: Floats
    bias: float

    def heat(self, patches: Floats) -> Floats:
        return patches @ self.weights + self.bias


def fit_heat(examples: list[tuple[Floats, Floats]], background: Floats) -> HeatModel:
    """`examples` are grids, each with its boxes. `background` has patches of any pictures."""
    inside, priors, surroundings = _split(examples)
    patches = np.concatenate(inside)
    prior = np.concatenate(priors)
    owners = np.repeat(np.arange(len(priors)), list(map(len, priors)))
    others = np.concatenate([background, surroundings])
    shares = np.full(len(others), SURROUNDINGS_SHARE / max(len(surroundings), 1))
    shares[: len(background)] = (1 - SURROUNDINGS_SHARE) / len(background)
    membership = np.ones(len(patches))
    is_background = np.ones(len(others), bool)
    for _ in range(ROUNDS):
        weights = prior * membership
        weights /= np.bincount(owners, weights)[owners] * len(priors)
        model = _discriminant(weights @ patches, others, shares * is_background)
        membership = model.heat(patches).clip(0.02, 1)
        is_background = model.heat(others) < MOST_BACKGROUND_HEAT
    return model


def _split(examples: list[tuple[Floats, Floats]]) -> tuple[list[Floats], list[Floats], Floats]:
    """For each box its patches and their weights; and a sample of the patches in no box."""
    inside = []
    priors = []
    outside = []
    for grid, boxes in examples:
        rows, columns, width = grid.shape
        patches = grid.reshape(-1, width)
        covers = coverage(boxes, rows, columns)
        for box, cover in zip(boxes, covers, strict=True):
            own = cover >= min(0.5, cover.max())
            inside.append(patches[own])
            priors.append((cover * _centre_weights(box, rows, columns))[own])
        outside.append(patches[~covers.any(axis=0)])
    surroundings = np.concatenate(outside)
    sample = np.random.default_rng(0).permutation(len(surroundings))[:MOST_SURROUNDINGS]
    return inside, priors, surroundings[sample]


def _discriminant(target: Floats, others: Floats, shares: Floats) -> HeatModel:
    shares = (shares / shares.sum()).astype(np.float32)
    mean = shares @ others
    centred = others - mean
    covariance = (centred * shares[:, None]).T @ centred
    ridge = SHRINKAGE * np.trace(covariance) / len(mean) + 1e-9
    weights = np.linalg.solve(covariance + ridge * np.eye(len(mean)), target - mean)
    weights /= (target - mean) @ weights + 1e-9
    return HeatModel(weights.astype(np.float32), -float(mean @ weights))
