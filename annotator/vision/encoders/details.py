"""Measures crops' details from their pixels and a transformer's layers."""

from math import isqrt
from typing import Any

import cv2
import numpy as np
from PIL import Image

from annotator.common.arrays import Floats
from annotator.common.aspects import EXTREMES, MEANS, SWATCH_SIDE, Details, Place

DEPTHS = sorted({aspect.depth for aspect in (*MEANS, EXTREMES)})
"""The layers that are needed, each as a share of their number."""


Tensor = Any
"""An array of numpy's or of torch's."""


def pool_layers(
    library: Any, layers: Tensor, masks: list[Image.Image | None]
) -> tuple[Tensor, Tensor]:
    """Each crop's foreground on the grid of patches, and its `Details.pools`.

    `layers` is n × `DEPTHS` × patches × d, and is pooled by the `library`, numpy or torch, and on
    the device that has it.
    """
    side = isqrt(layers.shape[2])
    # Each patch is centred and of unit length, as a few are far larger than the rest.
    layers = layers - layers.mean(axis=3, keepdims=True)
    layers *= 1 / (library.linalg.vecdot(layers, layers)[..., None] ** 0.5 + 1e-6)
    patches = {depth: layers[:, place] for place, depth in enumerate(DEPTHS)}
    foregrounds = _unlike_border(library, patches[DEPTHS[-1]], side)
    extreme = patches[EXTREMES.depth]
    extremes = library.stack([library.amax(extreme, 1), library.amin(extreme, 1)], 1)
    for crop, mask in enumerate(masks):
        if mask is not None:
            foregrounds[crop] = covered = _beside(layers, _covered(mask, side).ravel())
            inside = extreme[crop][covered >= covered.max() / 2]
            extremes[crop] = library.stack([library.amax(inside, 0), library.amin(inside, 0)])
    means = [_shares(mean.place, foregrounds) @ patches[mean.depth] for mean in MEANS if mean.place]
    return foregrounds.reshape(-1, side, side), library.concatenate([*means, extremes], 1)


def _beside(tensor: Tensor, values: Floats) -> Tensor:
    """The values in the tensor's library, and on its device."""
    return values if isinstance(tensor, np.ndarray) else tensor.new_tensor(values)


def packed_details(
    image: Image.Image, mask: Image.Image | None, foreground: Floats, pools: Floats
) -> Floats:
    """One crop's packed `Details`, given its part of what `pool_layers` returns."""
    size = SWATCH_SIDE, SWATCH_SIDE
    fine = cv2.resize(foreground, size) if mask is None else _covered(mask, SWATCH_SIDE)
    # Single pixels, since averaging red and white stripes would make pink.
    pixels = image.resize(size, Image.Resampling.NEAREST)
    swatch = cv2.cvtColor(np.asarray(pixels, np.float32) / 255, cv2.COLOR_RGB2Lab)
    return Details(swatch[None], fine[None], pools[None]).packed()


def _shares(place: Place, foregrounds: Tensor) -> Tensor:
    """`Place.shares`, as n × 1 × patches."""
    inside = foregrounds * foregrounds if place is Place.OBJECT else foregrounds
    window = place.window(isqrt(foregrounds.shape[1])).ravel()
    weights = (inside + 1e-4) * _beside(foregrounds, window)
    return (weights / weights.sum(axis=1, keepdims=True))[:, None]


def _unlike_border(library: Any, patches: Tensor, side: int) -> Tensor:
    """A guess at the foreground, from 0 to 1: how unlike its crop's border each patch is."""
    border = np.ones((side, side), np.float32)
    border[1:-1, 1:-1] = 0
    typical = _beside(patches, border.ravel() / border.sum()) @ patches
    unlike = -(patches @ typical[:, :, None])[:, :, 0]
    unlike -= library.amin(unlike, 1)[:, None]
    return unlike / (library.amax(unlike, 1)[:, None] + 1e-6)


def _covered(mask: Image.Image, side: int) -> Floats:
    small = mask.convert("L").resize((side, side), Image.Resampling.BOX)
    return np.asarray(small, np.float32) / 255
