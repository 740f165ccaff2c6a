"""Regions and masks as see-through images."""

import numpy as np
from PySide6.QtGui import QColor, QImage

from annotator.common.arrays import Array, Bools, Ints
from annotator.project.workers.background import LIT, Evidence
from annotator.ui.widgets.theme import ACCENT

# Region maps are small; enlarging them first keeps their borders thin on screen.
ENLARGE = 3


def _image(rgba: Ints) -> QImage:
    height, width, _ = rgba.shape
    return QImage(rgba.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888).copy()


def _rgba(colour: QColor, alpha: int) -> tuple[int, int, int, int]:
    return colour.red(), colour.green(), colour.blue(), alpha


def _with_borders(regions: Ints, colours: Ints, border: QColor, outlined: Array) -> QImage:
    """An image of the regions, coloured and outlined.

    `colours` has a row for each region, and a last one for pixels in none. Lines are drawn where
    `outlined` changes.
    """
    large = regions.repeat(ENLARGE, axis=0).repeat(ENLARGE, axis=1)
    rgba = (
        colours.astype(np.uint8)
        .view(np.uint32)[:, 0][large]
        .view(np.uint8)
        .reshape(*large.shape, 4)
    )
    large = outlined.repeat(ENLARGE, axis=0).repeat(ENLARGE, axis=1)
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
    return _with_borders(regions, colours, QColor("white"), regions)


def evidence_overlay(evidence: Evidence) -> QImage:
    """Darkens each region by how little evidence it has."""
    colours = np.zeros((len(evidence.strengths) + 1, 4))
    colours[:, 3] = 150 * (1 - np.append(evidence.strengths, 0) ** 2)
    colours[:-1][evidence.strengths >= LIT] = 0
    return _with_borders(evidence.regions, colours, ACCENT, evidence.lit)


def mask_overlay(mask: Bools) -> QImage:
    """Darkens everything but a mask."""
    return _with_borders(
        np.where(mask, 0, -1), np.array([(0, 0, 0, 0), (0, 0, 0, 200)]), ACCENT, mask
    )
