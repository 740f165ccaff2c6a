"""Measures a crop's details from its pixels and from a transformer's layers."""

from collections.abc import Sequence
from math import isqrt

import cv2
import numpy as np
from PIL import Image

from annotator.common.arrays import Floats
from annotator.common.aspects import EXTREMES, MEANS, SWATCH_SIDE, Details

DEPTHS = sorted({aspect.depth for aspect in (*MEANS, EXTREMES)})
"""The layers that are needed, each as a share of their number."""


def measure_details(
    image: Image.Image, mask: Image.Image | None, layers: Sequence[Floats]
) -> Floats:
    """One crop's packed `Details`. `layers` has patches × d for each of the `DEPTHS`."""
    patches = dict(zip(DEPTHS, map(_standardised, layers), strict=True))
    side = isqrt(len(layers[-1]))
    extreme = patches[EXTREMES.depth]
    if mask is None:
        coarse = _unlike_border(patches[DEPTHS[-1]], side)
        fine = cv2.resize(coarse, (SWATCH_SIDE, SWATCH_SIDE))
    else:
        coarse = _covered(mask, side)
        fine = _covered(mask, SWATCH_SIDE)
        extreme = extreme[coarse.ravel() >= coarse.max() / 2]
    means = [mean.place.shares(coarse) @ patches[mean.depth] for mean in MEANS if mean.place]
    pools = np.stack([*means, extreme.max(axis=0), extreme.min(axis=0)])
    # Single pixels, since averaging red and white stripes would make pink.
    pixels = image.resize((SWATCH_SIDE, SWATCH_SIDE), Image.Resampling.NEAREST)
    swatch = cv2.cvtColor(np.asarray(pixels, np.float32) / 255, cv2.COLOR_RGB2Lab)
    return Details(swatch[None], fine[None], pools[None]).packed()


def _standardised(patches: Floats) -> Floats:
    """Each patch centred and of unit length, as a few are far larger than the rest."""
    centred = patches - patches.mean(axis=1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6)


def _unlike_border(patches: Floats, side: int) -> Floats:
    """A guess at the foreground, from 0 to 1: how unlike the crop's border each patch is."""
    border = np.ones((side, side), bool)
    border[1:-1, 1:-1] = False
    unlike = -(patches @ patches[border.ravel()].mean(axis=0))
    return ((unlike - unlike.min()) / (np.ptp(unlike) + 1e-6)).reshape(side, side)


def _covered(mask: Image.Image, side: int) -> Floats:
    small = mask.convert("L").resize((side, side), Image.Resampling.BOX)
    return np.asarray(small, np.float32) / 255
