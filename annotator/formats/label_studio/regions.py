"""An annotation's results, grouped by the region that they speak of, and the regions' shapes."""

import math
from dataclasses import dataclass, field

import numpy as np

from annotator.common.arrays import Bools
from annotator.formats.files.context import Malformed
from annotator.formats.shared import shapes
from annotator.formats.shared.outlines import mask_outline
from annotator.labels.natives import Native

# A result is on a region if its value has one of these.
PLACES = {"x", "points", "rle", "vertices", "imageDataURL"}
CHANNELS = 4


class UnreadableMask(Exception):
    """A brush's pixels are damaged, or are kept in a way that is not read."""


@dataclass
class Region:
    """A shape and all that is said of it; or, with no `place`, what is said of a whole picture."""

    place: Native | None
    """The first result that gives its shape."""
    results: list[Native] = field(default_factory=list)


def regions_of(results: list[Native]) -> list[Region]:
    """Results with one id are of one region. Each of the others is a region with no place."""
    shaped: dict[object, Region] = {}
    keys = [result.get("id") or place for place, result in enumerate(results)]
    for key, result in zip(keys, results, strict=True):
        if PLACES & set(result.get("value") or ()):
            shaped.setdefault(key, Region(result))
    wholes = []
    for key, result in zip(keys, results, strict=True):
        if key in shaped:
            shaped[key].results.append(result)
        else:
            wholes.append(Region(None, [result]))
    return [*shaped.values(), *wholes]


def size_in(result: Native) -> tuple[int, int]:
    width, height = shapes.numbers([result["original_width"], result["original_height"]])
    return int(width), int(height)


def outline_of(result: Native) -> shapes.Outline:
    """Places are in percent of the picture. A box turns about its corner, an ellipse its centre."""
    value = result["value"]
    size = size_in(result)

    def pixels(*percents: float) -> list[float]:
        pairs = np.reshape(shapes.numbers(percents), (-1, 2))
        return (pairs * size / 100).round(3).ravel().tolist()

    if "rle" in value or "imageDataURL" in value:
        if not (outline := mask_outline(_brushed(value.get("rle") or [], *size))):
            raise UnreadableMask
        return outline
    if "points" in value or "vertices" in value:
        points = value.get("points") or [(own["x"], own["y"]) for own in value["vertices"]]
        is_closed = value.get("closed", "points" in value)
        flat = pixels(*(number for point in points for number in point))
        return shapes.outline("polygon" if is_closed else "line", flat)
    x, y = pixels(value["x"], value["y"])
    radians = math.radians(value.get("rotation") or 0)
    if "radiusX" in value:
        across, down = pixels(value["radiusX"], value["radiusY"])
        return shapes.ellipse(x, y, across, down, radians)
    if "height" not in value:
        return shapes.outline("points", [x, y])
    width, height = pixels(value["width"], value["height"])
    if radians:
        return shapes.rotated_box((x, y, width, height), radians, about=(0, 0))
    return shapes.from_corner(x, y, width, height), ""


def _brushed(packed: list[int], width: int, height: int) -> Bools:
    """Unpack a brush's run lengths, which are of the picture's red, green, blue and alpha values.

    The bits hold the count of values, their width, and four widths of lengths. Each run then says
    whether it repeats one value, which of those widths it uses, its length, and its values.
    """
    if width * height > shapes.MAX_PIXELS:
        raise Malformed("its mask is too large")
    bits = "".join(f"{byte:08b}" for byte in packed)
    position = 0

    def take(count: int) -> int:
        nonlocal position
        position += count
        if position > len(bits):
            raise UnreadableMask
        return int(bits[position - count : position], 2)

    total = take(32)
    if total != width * height * CHANNELS:
        raise UnreadableMask
    value_width = take(5) + 1
    length_widths = [take(4) + 1 for _ in range(4)]
    is_set = np.zeros(total, bool)
    done = 0
    while done < total:
        repeats = take(1)
        end = min(done + 1 + take(length_widths[take(2)]), total)
        is_set[done:end] = [take(value_width) for _ in range(1 if repeats else end - done)]
        done = end
    return is_set.reshape(height, width, CHANNELS)[..., -1]
