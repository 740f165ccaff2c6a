"""From measures to the columns that the heads take, and whether they are familiar."""

import numpy as np
import torch
from torch import Tensor

from annotator.common.aspects import COLOURS, MEANS
from annotator.common.wild_values import UsualRanges
from annotator.labels.tables import NONE
from annotator.learn.aspects import palette as colours
from annotator.learn.aspects.axes import AspectAxes
from annotator.learn.kinds import DIMENSIONS, KindFinder
from annotator.learn.name_priors import NameHints
from annotator.learn.only_yes import OnlyYesModel
from annotator.learn.projections import CommonScale, PrincipalAxes, Reducer, ReductionStep
from annotator.learn.saved.familiarity import Familiarity
from annotator.model.graph.networks import DetailTensors, Measured, place_shares
from annotator.model.graph.tensors import (
    constant,
    joined,
    places,
    squared_distances,
    times,
    with_ones,
)


def reduced(reducer: Reducer, vectors: Tensor) -> Tensor:
    for step in reducer.steps:
        vectors = _step(step, vectors)
    return vectors


def _step(step: ReductionStep, vectors: Tensor) -> Tensor:
    match step:
        case PrincipalAxes():
            return times(vectors - constant(step.mean), step.axes)
        case CommonScale():
            return vectors if step.deviations is None else vectors / constant(step.deviations)
        case UsualRanges():
            low = vectors < constant(step.lowest - step.reach)
            high = vectors > constant(step.highest + step.reach)
            tamed = torch.where(high, constant(step.highest), vectors)
            return torch.where(low, constant(step.lowest), tamed)
    raise TypeError(f"no graph for {type(step).__name__}")


def aspect_columns(axes: AspectAxes, features: Tensor, measured: Measured) -> list[Tensor]:
    """A block of columns for each of the `ASPECTS`."""
    details = measured.details
    assert details
    around = features[:, :0]
    if axes.surroundings and measured.surroundings is not None and measured.boxes is not None:
        has_box = ~measured.boxes[:, :1].isnan()
        around = _step(axes.surroundings, measured.surroundings) * has_box.float()
    elif axes.surroundings:
        around = features.new_zeros(features.shape[0], axes.surroundings.axes.shape[1])
    measures = [
        *_histograms(axes.palette, details),
        *details.pools[:, : len(MEANS)].unbind(1),
        details.pools[:, len(MEANS) :].flatten(1),
    ]
    return [features, around, *map(_step, axes.from_details, measures)]


def _histograms(palette: colours.Palette, details: DetailTensors) -> list[Tensor]:
    step = constant(colours.GRID_STEP)
    lightness, *hue = ((details.swatches / step).round() * step).split(1, dim=2)
    chroma = (hue[0].square() + hue[1].square()).sqrt() + 1e-6
    squeeze = colours.PALE * (chroma / colours.PALE).log1p() / chroma
    named = torch.cat([colours.LIGHTNESS * lightness, *(own * squeeze for own in hue)], dim=2)
    nearest = squared_distances(named, palette.colours).argmin(dim=2, keepdim=True)
    members = (nearest == places(np.arange(len(palette.colours)))).float()
    return [
        (
            (place_shares(aspect.place, details.foregrounds) @ members)[:, 0]
            @ constant(palette.blur)
        ).sqrt()
        for aspect in COLOURS
        if aspect.place
    ]


def kind_memberships(finder: KindFinder, features: Tensor) -> Tensor:
    """Rows × kinds, 1 for the row's own. A row of a kind that the fit did not have has none."""
    nearest = squared_distances(features[:, :DIMENSIONS], finder.centres).argmin(
        dim=1, keepdim=True
    )
    return (NONE - nearest == places(finder.codes)).float()


def name_hints(hints: NameHints, vectors: Tensor) -> Tensor:
    cosines = times(vectors[:, : hints.texts.shape[1]], hints.texts.T)
    return (cosines - constant(hints.mean)) / constant(hints.deviation)


def only_yes_chances(model: OnlyYesModel, features: Tensor, *more: Tensor) -> Tensor:
    design = with_ones(joined(3 * features[:, :128], *more))
    raw = (times(design, model.weights[:, None])[:, 0] - float(model.log_mean)).exp() * model.rate
    return raw / (1 + raw.square()).sqrt()


def unfamiliar(familiarity: Familiarity, vectors: Tensor) -> Tensor:
    if np.isinf(familiarity.reach):
        return torch.zeros_like(vectors[:, 0], dtype=torch.bool)
    centres = familiarity.preparation.apply(familiarity.references.astype(np.float32))
    middle = centres.mean(axis=0)
    # Brought to unit size, for half precision.
    size = float(np.abs(centres - middle).max()) or 1.0
    points = (reduced(familiarity.preparation, vectors) - constant(middle)) / size
    nearest = squared_distances(points, (centres - middle) / size).amin(dim=1)
    return nearest > familiarity.reach / size**2
