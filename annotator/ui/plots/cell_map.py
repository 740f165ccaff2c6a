"""What the heatmaps and the confusion matrix share: coloured cells with names along them."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QActionGroup, QResizeEvent

from annotator.common.arrays import Ints
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.tables import NONE
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.project.summaries import HeatmapData, is_light
from annotator.ui.plots.colour_bar import ColourBar, colour_map
from annotator.ui.plots.heatmap_marks import HeatmapMarks
from annotator.ui.plots.name_axis import NameAxis
from annotator.ui.plots.plot_panel import PlotPanel
from annotator.ui.state import Selection, Summaries
from annotator.ui.widgets.basic import row, tooltip

ORDERS = {
    "project": "In the project's order",
    "name": "Order by name",
    "similarity": "Order by similarity",
}
# Blended into an uncertain value.
GREY = 150
FADE = 0.55
TIP = "Click a cell to see its items. The wheel zooms."


class CellMap(PlotPanel):
    """A subclass supplies `finder`, `cell_text` and `show_cell`.

    It keeps every category in view, whichever one a click has filtered by.
    """

    def __init__(self, summaries: Summaries, selection: Selection, name: str) -> None:
        self._axes = {side: NameAxis(side) for side in ("left", "bottom")}
        super().__init__(summaries, selection, name, self._axes)
        self.shown: HeatmapData | None = None
        self._order: tuple[object, tuple[Ints, Ints]] | None = None
        self.orders = QActionGroup(self)
        for order, text in ORDERS.items():
            action = self.orders.addAction(self.menu.addAction(text))
            action.setData(order)
            action.setCheckable(True)
            action.setChecked(order == "project")
        self.orders.triggered.connect(self.rearrange)
        self._image = pg.ImageItem(axisOrder="row-major")
        self._marks = HeatmapMarks()
        self._colours = ColourBar()
        self.plot.addItem(self._image)
        self.plot.addItem(self._marks)
        self.plot.invertY()
        self.plot.scene().sigMouseMoved.connect(self._hover)
        self.plot.scene().sigMouseClicked.connect(self._click)
        self.page.addLayout(row((self.readout, 1), self._colours))

    def finder(self) -> Callable[[], HeatmapData | str]:
        """The function that computes the map on another thread, or says what it lacks."""
        raise NotImplementedError

    def cell_text(self, shown: HeatmapData, down: int, across: int) -> str:
        raise NotImplementedError

    def show_cell(self, down: int, across: int) -> None:
        """Filter to the items behind a cell."""
        raise NotImplementedError

    def rearrange(self) -> None:
        self._order = None
        self.refresh()

    def scope(self) -> SheetSlice:
        selection = self._selection
        wider = replace(selection.filter, category=NONE, picks=None)
        return self._summaries.scope(ATTRIBUTES, selection.passing(wider)[1])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_axes()

    def _fit_axes(self) -> None:
        left = self._axes["left"]
        left.fit_into(self.height(), min(self.width() // 4, 170))
        self._axes["bottom"].fit_into(
            self.width() - left.maximumWidth() - 12, min(self.height() // 4, 130)
        )

    def work(self) -> Callable[[], Any]:
        known = self._order
        find = self.finder()
        by = self.orders.checkedAction().data()

        def compute() -> Any:
            if isinstance(found := find(), str):
                return found
            # The order holds as the values move, until it is asked for again.
            terms = found.rows.tolist(), found.columns.tolist(), by
            order = known if known and known[0] == terms else (terms, found.order(by))
            return found.arranged(*order[1]), order

        return compute

    def draw(self, result: Any) -> None:
        shown, self._order = result
        resized = self.shown is None or self.shown.values.shape != shown.values.shape
        self.shown = self.numbers = shown
        self._axes["left"].set_names(shown.row_names, shown.row_fields)
        self._axes["bottom"].set_names(shown.column_names, shown.column_fields)
        self._fit_axes()
        self.plot.setToolTip(tooltip(f"{TIP}\n{shown.key}".strip()))
        self._colours.show_scale(shown.signed)
        shares = np.nan_to_num((shown.values + 1) / 2 if shown.signed else shown.values)
        colours = colour_map(shown.signed).getLookupTable(nPts=256, alpha=True)
        pixels = colours[(255 * shares.clip(0, 1)).astype(int)].astype(np.float32)
        pixels[shown.is_faded, :3] *= 1 - FADE
        pixels[shown.is_faded, :3] += FADE * GREY
        pixels[np.isnan(shown.values)] = 0
        self._image.setImage(pixels.astype(np.uint8), levels=(0, 255))
        self._marks.show_for(shown, is_light(pixels / 255))
        if resized:
            height, width = shown.values.shape
            self.plot.setLimits(xMin=0, xMax=width, yMin=0, yMax=height, minXRange=1, minYRange=1)
            self.plot.setRange(QRectF(0, 0, width, height), padding=0)
        if not self.plot.underMouse():
            rows = shown.titles.rows
            columns = shown.titles.columns
            axes = "" if rows == columns else f"Down: {rows}. Across: {columns}"
            self.readout.say(axes if shown.intervals is None else shown.key)

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        view = self.plot.getViewBox()
        if not self.shown or not view.sceneBoundingRect().contains(position):
            return None
        point = view.mapSceneToView(position)
        down = math.floor(point.y())
        across = math.floor(point.x())
        is_inside = 0 <= down < len(self.shown.rows) and 0 <= across < len(self.shown.columns)
        return (down, across) if is_inside else None

    def _hover(self, position: QPointF) -> None:
        if (cell := self._cell_at(position)) and self.shown:
            self.readout.say(self.cell_text(self.shown, *cell))

    def _click(self, event: Any) -> None:
        cell = self._cell_at(event.scenePos())
        if cell and event.button() == Qt.MouseButton.LeftButton:
            self.show_cell(*cell)
