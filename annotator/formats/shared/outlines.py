"""Turns outlines into other outlines: moved, traced, or cut from a mask."""

import json

import numpy as np
from PIL import Image, ImageDraw

from annotator.common.arrays import Bools, Box, Floats
from annotator.formats.shared.shapes import Outline, box_around, cropped, mask_of, mask_patch, patch
from annotator.labels.natives import compact


def mask_outline(mask: Bools, left: int = 0, top: int = 0) -> Outline | None:
    """The box and shape of what a mask has; None if that is nothing."""
    if not mask.any():
        return None
    inner, x, y = cropped(mask)
    return patch(inner, float(left + x), float(top + y))


def parts_of_shape(shape: str) -> tuple[str, list[Floats]]:
    """A shape's type and, unless it is a mask, its parts as points × 2."""
    fields = json.loads(shape) if shape else {"type": "box"}
    parts = fields.get("parts", [])
    return fields["type"], [np.reshape(part, (-1, 2)).astype(float) for part in parts]


def from_parts(kind: str, parts: list[Floats]) -> Outline:
    flat = [part.round(2).ravel().tolist() for part in parts]
    box = box_around(value for part in flat for value in part)
    return box, compact({"type": kind, "parts": flat})


def moved(outline: Outline, box: Box, size: tuple[int, int]) -> Outline:
    """The outline shifted and stretched from its own box to another, on an image of this size."""
    old, shape = outline
    kind, parts = parts_of_shape(shape)
    scales = np.array([new / was if was else 1 for new, was in zip(box[2:], old[2:], strict=True)])

    def carried(points: Floats) -> Floats:
        return (points - old[:2]) * scales + box[:2]

    if parts:
        return box, from_parts(kind, list(map(carried, parts)))[1]
    if kind != "mask":
        return box, ""
    fields = json.loads(shape)
    if "box" not in fields:
        fields = json.loads(patch(*cropped(mask_of(shape, *size)))[1])
    place = np.array(fields["box"], float)
    fields["box"] = [*carried(place[:2]).tolist(), *(place[2:] * scales).tolist()]
    return box, compact(fields)


def traced(outline: Outline, size: tuple[int, int], holes: bool = False) -> list[Floats]:
    """Polygons around any outline, each points × 2. Lines and points get their box."""
    (x, y, width, height), shape = outline
    kind, parts = parts_of_shape(shape)
    if kind == "mask":
        parts = _contours(*mask_patch(shape, *size), holes)
    parts = [part for part in parts if len(part) > 2] if kind in ("mask", "polygon") else []
    return parts or [np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]])]


def _contours(mask: Bools, box: Box, holes: bool) -> list[Floats]:
    # Imported late, since it slows the window's start.
    import cv2

    # Enlarged, since contours run through pixels' middles, and would shave the mask.
    times = 4 if mask.size < 500_000 else 1
    large = mask.repeat(times, axis=0).repeat(times, axis=1).astype(np.uint8)
    mode = cv2.RETR_LIST if holes else cv2.RETR_EXTERNAL
    contours = cv2.findContours(large, mode, cv2.CHAIN_APPROX_SIMPLE)[0]
    smooth = (cv2.approxPolyDP(contour, 0.8 * times, closed=True)[:, 0] for contour in contours)
    return [(points + 0.5) / large.shape[::-1] * box[2:] + box[:2] for points in smooth]


def as_one_ring(parts: list[Floats]) -> Floats:
    """Several polygons as one, joined by bridges of no width between their nearest corners."""
    ring, *others = parts
    for part in others:
        distances = np.square(ring[:, None] - part).sum(axis=2)
        here, there = np.unravel_index(distances.argmin(), distances.shape)
        loop = np.roll(part, -there, axis=0)
        ring = np.vstack([ring[: here + 1], loop, loop[:1], ring[here:]])
    return ring


def brushed(
    outline: Outline | None, stroke: Floats, radius: float, erase: bool, size: tuple[int, int]
) -> Outline | None:
    """The mask that a round brush leaves of an outline, or of nothing. `stroke` is points × 2."""
    canvas = Image.fromarray(mask_of(outline[1], *size)) if outline and outline[1] else None
    canvas = canvas.copy() if canvas else Image.new("1", size)
    draw = ImageDraw.Draw(canvas)
    if outline and not outline[1]:
        x, y, width, height = outline[0]
        draw.rectangle((x, y, x + max(width - 1, 0), y + max(height - 1, 0)), 1)
    draw.line(stroke.ravel().tolist(), int(not erase), round(2 * radius))
    for centre in stroke.tolist():
        draw.circle(centre, radius, int(not erase))
    return mask_outline(np.asarray(canvas))
