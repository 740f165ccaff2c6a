"""Measures crops' details from their pixels and a transformer's layers. It imports torch."""

from math import isqrt

import cv2
import numpy as np
import torch
from PIL import Image

from annotator.common.arrays import Floats
from annotator.common.aspects import EXTREMES, MEANS, SWATCH_SIDE, Details, Place

DEPTHS = sorted({aspect.depth for aspect in (*MEANS, EXTREMES)})
"""The layers that are needed, each as a share of their number."""


def pool_layers(
    layers: torch.Tensor, masks: list[Image.Image | None]
) -> tuple[torch.Tensor, torch.Tensor]:
    """Each crop's foreground on the grid of patches, and its `Details.pools`.

    `layers` is n × `DEPTHS` × patches × d, and is pooled on the device that has it.
    """
    side = isqrt(layers.shape[2])
    # Each patch is centred and of unit length, as a few are far larger than the rest.
    layers = layers - layers.mean(dim=3, keepdim=True)
    layers /= layers.norm(dim=3, keepdim=True) + 1e-6
    patches = dict(zip(DEPTHS, layers.unbind(1), strict=True))
    foregrounds = _unlike_border(patches[DEPTHS[-1]], side)
    extreme = patches[EXTREMES.depth]
    extremes = torch.stack([extreme.amax(dim=1), extreme.amin(dim=1)], dim=1)
    for crop, mask in enumerate(masks):
        if mask is not None:
            foregrounds[crop] = covered = layers.new_tensor(_covered(mask, side).ravel())
            inside = extreme[crop, covered >= covered.max() / 2]
            extremes[crop] = torch.stack([inside.amax(dim=0), inside.amin(dim=0)])
    means = [_shares(mean.place, foregrounds) @ patches[mean.depth] for mean in MEANS if mean.place]
    return foregrounds.reshape(-1, side, side), torch.cat([*means, extremes], dim=1)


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


def _shares(place: Place, foregrounds: torch.Tensor) -> torch.Tensor:
    """`Place.shares`, as n × 1 × patches."""
    inside = foregrounds.square() if place is Place.OBJECT else foregrounds
    window = place.window(isqrt(foregrounds.shape[1])).ravel()
    weights = (inside + 1e-4) * foregrounds.new_tensor(window)
    return (weights / weights.sum(dim=1, keepdim=True))[:, None]


def _unlike_border(patches: torch.Tensor, side: int) -> torch.Tensor:
    """A guess at the foreground, from 0 to 1: how unlike its crop's border each patch is."""
    border = np.ones((side, side), np.float32)
    border[1:-1, 1:-1] = 0
    typical = patches.new_tensor(border.ravel() / border.sum()) @ patches
    unlike = -(patches @ typical[:, :, None])[:, :, 0]
    unlike -= unlike.amin(dim=1, keepdim=True)
    return unlike / (unlike.amax(dim=1, keepdim=True) + 1e-6)


def _covered(mask: Image.Image, side: int) -> Floats:
    small = mask.convert("L").resize((side, side), Image.Resampling.BOX)
    return np.asarray(small, np.float32) / 255
