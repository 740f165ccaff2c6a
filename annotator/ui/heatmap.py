"""P(attribute | category), live."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter

from annotator.labels.answers import OPEN
from annotator.labels.arrays import Floats
from annotator.labels.errors import counted
from annotator.labels.tables import NONE
from annotator.learn.metrics import category_rates
from annotator.ui.plot_panel import PlotPanel
from annotator.ui.widgets import choice, column, row
from annotator.ui.workspace import Workspace

LINE, LEFT, BOTTOM = 11, 68, 54


class Rates(NamedTuple):
    categories: list[str]
    attributes: list[str]
    rates: Floats
    counts: Floats


class NameAxis(pg.AxisItem):
    """Names at whole numbers: as many as fit, and more on zooming in."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.names: list[str] = []

    def paint(self, painter: QPainter, *_: object) -> None:
        (low, high), across = sorted(self.range), self.orientation == "bottom"
        length = self.width() if across else self.height()
        cell = length / max(high - low, 1e-9)
        if cell <= 0:
            return
        step, room = math.ceil(LINE / cell), (BOTTOM if across else LEFT) - 4
        painter.setFont(self.style["tickFont"] or painter.font())
        painter.setPen(self.textPen())
        flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        level = across and cell > room
        if level:
            room, flags = int(cell) - 4, Qt.AlignmentFlag.AlignCenter
        for index in range(0, len(self.names), step):
            if 0 <= (place := (index + 0.5 - low) * cell) <= length:
                painter.save()
                painter.translate(*((place, 3) if across else (self.width() - 3, place)))
                if level:
                    painter.translate(room / 2, LINE)
                elif across:
                    painter.rotate(-90)
                name = painter.fontMetrics().elidedText(
                    self.names[index], Qt.TextElideMode.ElideRight, room
                )
                painter.drawText(QRect(-room, -LINE, room, 2 * LINE), flags, name)
                painter.restore()


class Heatmap(PlotPanel):
    def __init__(self, space: Workspace) -> None:
        self._axes = {side: NameAxis(side) for side in ("left", "bottom")}
        super().__init__(space, "Heatmap of each attribute's rate in each category", self._axes)
        self.shown: Rates | None = None
        self.source = choice(
            "What the rates count", {"completed": "Completed", "answers": "Answers only"}
        )
        self.source.activated.connect(self.refresh)
        self._image = pg.ImageItem(axisOrder="row-major")
        colours = pg.colormap.get("viridis")
        self._image.setColorMap(colours)
        self.plot.addItem(self._image)
        self.plot.invertY()
        self.plot.hideButtons()
        self._axes["left"].setWidth(LEFT)
        self._axes["bottom"].setHeight(BOTTOM)
        self.plot.scene().sigMouseMoved.connect(self._hover)
        self.setLayout(column(row(self.source, (self.readout, 1)), (self.stack, 1), margin=4))

    def work(self) -> Callable[[], Any]:
        labels, selection = self.space.labels, self.space.selection
        items, columns = selection.shown_items, selection.columns
        items = items[~labels.items.excluded[items] & (labels.items.category[items] != NONE)]
        categories, names = labels.items.category[items], labels.categories.name.copy()
        order, attributes = labels.categories.live(), labels.attributes.name[columns].tolist()
        completed = self.source.currentData() == "completed"

        def compute() -> Rates | str:
            if not len(items) or not len(columns):
                missing = "Add attributes" if len(items) else "Give some items a category"
                return f"{missing} to see how common each attribute is in each category."
            cells = self.space.cells("attributes", items, columns)
            if (cells.answers == OPEN).all():
                return "Answer a few cells to see how common each attribute is in each category."
            values = np.where(completed | (cells.answers != OPEN), cells.beliefs, np.nan)
            rates, counts = category_rates(values, categories, len(names))
            rows = order[np.isin(order, categories)]
            return Rates(names[rows].tolist(), attributes, rates[rows], counts[rows])

        return compute

    def draw(self, result: Rates) -> None:
        resized = self.shown is None or self.shown.rates.shape != result.rates.shape
        self.shown = result
        self._axes["left"].names, self._axes["bottom"].names = result.categories, result.attributes
        self._image.setImage(result.rates, levels=(0, 1))
        if resized:
            height, width = result.rates.shape
            self.plot.setLimits(xMin=0, xMax=width, yMin=0, yMax=height, minXRange=1, minYRange=1)
            self.plot.setRange(QRectF(0, 0, width, height), padding=0)
        for axis in self._axes.values():
            axis.update()
        if not self.plot.underMouse():
            self.readout.say("dark 0 %, yellow 100 %")

    def _hover(self, position: QPointF) -> None:
        point = self.plot.getViewBox().mapSceneToView(position)
        y, x, shown = math.floor(point.y()), math.floor(point.x()), self.shown
        if shown and 0 <= y < len(shown.categories) and 0 <= x < len(shown.attributes):
            count = int(shown.counts[y, x])
            value = (
                f"{100 * shown.rates[y, x]:.0f} % of {counted(count, 'item')}"
                if count
                else "no answers"
            )
            self.readout.say(f"{value} · {shown.attributes[x]} | {shown.categories[y]}")
