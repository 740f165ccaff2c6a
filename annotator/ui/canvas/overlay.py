"""Regions and masks as see-through images."""

import numpy as np
from PySide6.QtGui import QColor, QImage

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.kinds import TAGS
from annotator.labels.masks import decode_mask
from annotator.ui.state import Document, LiveEstimates, Pictures
from annotator.ui.widgets.theme import ACCENT

# Region maps are small; enlarging them first keeps their borders thin on screen.
ENLARGE = 3


def _image(rgba: Ints) -> QImage:
    height, width, _ = rgba.shape
    return QImage(rgba.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888).copy()


def _rgba(colour: QColor, alpha: int) -> tuple[int, int, int, int]:
    return colour.red(), colour.green(), colour.blue(), alpha


def _with_borders(regions: Ints, colours: Ints, border: QColor) -> QImage:
    """An image of the regions, coloured and outlined.

    `colours` has a row for each region, and a last one for pixels in none.
    """
    large = regions.repeat(ENLARGE, axis=0).repeat(ENLARGE, axis=1)
    rgba = (
        colours.astype(np.uint8)
        .view(np.uint32)[:, 0][large]
        .view(np.uint8)
        .reshape(*large.shape, 4)
    )
    edge = np.zeros(large.shape, bool)
    edge[1:] = large[1:] != large[:-1]
    edge[:, 1:] |= large[:, 1:] != large[:, :-1]
    rgba[edge] = _rgba(border, 255)
    return _image(rgba)


def region_overlay(regions: Ints, picked: set[int]) -> QImage:
    """An overlay that tints and outlines every region, and highlights the picked ones."""
    colours = np.zeros((regions.max() + 2, 4))
    for region in range(regions.max() + 1):
        hue = QColor.fromHsvF((0.3 + region * 0.618) % 1, 0.8, 1)
        colours[region] = _rgba(ACCENT, 170) if region in picked else _rgba(hue, 45)
    return _with_borders(regions, colours, QColor("white"))


def tag_overlay(
    document: Document, estimates: LiveEstimates, pictures: Pictures, image: int, tag: int
) -> tuple[QImage, str] | None:
    """An overlay of where a tag is pinned, or else what supports it, and a line that says which."""
    pins = document.labels.pins
    name = document.labels.tags.name[tag]
    if len(shapes := pins.shape[(pins.image == image) & (pins.tag == tag) & ~pins.removed]):
        masks = [decode_mask(shape) for shape in shapes]
        pinned = np.any([mask for mask in masks if mask.shape == masks[-1].shape], axis=0)
        return _spotlight(pinned), f"Lit: where “{name}” is pinned"
    regions = pictures.regions(image)
    support = estimates[TAGS].support
    if regions is None or not support or len(lit := support.of(image, tag)) != regions.max() + 1:
        return None
    return _support_overlay(regions, lit), f"Lit: the regions that suggest “{name}”"


def _support_overlay(regions: Ints, support: Floats) -> QImage:
    """Darkens each region by how little it supports a tag."""
    lit = np.append(support, 0) ** 2
    colours = np.zeros((len(lit), 4))
    colours[:, 3] = 150 * (1 - lit)
    # Neighbours that are both dark need no line between them.
    return _with_borders(np.where(lit[regions] > 0.3, regions, -1), colours, ACCENT)


def _spotlight(mask: Bools) -> QImage:
    """Darkens everything but a mask."""
    return _with_borders(np.where(mask, 0, -1), np.array([(0, 0, 0, 0), (0, 0, 0, 200)]), ACCENT)
