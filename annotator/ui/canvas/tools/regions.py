"""Picks the regions that analysis has cut a picture into."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage

from annotator.common.arrays import Bools, Ints
from annotator.common.wording import counted
from annotator.labels.masks import encode_mask, mask_box
from annotator.labels.tables import NONE
from annotator.ui.canvas.overlay import region_overlay
from annotator.ui.canvas.tools.tool import Tool
from annotator.ui.widgets.tiles import Keys


class RegionsTool(Tool):
    @property
    def regions(self) -> Ints | None:
        image = self.scene.selection.image
        return None if image == NONE else self.scene.pictures.regions(image)

    def hint(self) -> str:
        if self.regions is None:
            return "Cutting the picture into regions…"
        if self.picked:
            return f"{counted(len(self.picked), 'region')}: M makes an item, T pins a tag."
        return "Click regions to make an item or pin a tag."

    def cursor(self, point: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def reset(self) -> None:
        self.picked: set[int] = set()

    def overlay(self) -> QImage | None:
        return QImage() if self.regions is None else region_overlay(self.regions, self.picked)

    def click(self, point: QPointF, keys: Keys) -> None:
        width, height = self.scene.size
        if (regions := self.regions) is not None and self.scene.bounds().contains(point):
            rows, columns = regions.shape
            y = min(int(point.y() / height * rows), rows - 1)
            x = min(int(point.x() / width * columns), columns - 1)
            self.picked ^= {int(regions[y, x])} - {-1}

    def take_mask(self) -> str:
        """Return the picked regions as an encoded mask, and unpick them. Empty if none."""
        if (mask := self._picked_mask()) is None:
            return ""
        self.reset()
        self.scene.changed.emit()
        return encode_mask(mask)

    def make_item(self) -> None:
        if (mask := self._picked_mask()) is not None:
            self.scene.add((mask_box(mask, *self.scene.size), self.take_mask()))

    def _picked_mask(self) -> Bools | None:
        regions = self.regions if self.picked else None
        return None if regions is None else np.isin(regions, list(self.picked))
