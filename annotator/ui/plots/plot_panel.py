"""What the plots share: redrawing on another thread, a menu, and a message for too few data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QPalette, QPen
from PySide6.QtWidgets import QMenu, QStackedWidget, QToolButton, QWidget

from annotator.ui.state import Selection, Summaries
from annotator.ui.widgets.basic import ElidedLabel, column, described, label, row
from annotator.ui.widgets.docks import LazyPanel
from annotator.ui.widgets.threads import throttled


class PlotPanel(LazyPanel):
    """The base of the live plots. A subclass supplies `work` and `draw`."""

    enlarge = Signal()
    save_wanted = Signal(str, object)
    """Sent with the plot's name and its `numbers`."""
    picked = Signal()
    """Sent when a click has set the filter to the items behind part of the plot."""

    def __init__(
        self,
        summaries: Summaries,
        selection: Selection,
        name: str,
        axes: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self._summaries = summaries
        self._selection = selection
        self.numbers: Any = None
        """What is drawn, as `report.figures` takes it."""
        self.plot = pg.PlotWidget(axisItems=axes, enableMenu=False)
        self.plot.setAccessibleName(name)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.hideButtons()
        self.plot.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.message = label()
        self.readout = ElidedLabel(faint=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(8)
        self.message.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.stack = QStackedWidget()
        self.stack.setMinimumSize(140, 80)
        self.stack.addWidget(self.message)
        self.page = column((self.plot, 1))
        page = QWidget()
        page.setLayout(self.page)
        self.stack.addWidget(page)
        self.menu = QMenu(self)
        self.more = described(QToolButton(autoRaise=True), "More", "Enlarge, save and more")
        self.more.setText("More")
        self.more.setMenu(self.menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._top = row(self.more)
        self.setLayout(column(self._top, (self.stack, 1), margin=4))
        self.menu.addAction("Enlarge, or go back", self.enlarge.emit)
        self._save = self.menu.addAction(
            "Save as a figure, or its numbers…", lambda: self.save_wanted.emit(name, self.numbers)
        )
        self.menu.addSeparator()
        self.refresh = throttled(self, 120, self._compute)
        for signal in (summaries.outdated, selection.listed, self.awaited):
            signal.connect(self.refresh)
        self._recolour()

    def work(self) -> Callable[[], Any]:
        """Return the function that computes the plot's data on another thread.

        If that returns a text, the text is shown in place of the plot.
        """
        raise NotImplementedError

    def draw(self, result: Any) -> None:
        """Plot the data that the function from `work` computed."""
        raise NotImplementedError

    def add_control(self, widget: QWidget) -> None:
        """Put a widget in the line above the plot."""
        self._top.insertWidget(self._top.indexOf(self.more), widget, 1)

    def show_items(self, **conditions: Any) -> None:
        """Change these conditions of the filter, to show the items behind part of the plot."""
        self._selection.set_filter(replace(self._selection.filter, **conditions))
        self.picked.emit()

    def pen(self, colour: object) -> QPen:
        """A pen for lines, scaled because pyqtgraph measures them in the screen's own pixels."""
        return pg.mkPen(colour, width=2 * self.devicePixelRatioF())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu.popup(event.globalPos())

    def _recolour(self) -> None:
        self.plot.setBackground(self.palette().base().color())
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        for side in ("left", "bottom"):
            axis = self.plot.getAxis(side)
            axis.setPen(self.palette().mid().color())
            axis.setTextPen(self.palette().text().color())
            axis.setTickFont(font)

    def _compute(self) -> None:
        if self.is_watched:
            self._summaries.submit(id(self), self.work(), self._show)

    def _show(self, result: Any) -> None:
        if isinstance(result, str):
            self.message.setText(result)
            self.readout.say("")
        else:
            self.numbers = result
            self.draw(result)
        self._save.setEnabled(not isinstance(result, str))
        self.stack.setCurrentIndex(0 if isinstance(result, str) else 1)
        self.set_content(not isinstance(result, str))
