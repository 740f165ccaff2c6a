"""Outlines finer than a box, as the JSON in an item's `shape`.

`polygon`, `line` and `points` have `parts`, lists of x, y, x, y…. A `mask` has COCO's run lengths,
on a grid that covers its `box` or else the whole image. A `relative` box waits for its image.
"""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from pycocotools import mask as coco_mask

from annotator.common.arrays import Bools, Box, Ints
from annotator.formats.files.context import Malformed
from annotator.labels.masks import decode_mask, encode_mask
from annotator.labels.natives import compact

ROUND = np.linspace(0, 2 * np.pi, 32, endpoint=False)
MAX_PIXELS = 250_000_000
Outline = tuple[Box, str]


def numbers(values: Iterable[Any]) -> list[float]:
    """The values as floats. Raises `Malformed` unless all are finite."""
    found = []
    for value in values:
        try:
            found.append(float(value))
        except (TypeError, ValueError):
            spelt = "null" if value is None else str(value)[:40]
            raise Malformed(f"the coordinate “{spelt}” is not a number") from None
    if not all(map(math.isfinite, found)):
        raise Malformed("a coordinate is not a number")
    return found


def as_box(values: Iterable[Any]) -> Box:
    """Raises unless the values are four finite numbers."""
    x, y, width, height = numbers(values)
    return x, y, width, height


def from_corner(x: float, y: float, width: float, height: float) -> Box:
    """The box that was dragged from a corner, perhaps upwards or to the left."""
    return min(x, x + width), min(y, y + height), abs(width), abs(height)


def box_around(flat: Iterable[Any]) -> Box:
    """The box around x, y, x, y…"""
    values = numbers(flat)
    if not values or len(values) % 2:
        raise Malformed("its points do not come in pairs of x and y")
    xs = values[::2]
    ys = values[1::2]
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def outline(kind: str, flat: Iterable[Any]) -> Outline:
    """The box and shape of a polygon, line or points given as x, y, x, y…"""
    values = numbers(flat)
    return box_around(values), compact({"type": kind, "parts": [values]})


def rotated(points: Sequence[complex], centre: complex, radians: float) -> Outline:
    """The box and polygon of some points, rotated about a centre."""
    spun = centre + (np.array(points) - centre) * np.exp(1j * radians)
    return outline("polygon", np.stack([spun.real, spun.imag], axis=1).round(2).ravel())


def rotated_box(box: Box, radians: float, about: tuple[float, float] = (0.5, 0.5)) -> Outline:
    """The box and polygon of a box that is rotated about a point, given in shares of it."""
    x, y, width, height = box
    shares = (0, 0), (1, 0), (1, 1), (0, 1), about
    *corners, centre = (complex(x + width * across, y + height * down) for across, down in shares)
    return rotated(corners, centre, radians)


def ellipse(x: Any, y: Any, across: Any, down: Any, radians: Any = 0) -> Outline:
    """The box and polygon of an ellipse, from its centre, radii and rotation."""
    x, y, across, down, radians = numbers([x, y, across, down, radians])
    points = complex(x, y) + across * np.cos(ROUND) + 1j * down * np.sin(ROUND)
    return rotated(points.tolist(), complex(x, y), radians)


def patch(mask: Bools, left: float, top: float) -> Outline:
    """The box and shape of a mask that covers only its own box."""
    box = left, top, float(mask.shape[1]), float(mask.shape[0])
    return box, compact(json.loads(encode_mask(mask)) | {"box": box})


def runs_to_mask(counts: Ints, width: int, height: int) -> Bools:
    """Decode run lengths that go row by row, starting outside the mask."""
    if not 0 < width * height <= MAX_PIXELS or counts.min() < 0 or counts.sum() > width * height:
        raise Malformed("its run lengths do not fit its size")
    flat = np.repeat(np.arange(len(counts)) % 2 == 1, counts)
    return np.pad(flat, (0, width * height - len(flat))).reshape(height, width)


def mask_of(shape: str, width: int, height: int, most: int = 0) -> Bools:
    """Draw any outline as a mask of an image's size; coarser if that is longer than `most`."""
    fields = json.loads(shape)
    scale = min(1, most / max(width, height, 1)) if most else 1
    canvas = Image.new("1", (max(1, round(width * scale)), max(1, round(height * scale))))
    if fields["type"] == "mask":
        box = fields.get("box", (0, 0, width, height))
        left, top, across, down = (round(value * scale) for value in box)
        grid = Image.fromarray(_decoded(fields, shape))
        canvas.paste(grid.resize((max(across, 1), max(down, 1))), (left, top))
    for part in fields.get("parts", []):
        points = [value * scale for value in part]
        draw = ImageDraw.Draw(canvas)
        if fields["type"] == "points" or len(points) < 4:
            for centre in zip(points[::2], points[1::2], strict=False):
                draw.circle(centre, 2, 1)
        else:
            (draw.polygon if fields["type"] == "polygon" else draw.line)(points, 1)
    return np.asarray(canvas)


def mask_patch(shape: str, width: int, height: int) -> tuple[Bools, Box]:
    """The part of a mask's own grid that has anything, and the box that it covers on an image."""
    fields = json.loads(shape)
    grid = _decoded(fields, shape)
    x, y, across, down = fields.get("box", (0, 0, width, height))
    across /= grid.shape[1]
    down /= grid.shape[0]
    inner, left, top = cropped(grid)
    return inner, (x + left * across, y + top * down, inner.shape[1] * across, len(inner) * down)


def _decoded(fields: dict[str, Any], shape: str) -> Bools:
    """A mask's pixels, or an empty mask if it is damaged.

    Damage shows only here, since unpacking run lengths on import would take too long.
    """
    height, width = fields["size"]
    try:
        if 0 < width * height <= MAX_PIXELS and isinstance(fields["counts"], str):
            return np.ascontiguousarray(coco_mask.decode(fields), bool)
        if 0 < width * height == sum(fields["counts"]) <= MAX_PIXELS:
            return np.ascontiguousarray(decode_mask(shape))
    except ValueError:
        pass
    return np.zeros((1, 1), bool)


def cropped(mask: Bools) -> tuple[Bools, int, int]:
    """The part of a mask that has anything, with its left and top."""
    ys, xs = (np.flatnonzero(mask.any(axis=axis)).tolist() or [0] for axis in (1, 0))
    return mask[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1], xs[0], ys[0]


def relative(box: Box) -> str:
    """The shape for a box in shares of an image whose size is not known yet."""
    return compact({"type": "relative", "box": box})


def in_pixels(box: Sequence[float], width: int, height: int) -> Box:
    """Convert a box from shares of an image to pixels."""
    return as_box(round(v * size, 3) for v, size in zip(box, (width, height) * 2, strict=True))


def from_inclusive_corners(corners: Iterable[Any]) -> Box:
    """The box of corners that count pixels from 1 and include the last, as Pascal VOC does."""
    x, y, width, height = box_around(corners)
    return max(x - 1, 0), max(y - 1, 0), width + min(x, 1), height + min(y, 1)
