"""Makes the outline of an object from the segmenter's coarse masks."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from cachetools import LRUCache

from annotator.common.arrays import Bools, Box, Floats
from annotator.formats.shared.outlines import mask_outline, moved
from annotator.formats.shared.shapes import Outline
from annotator.objects.prompts import DECODED_SIDE, Click, Prompt
from annotator.vision.decode import Size
from annotator.vision.installing import need_torch
from annotator.vision.picture_file import PictureFile

FINEST_SIDE = 2048
# Of a click's masks, the largest that is nearly the best is most often the whole object.
NEARLY_AS_GOOD = 0.1
# Islands and holes smaller than this share of the largest piece are noise.
SPECK = 0.03
MOST_REMEMBERED = 20


class EncodedPicture(NamedTuple):
    size: Size
    encoding: Any


class Outliner:
    def __init__(self, name: str) -> None:
        need_torch()
        from annotator.vision.objects.segmenter import Segmenter

        self._segmenter = Segmenter(name)
        self._masks: LRUCache[Prompt, Floats] = LRUCache(MOST_REMEMBERED)

    def encode(self, file: PictureFile) -> EncodedPicture:
        picture = file.read(DECODED_SIDE)
        size = picture.width, picture.height
        return EncodedPicture(size, self._segmenter.encode(picture.pixels))

    def outline(self, picture: EncodedPicture, prompt: Prompt) -> Outline | None:
        """None if the segmenter sees no object there. A box without clicks bounds the outline."""
        width, height = picture.size
        clicks = [Click(x / width, y / height, is_on) for x, y, is_on in prompt.clicks]
        box = prompt.box and _scaled(prompt.box, 1 / width, 1 / height)
        earlier = self._masks.get(prompt._replace(clicks=prompt.clicks[:-1])) if clicks else None
        logits, qualities = self._segmenter.candidates(picture.encoding, clicks, box, earlier)
        areas = (logits > 0).sum(axis=(1, 2)) * (qualities >= qualities.max() - NEARLY_AS_GOOD)
        best = logits[areas.argmax()]
        if clicks:
            self._masks[prompt] = best
        return outline_of(best, picture.size, clicks, None if clicks else box)


def outline_of(
    logits: Floats, size: Size, clicks: list[Click], within: Box | None
) -> Outline | None:
    """`logits` cover the picture. `clicks` and `within` are in shares of it."""
    scale = min(1, FINEST_SIDE / max(size))
    across, down = (max(1, round(side * scale)) for side in size)
    mask = cv2.resize(_cleaned(logits, clicks), (across, down), interpolation=cv2.INTER_LINEAR) > 0
    left = top = 0
    if within:
        x, y, width, height = _scaled(within, across, down)
        left, top, right, bottom = (max(0, round(edge)) for edge in (x, y, x + width, y + height))
        mask = mask[top:bottom, left:right]
    found = mask_outline(mask, left, top)
    if not found or scale == 1:
        return found
    return moved(found, _scaled(found[0], size[0] / across, size[1] / down), size)


def _scaled(box: Box, across: float, down: float) -> Box:
    return box[0] * across, box[1] * down, box[2] * across, box[3] * down


def _cleaned(logits: Floats, clicks: list[Click]) -> Floats:
    inside = logits > 0
    least = SPECK * inside.sum()
    logits = np.where(_specks(inside, least, clicks), -1, logits)
    return np.where(_specks(logits <= 0, least / 3, clicks), 1, logits).astype(np.float32)


def _specks(mask: Bools, least: float, clicks: list[Click]) -> Bools:
    """The mask's small pieces, except those that were clicked on."""
    _, pieces, extents, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    is_small = extents[:, cv2.CC_STAT_AREA] < least
    rows, columns = mask.shape
    for x, y, _ in clicks:
        is_small[pieces[min(int(y * rows), rows - 1), min(int(x * columns), columns - 1)]] = False
    return mask & is_small[pieces]
