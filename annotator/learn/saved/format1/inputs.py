"""From measures to the columns that the parts take, and the steps that the parts share."""

from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np

from annotator.common.arrays import Floats
from annotator.learn.graphs.tracing import column_of
from annotator.learn.kernels import squared_distances
from annotator.learn.measures import ASPECT_MEASURES, WHOLE_PICTURES, Measures

Part1: TypeAlias = Any
"""A node of the tree, with its `kind` and its fields as attributes."""
SIDE = 32
# For each colour histogram: the height of its window, and its spreads down and across.
WINDOWS = (0.5, 0.3, 0.3), (0.5, 0.13, 0.18), (0.2, 0.13, 0.25), (0.8, 0.13, 0.25)
MEAN_COUNT = 9


def reduced(reducer: Part1, vectors: Floats) -> Floats:
    vectors = vectors.astype(np.float32)
    for step in reducer.steps:
        vectors = _step(step, vectors).astype(np.float32)
    return vectors


def _step(step: Part1, vectors: Floats) -> Floats:
    match step.kind:
        case "PrincipalAxes":
            return (vectors - step.mean) @ step.axes
        case "CommonScale":
            return vectors if step.deviations is None else vectors / step.deviations
        case "GaussianNormalisation":
            return (((vectors - step.mean) / step.three_deviations + 1) / 2).clip(0, 1)
        case "UsualRanges":
            wild = (vectors < step.lowest - step.reach) | (vectors > step.highest + step.reach)
            return np.where(wild, vectors.clip(step.lowest, step.highest), vectors)
    weighted = zip(step.weights, families(step, vectors), strict=True)
    return np.concatenate([weight * own for weight, own in weighted], axis=-1)


def families(step: Part1, vectors: Floats) -> list[Floats]:
    """The components of each family of the classic features."""
    parts = zip(pairwise(accumulate(step.sizes, initial=0)), step.axes, step.divisors, strict=True)
    return [_step(axes, vectors[..., start:end]) / divisor for (start, end), axes, divisor in parts]


def aspect_blocks(axes: Part1, features: Floats, measures: Measures) -> list[Floats]:
    """The summary, the surroundings, four histograms, nine means and the extremes."""
    around = features[:, :0]
    if axes.surroundings:
        wholes = measures(WHOLE_PICTURES).astype(np.float32)
        around = _step(axes.surroundings, wholes) * wholes.any(axis=1, keepdims=True)
    packed = measures(ASPECT_MEASURES).astype(np.float32)
    pixels = SIDE**2
    pools = packed[:, 4 * pixels :]
    width = pools.shape[1] // (MEAN_COUNT + 2)
    swatches = packed[:, : 3 * pixels].reshape(-1, pixels, 3)
    found = _histograms(axes.palette, swatches, packed[:, 3 * pixels : 4 * pixels])
    found += [pools[:, place * width : (place + 1) * width] for place in range(MEAN_COUNT)]
    found.append(pools[:, MEAN_COUNT * width :])
    is_measured = packed.any(axis=1, keepdims=True)
    return [features, around, *(own * is_measured for own in map(_step, axes.from_details, found))]


def _histograms(palette: Part1, swatches: Floats, foreground: Floats) -> list[Floats]:
    grid = np.array([2, 1, 1], np.float32)
    start = np.array([0, -128, -128], np.float32)
    lab = np.rint((swatches - start) / grid) * grid + start
    hue = lab[..., 1:]
    chroma = np.sqrt((hue * hue).sum(axis=2, keepdims=True)) + 1e-6
    named = np.concatenate([0.2 * lab[..., :1], hue * 6 * np.log(1 + chroma / 6) / chroma], axis=2)
    nearest = (-squared_distances(named, palette.colours)).argmax(axis=2, keepdims=True)
    members = (nearest == np.arange(len(palette.colours))).astype(np.float32)
    steps = (np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE
    found = []
    for place, (height, down, across) in enumerate(WINDOWS):
        window = np.exp(
            -(((steps[:, None] - height) / down) ** 2 + ((steps - 0.5) / across) ** 2) / 2
        )
        weights = ((foreground if place else foreground * foreground) + 1e-4) * window.ravel()
        shares = weights / weights.sum(axis=1, keepdims=True)
        found.append(np.sqrt((shares[:, None] @ members)[:, 0] @ palette.blur))
    return found


def kind_memberships(finder: Part1, features: Floats, categories: Any = None) -> Floats:
    """Rows × kinds, 1 for the row's own. A row of a kind that the fit did not have has none."""
    distances = squared_distances(features[:, :48], finder.centres)
    members = -1 - (-distances).argmax(axis=1, keepdims=True) == finder.codes
    if categories is None:
        return members.astype(np.float32)
    given = (categories[:, None] == finder.codes) & (finder.codes >= 0)
    return np.where(given.any(axis=1, keepdims=True), given.astype(np.float32), members)


def name_likeness(hints: Part1, vectors: Floats) -> Floats:
    return (vectors[:, : hints.texts.shape[1]] @ hints.texts.T - hints.mean) / hints.deviation


def only_yes_chances(model: Part1, features: Floats, *more: Floats) -> Floats:
    design = with_ones(np.hstack([3 * features[:, :128], *more]))
    raw = np.exp(design @ model.weights[:, None] - model.log_mean) * model.rate
    return raw / np.sqrt(1 + raw * raw)


def with_ones(rows: Floats) -> Floats:
    return np.hstack([rows, column_of(1, rows)])


def with_columns(rows: Floats, columns: dict[Any, Floats]) -> Floats:
    """The rows with some columns replaced. Each key is a tuple of their places."""
    places = [place for own in columns for place in own]
    order = np.arange(rows.shape[1])
    order[places] = rows.shape[1] + np.arange(len(places))
    return np.hstack([rows, *columns.values()])[:, order]


def clipped(chances: Floats) -> Floats:
    return chances.clip(1e-30, 0.999999)


def logit(chances: Floats) -> Floats:
    return np.log(clipped(chances)) - np.log(1 - clipped(chances))
