"""The table's score and its interval, against the number of answers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from annotator.common.arrays import Floats
from annotator.project.quality import lowest_shown
from annotator.ui.plots.plot_panel import PlotPanel
from annotator.ui.state import LiveQuality, Selection, Summaries
from annotator.ui.widgets.theme import ACCENT, ESTIMATE, faded


class QualityPlot(PlotPanel):
    def __init__(self, summaries: Summaries, selection: Selection, quality: LiveQuality) -> None:
        super().__init__(summaries, selection, "Quality")
        self._quality = quality
        self._ends = [pg.PlotCurveItem(), pg.PlotCurveItem()]
        self.plot.addItem(pg.FillBetweenItem(*self._ends, brush=faded(ESTIMATE, 0.2)))
        self.line = self.plot.plot(pen=self.pen(ESTIMATE))
        dashed = self.pen(ACCENT)
        dashed.setStyle(Qt.PenStyle.DashLine)
        self._aim = self.plot.addLine(y=0, pen=dashed)
        self.plot.setMouseEnabled(False, False)
        for side, text in (("bottom", "answers"), ("left", "score")):
            self.plot.setLabel(side, text)
            self.plot.getAxis(side).enableAutoSIPrefix(False)
        self.plot.getAxis("bottom").setTickDensity(0.5)
        self.add_control(self.readout)
        # It is in a view that has the whole window already.
        self.menu.removeAction(self.menu.actions()[0])
        quality.changed.connect(self.refresh)

    def work(self) -> Callable[[], Any]:
        points = np.array(self._quality.checking.history_up_to(self._quality.now))
        return lambda: points if len(points) > 1 else "Keep answering to see the score rise."

    def draw(self, result: Floats) -> None:
        answers, values, *ends = result.T
        aim = self._quality.now.aim
        self.line.setData(answers, values)
        for curve, end in zip(self._ends, ends, strict=True):
            curve.setData(answers, end)
        self._aim.setValue(aim)
        # Wide enough for whole numbers on the axis.
        self.plot.setXRange(answers[0], max(answers[-1], answers[0] + 20))
        self.plot.setYRange(lowest_shown(min(values.min(), aim)), 100)
        self.readout.say("The table's score, its 95 % interval (shaded) and its aim (dashed)")
