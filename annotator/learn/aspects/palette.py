"""Histograms of colour, over a palette that is learnt from the project's own pictures."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from annotator.common.arrays import Floats, Ints
from annotator.common.aspects import Details, Place
from annotator.learn.graphs.tracing import Traced
from annotator.learn.kernels import squared_distances

SIZE = 128
PIXELS_TO_LEARN = 20_000
# Shade and folds change lightness, so it counts for less than hue.
LIGHTNESS = 0.2
# Beyond this chroma, differences count less: grey to navy is a longer way than red to redder.
PALE = 6.0
# Pixels are rounded to a grid in Lab, so that each colour is looked up only once.
GRID_STEP = np.array([2, 1, 1], np.float32)
GRID_START = np.array([0, -128, -128], np.float32)
GRID_SHAPE = 51, 256, 256


@dataclass(frozen=True)
class Palette:
    """Some colours, and how a pixel of each is shared among its neighbours."""

    colours: Floats
    blur: Floats

    @classmethod
    def fit(cls, details: Details) -> Self:
        random = np.random.default_rng(0)
        pixels = _as_named(details.swatches).reshape(-1, 3)
        shares = Place.OBJECT.shares(details.foregrounds).ravel().astype(float)
        sample = pixels[random.choice(len(pixels), PIXELS_TO_LEARN, p=shares / shares.sum())]
        colours = np.unique(sample, axis=0)
        if len(colours) > SIZE:
            # A colour that no pixel is nearest to just stays where it began.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                colours = kmeans2(sample, random.permutation(colours)[:SIZE], minit="matrix")[0]
        distances = squared_distances(colours, colours)
        nearest = np.sort(distances, axis=1)[:, min(1, len(colours) - 1)]
        blur = np.exp(-distances / (2 * np.median(nearest) + 1e-3))
        return cls(colours, blur / blur.sum(axis=1, keepdims=True))

    def histograms(self, details: Details, places: list[Place]) -> list[Floats]:
        """For each place, items × colours: the roots of the colours' shares."""
        steps = np.rint((details.swatches - GRID_START) / GRID_STEP)
        shares = [place.shares(details.foregrounds) for place in places]
        if isinstance(steps, Traced):
            named = _as_named(steps * GRID_STEP + GRID_START)
            nearest = (-squared_distances(named, self.colours)).argmax(axis=2, keepdims=True)
            members = (nearest == np.arange(len(self.colours))).astype(np.float32)
            sums = [(own[:, None] @ members)[:, 0] for own in shares]
        else:
            # The same, ten times as fast.
            count = len(steps)
            bins = self._nearest(steps) + len(self.colours) * np.arange(count)[:, None]
            sums = [
                np.bincount(bins.ravel(), own.ravel(), count * len(self.colours)).reshape(count, -1)
                for own in shares
            ]
        return [np.sqrt(own @ self.blur).astype(np.float32) for own in sums]

    def _nearest(self, steps: Floats) -> Ints:
        """Each pixel's place in the palette, from its place in the grid."""
        cells = np.ravel_multi_index(tuple(steps.astype(np.intp).T), GRID_SHAPE, mode="clip").T
        places = np.zeros(np.prod(GRID_SHAPE), np.uint8)
        places[cells] = 1
        used = np.flatnonzero(places)
        colours = np.transpose(np.unravel_index(used, GRID_SHAPE)) * GRID_STEP + GRID_START
        places[used] = vq(_as_named(colours).astype(np.float32), self.colours)[0]
        return places[cells]


def _as_named(lab: Floats) -> Floats:
    """Lab colours, moved so that distances follow how people name them."""
    hue = lab[..., 1:]
    chroma = np.sqrt((hue * hue).sum(axis=-1, keepdims=True)) + 1e-6
    squeezed = hue * (PALE * np.log(1 + chroma / PALE) / chroma)
    return np.concatenate([LIGHTNESS * lab[..., :1], squeezed], axis=-1)
