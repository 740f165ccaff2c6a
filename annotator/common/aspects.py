"""The ways of looking at a crop. An aspect is one trait, such as colour, at one place.

Analysis measures them as an item's *details*, each field learns which of them serve it, and "Why?"
shows the result.
"""

from enum import Enum
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats

SWATCH_SIDE = 32


class Place(Enum):
    """A soft part of a crop: its words, its height from the top, and its spreads."""

    OBJECT = "all over the object", 0.5, 0.3, 0.3
    MIDDLE = "in the middle", 0.5, 0.13, 0.18
    UPPER = "near the top", 0.2, 0.13, 0.25
    LOWER = "near the bottom", 0.8, 0.13, 0.25

    @property
    def words(self) -> str:
        return str(self.value[0])

    def window(self, side: int) -> Floats:
        """How much each cell of a square grid belongs to the place, from 0 to 1."""
        _, height, down, across = self.value
        steps = (np.arange(side, dtype=np.float32) + 0.5) / side
        return np.exp(
            -(((steps[:, None] - height) / down) ** 2 + ((steps - 0.5) / across) ** 2) / 2
        )

    def shares(self, foreground: Floats) -> Floats:
        """For square maps of the foreground, each cell's share in the place; flat, summing to 1."""
        inside = foreground * foreground if self is Place.OBJECT else foreground
        weights = (inside + 1e-4) * self.window(foreground.shape[-1])
        cells = foreground.shape[-1] ** 2
        flat = weights.reshape(*[-1] * (len(foreground.shape) - 2), cells)
        return flat / flat.sum(axis=-1, keepdims=True)


class Aspect(NamedTuple):
    """One trait at one place."""

    trait: str
    place: Place | None
    """None for the whole picture that a box lies in."""
    depth: float = 1.0
    """Which of the encoder's layers shows it, as a share of their number."""


SUMMARY = Aspect("shape", Place.OBJECT)
"""The encoder's own vector for the item."""
SURROUNDINGS = Aspect("the picture around the box", None)
COLOURS = tuple(Aspect("colour", place) for place in Place)
MEANS = (
    *(Aspect("shape", place) for place in Place),
    Aspect("parts", Place.OBJECT, 3 / 4),
    Aspect("parts", Place.MIDDLE, 3 / 4),
    Aspect("texture", Place.MIDDLE, 1 / 2),
    Aspect("texture", Place.MIDDLE, 1 / 4),
    Aspect("texture", Place.OBJECT, 1 / 12),
)
"""Each is the mean of one layer's patches at its place."""
EXTREMES = Aspect("small marks", Place.OBJECT, 1 / 4)
"""The highest and lowest of one layer's patches, which show what a mean would drown."""
ASPECTS = (SUMMARY, SURROUNDINGS, *COLOURS, *MEANS, EXTREMES)


class Details(NamedTuple):
    """What analysis keeps of some items for their aspects. The cache has it as flat rows."""

    swatches: Floats
    """n × pixels × 3: the crop at SWATCH_SIDE, in Lab."""
    foregrounds: Floats
    """n × SWATCH_SIDE × SWATCH_SIDE, from 0 to 1."""
    pools: Floats
    """n × pools × d: the `MEANS`, and then the two `EXTREMES`."""

    def packed(self) -> Floats:
        return np.hstack([part.reshape(len(part), -1) for part in self])

    @classmethod
    def unpacked(cls, rows: Floats) -> "Details":
        pixels = SWATCH_SIDE**2
        rows = rows.astype(np.float32)
        pools = len(MEANS) + 2
        return cls(
            rows[:, : 3 * pixels].reshape(-1, pixels, 3),
            rows[:, 3 * pixels : 4 * pixels].reshape(-1, SWATCH_SIDE, SWATCH_SIDE),
            rows[:, 4 * pixels :].reshape(-1, pools, (rows.shape[1] - 4 * pixels) // pools),
        )


class Focus(NamedTuple):
    """What a field's model looks at most."""

    trait: str
    place: Place | None

    @classmethod
    def of(cls, weights: Floats) -> "Focus":
        """From a weight for each of the `ASPECTS`: the weightiest trait, at its best place."""
        traits = np.array([aspect.trait for aspect in ASPECTS])
        trait = max(dict.fromkeys(traits.tolist()), key=lambda name: weights[traits == name].sum())
        return cls(trait, ASPECTS[int(np.argmax(weights * (traits == trait)))].place)

    @property
    def words(self) -> str:
        return f"{self.trait}, {self.place.words}" if self.place else self.trait
