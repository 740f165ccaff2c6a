"""Thumbnails, and smooth views of any part of them."""

import numpy as np
from PIL import Image

from annotator.common.arrays import Floats, Ints

SIDE = 32
# A view's blur, in its own pixels: enough for a shift to change it smoothly.
BLUR = 0.6


def thumbnail(pixels: Image.Image) -> Ints:
    """3 × SIDE × SIDE bytes: the picture squeezed to a square, in YCbCr."""
    small = pixels.resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=3.0)
    return np.asarray(small.convert("YCbCr")).transpose(2, 0, 1)


def views(thumbnails: Ints, windows: Floats, side: int) -> Floats:
    """n × channels × side × side, from 0 to 1.

    `windows` has the top, bottom, left and right of each view, or of all, as shares of the picture.
    """
    windows = windows.astype(np.float32)
    down = _weights(windows[:, 0], windows[:, 1], side) / np.float32(255)
    across = _weights(windows[:, 2], windows[:, 3], side)
    return down @ thumbnails.astype(np.float32) @ across.swapaxes(2, 3)


def steps(side: int) -> Floats:
    """The middles of so many pixels, from 0 to 1."""
    return (np.arange(side, dtype=np.float32) + 0.5) / side


def _weights(starts: Floats, ends: Floats, side: int) -> Floats:
    lengths = (ends - starts)[:, None, None, None]
    centres = (starts[:, None, None, None] + steps(side)[:, None] * lengths).clip(0, 1)
    distances = (steps(SIDE) - centres) * (side / BLUR / lengths)
    # The floor keeps out denormal numbers, which are very slow.
    weights = np.exp(np.maximum(-0.5 * distances * distances, -30))
    return weights / weights.sum(axis=3, keepdims=True)
