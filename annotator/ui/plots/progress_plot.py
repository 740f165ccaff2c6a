"""The expected number of wrong cells, against the number of answers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from annotator.common.arrays import Floats
from annotator.ui.plots.plot_panel import PlotPanel
from annotator.ui.state import Selection, Summaries
from annotator.ui.state.tally import Tally
from annotator.ui.widgets.basic import tooltip
from annotator.ui.widgets.theme import ESTIMATE


class ProgressPlot(PlotPanel):
    """Plots how the expected number of wrong cells changes as answers are given."""

    def __init__(self, summaries: Summaries, selection: Selection, tally: Tally) -> None:
        super().__init__(summaries, selection, "Expected wrong cells against answers")
        self._tally = tally
        self.line = self.plot.plot(pen=self.pen(ESTIMATE))
        self.plot.setMouseEnabled(False, False)
        self.plot.setLabel("bottom", "answers")
        self.plot.setLabel("left", "wrong cells")
        self.plot.getAxis("left").enableAutoSIPrefix(False)
        self.plot.getAxis("bottom").enableAutoSIPrefix(False)
        self.plot.getAxis("bottom").setTickDensity(0.5)
        self.plot.setToolTip(tooltip("The model's own opinion. An audit (Shift+A) checks it."))
        self.add_control(self.readout)
        tally.counted.connect(self.refresh)

    def work(self) -> Callable[[], Any]:
        points = np.array(self._tally.history)
        too_few = "Keep answering to see the expected number of wrong cells fall."
        return lambda: points if len(points) > 1 else too_few

    def draw(self, result: Floats) -> None:
        self.line.setData(*result.T)
        # Wide enough for whole numbers on the axis.
        self.plot.setXRange(result[0, 0], max(result[-1, 0], result[0, 0] + 20))
        self.plot.setYRange(0, 1.1 * max(result[:, 1].max(), 1))
        self.readout.say(f"About {result[-1, 1]:,.0f} wrong after {result[-1, 0]:,.0f} answers")
