"""What the plots share: redrawing off the window's thread, and a message when data are too few."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QStackedWidget, QWidget

from annotator.ui.threads import soon
from annotator.ui.widgets import Line, column, label
from annotator.ui.workspace import Workspace


class PlotPanel(QWidget):
    def __init__(self, space: Workspace, name: str, axes: dict[str, Any] | None = None) -> None:
        super().__init__()
        self.space = space
        self.plot = pg.PlotWidget(axisItems=axes, enableMenu=False)
        self.plot.setAccessibleName(name)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.message, self.readout = label(), Line(faint=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(8)
        self.message.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.stack = QStackedWidget()
        self.stack.setMinimumSize(140, 80)
        self.stack.addWidget(self.message)
        self.page, page = column((self.plot, 1)), QWidget()
        page.setLayout(self.page)
        self.stack.addWidget(page)
        self.refresh = soon(self, 120, self._compute)
        for signal in (space.edited, space.estimated, space.selection.listed):
            signal.connect(self.refresh)
        self._recolour()

    def work(self) -> Callable[[], Any]:
        """What to compute on another thread; a text result is shown in place of the plot."""
        raise NotImplementedError

    def draw(self, result: Any) -> None:
        raise NotImplementedError

    def showEvent(self, event: QEvent) -> None:
        self.refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()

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
        if self.isVisible():
            self.space.summaries.submit(id(self), self.work(), self._show)

    def _show(self, result: Any) -> None:
        if isinstance(result, str):
            self.message.setText(result)
            self.readout.say("")
        else:
            self.draw(result)
        self.stack.setCurrentIndex(0 if isinstance(result, str) else 1)
