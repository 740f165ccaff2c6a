"""P(attribute | category), which attributes go together, and which options are confused, live."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QActionGroup, QResizeEvent

from annotator.common.arrays import Ints
from annotator.common.wording import counted
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN, YES
from annotator.labels.tables import NONE
from annotator.labels.views.filter import PickedRows
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.project.summaries import (
    FEW_ANSWERS,
    Guesses,
    HeatmapData,
    confusion_map,
    rates_map,
    together_map,
)
from annotator.ui.plots.heatmap_marks import HeatmapMarks
from annotator.ui.plots.name_axis import NameAxis
from annotator.ui.plots.plot_panel import PlotPanel
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.basic import choice, column, narrow, row, tooltip
from annotator.ui.widgets.threads import painting_meanwhile

KINDS = {"rates": "By category", "together": "Together", "confusion": "Confusion"}
BASES = {
    "probabilities": "Probabilities",
    "completed": "Completed",
    "answers": "Answers only",
    "difference": "Difference",
}
ORDERS = {
    "project": "In the project's order",
    "name": "Order by name",
    "similarity": "Order by similarity",
}
DIVERGING = pg.ColorMap([0, 0.5, 1], ["#2166ac", "#f2efe6", "#b2182b"])
# Blended into a value that has few answers behind it.
GREY = 150
FADE = 0.55


def _confusion_text(shown: HeatmapData, down: int, across: int) -> str:
    return f"answered “{shown.row_names[down]}”, guessed “{shown.column_names[across]}”"


class Heatmap(PlotPanel):
    """A heatmap of the attributes' rates by category or their correlations, or a confusion matrix.

    It keeps every category in view, whichever one a click has filtered by.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._axes = {side: NameAxis(side) for side in ("left", "bottom")}
        super().__init__(workspace, "Heatmap", self._axes)
        self.shown: HeatmapData | None = None
        self._order: tuple[object, tuple[Ints, Ints]] | None = None
        self.kind = narrow(
            choice("Rates in each category, correlations, or the current field's confusions", KINDS)
        )
        self.source = narrow(
            choice("What the values count; the difference is completed less answers", BASES)
        )
        self.orders = QActionGroup(self)
        for name, text in ORDERS.items():
            action = self.orders.addAction(self.menu.addAction(text))
            action.setData(name)
            action.setCheckable(True)
            action.setChecked(name == "project")
        for signal in (self.kind.activated, self.source.activated, self.orders.triggered):
            signal.connect(self._rearrange)
        self._image = pg.ImageItem(axisOrder="row-major")
        self.plot.addItem(self._image)
        self._marks = HeatmapMarks()
        self.plot.addItem(self._marks)
        self._confused: Field | None = None
        workspace.selection.moved.connect(self._follow_field)
        self.plot.invertY()
        self.plot.scene().sigMouseMoved.connect(self._hover)
        self.plot.scene().sigMouseClicked.connect(self._click)
        self.readout.setToolTip(tooltip("Click a cell to see its items. The wheel zooms."))
        self.setLayout(
            column(
                row((self.kind, 1), (self.source, 1), self.more),
                (self.stack, 1),
                self.readout,
                margin=4,
            )
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._axes["left"].setWidth(min(max(self.width() // 7, 68), 150))
        self._axes["bottom"].setHeight(min(max(self.height() // 6, 54), 120))

    def _rearrange(self) -> None:
        self._order = None
        self.source.setEnabled(self.kind.currentData() != "confusion")
        self.refresh()

    def _follow_field(self) -> None:
        if (
            self.kind.currentData() == "confusion"
            and self.workspace.selection.field is not self._confused
        ):
            self._rearrange()

    def _scope(self) -> SheetSlice:
        selection = self.workspace.selection
        wider = replace(selection.filter, category=NONE, picks=None)
        return self.workspace.scope(ATTRIBUTES, selection.passing(wider)[1])

    def work(self) -> Callable[[], Any]:
        known = self._order
        kind = self.kind.currentData()
        field = self._confused = self.workspace.selection.field
        basis = self.source.currentData()
        by = self.orders.checkedAction().data()

        def compute() -> Any:
            found: HeatmapData | str = "Add a field to see which of its options are confused."
            if kind != "confusion":
                found = (rates_map if kind == "rates" else together_map)(self._scope(), basis)
            elif field:
                found = confusion_map(self._scope(), field)
            if isinstance(found, str):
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
        self._marks.show_for(shown)
        shares = np.nan_to_num((shown.values + 1) / 2 if shown.signed else shown.values)
        colours = (DIVERGING if shown.signed else pg.colormap.get("viridis")).getLookupTable(
            nPts=256, alpha=True
        )
        pixels = colours[(255 * shares.clip(0, 1)).astype(int)].astype(np.float32)
        pixels[shown.counts < FEW_ANSWERS, :3] *= 1 - FADE
        pixels[shown.counts < FEW_ANSWERS, :3] += FADE * GREY
        pixels[np.isnan(shown.values)] = 0
        self._image.setImage(pixels.astype(np.uint8), levels=(0, 255))
        if resized:
            height, width = shown.values.shape
            self.plot.setLimits(xMin=0, xMax=width, yMin=0, yMax=height, minXRange=1, minYRange=1)
            self.plot.setRange(QRectF(0, 0, width, height), padding=0)
        if not self.plot.underMouse():
            scale = "blue -1, red 1" if shown.signed else "dark 0 %, yellow 100 %"
            legend = f"{scale}; greyed: under {FEW_ANSWERS} answers"
            self.readout.say(legend if shown.tallies is None else shown.title)

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        view = self.plot.getViewBox()
        point = view.mapSceneToView(position)
        y = math.floor(point.y())
        x = math.floor(point.x())
        inside = self.shown and view.sceneBoundingRect().contains(position)
        return (
            (y, x)
            if inside
            and self.shown
            and 0 <= y < len(self.shown.rows)
            and 0 <= x < len(self.shown.columns)
            else None
        )

    def _hover(self, position: QPointF) -> None:
        if (cell := self._cell_at(position)) and (shown := self.shown):
            if shown.tallies is not None:
                self.readout.say(
                    f"{counted(shown.tallies[cell], 'item')} {_confusion_text(shown, *cell)}"
                )
                return
            value = shown.values[cell]
            answers = counted(int(shown.counts[cell]), "answer")
            text = (
                "no value"
                if np.isnan(value)
                else f"{value:+.2f}"
                if shown.signed
                else f"{100 * value:.0f} %"
            )
            names = f"{shown.column_names[cell[1]]} | {shown.row_names[cell[0]]}"
            self.readout.say(
                f"{text} · {names} · {answers} of {counted(shown.sizes[cell[0]], 'item')}"
            )

    def _click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (
            cell := self._cell_at(event.scenePos())
        ):
            self.show_cell(*cell)

    def show_cell(self, down: int, across: int) -> None:
        """Filter to a cell's items: of its category, with both its attributes, or so confused."""
        if not (shown := self.shown):
            return
        selection = self.workspace.selection
        first = int(shown.rows[down])
        attribute = int(shown.columns[across])
        if shown.tallies is not None and (field := self._confused):
            guesses = painting_meanwhile(partial(Guesses.of, self._scope(), field))
            rows = guesses.items_in(first, attribute)
            picks = PickedRows(_confusion_text(shown, down, across), ATTRIBUTES, rows)
            selection.set_filter(replace(selection.filter, category=NONE, picks=picks))
            self.picked.emit()
            return
        if self.kind.currentData() == "rates":
            wanted = replace(selection.filter, category=first, picks=None)
        else:
            answers_only = self.source.currentData() == "answers"

            def both() -> Ints:
                cells = self.workspace.cells(
                    ATTRIBUTES, self._scope().rows, np.unique([first, attribute])
                )
                return cells.rows[
                    ((cells.said[0] if answers_only else cells.completed) == YES).all(axis=1)
                ]

            caption = f"{shown.row_names[down]} and {shown.column_names[across]}"
            picks = PickedRows(caption, ATTRIBUTES, painting_meanwhile(both))
            wanted = replace(selection.filter, category=NONE, picks=picks)
        if field := self.workspace.labels.fields.get(attribute):
            option = int(field.values_of(np.array(attribute))) if field.is_choice else OPEN
            selection.pick_field(field, option)
        selection.set_filter(wanted)
        self.picked.emit()
