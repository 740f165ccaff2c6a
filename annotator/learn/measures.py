"""What the pretrained networks say of some rows: all that a fitted model is given of new ones.

A saved model asks for these by name, so the names and shapes are part of its format.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from annotator.common.arrays import Array, Bools, Floats, Ints
from annotator.learn.graphs.tracing import looked_up

Measures: TypeAlias = Callable[[str], Array]
"""Gives a measure by its name. Each has one row for each item or image."""

VECTORS = "vectors"
"""The encoder's vector."""
CATEGORIES = "categories"
"""The given category, or NONE. For a saved model, it is a place among that model's columns."""
BOXES = "boxes"
"""x, y, width and height, or NaN."""
WHOLE_PICTURES = "whole pictures"
"""For a box the vector of its whole picture, or else zeros."""
ASPECT_MEASURES = "aspects"
"""`Details.packed`, or zeros."""
POSTERIORS = "posteriors"
"""The chances of ImageNet's classes."""
REGIONS = "regions"
"""Images × regions × the encoder's vector."""
AREAS = "areas"
"""Images × regions. An image with fewer regions than the others has zeros."""
OF_CLASSIC = "classic "
"""Before VECTORS, REGIONS or AREAS: from the classic features, whatever the encoder is."""
OF_TUNED = "tuned "
"""Before a tuned encoder's name: its chances."""
OF_DETAIL = "detail "
"""Before a detail's folded name: its `padded_marks`."""


class MissingMeasure(Exception):
    """Analysis has not made a measure that a model asks for."""


class Judgement(NamedTuple):
    """What a saved model makes of some rows."""

    chances: Floats
    """Rows × the model's columns."""
    unfamiliar: Bools


class SavedModel(Protocol):
    """The model of the fields, or of the tags, in a model file. Its `judge` can be traced."""

    references: Floats
    """The vectors of some rows that it was taught on."""

    def judge(self, measures: Measures) -> Judgement: ...


def with_categories(measures: Measures, numbers: Ints) -> Measures:
    """The same measures, with category c as `numbers[c]`. NONE stays NONE."""
    table = np.append(numbers, -1)
    return lambda name: looked_up(table, measures(name)) if name == CATEGORIES else measures(name)


def region_measures(vectors: Floats, owners: Ints, areas: Floats) -> dict[str, Floats]:
    """REGIONS and AREAS, from a row for each region. `owners` are their images, rising from 0."""
    turns = np.arange(len(owners)) - np.searchsorted(owners, owners)
    shape = owners[-1] + 1, turns.max() + 1
    found = {REGIONS: np.zeros((*shape, vectors.shape[1]), np.float32), AREAS: np.zeros(shape)}
    found[REGIONS][owners, turns] = vectors
    found[AREAS][owners, turns] = areas
    return found
