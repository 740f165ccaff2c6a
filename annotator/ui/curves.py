"""Precision-recall curves of held-out predictions, live."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from annotator.labels.answers import OPEN, YES, How, What
from annotator.labels.arrays import Floats, Ints
from annotator.labels.tables import NONE
from annotator.learn.metrics import FEWEST, Curve, precision_recall
from annotator.ui.plot_panel import PlotPanel
from annotator.ui.theme import ACCENT, ESTIMATE
from annotator.ui.widgets import Line, choice, column, described, label, row, tooltip
from annotator.ui.workspace import Workspace

POINTS = 300
BIAS = (
    "Questions pick the cells that the model doubts, so these curves look worse than the completed "
    "matrix is. Confirmed guesses make them look better. An audit (Shift+A) has neither bias."
)
TOO_FEW = {
    "attributes": f"A curve needs at least {FEWEST} yeses and {FEWEST} noes. Keep answering.",
    "tags": f"A curve needs at least {FEWEST} yeses and {FEWEST} noes. Reject wrong suggestions, "
    "or press F when an image has all its tags.",
}


class Drawn(NamedTuple):
    curve: Curve
    text: str


def held_out_curve(answers: Ints, estimates: Floats, name: str) -> Drawn | None:
    checked = (answers != OPEN) & ~np.isnan(estimates)
    truth = answers[checked] == YES
    if min(truth.sum(), (~truth).sum()) < FEWEST:
        return None
    curve = precision_recall(truth, estimates[checked])
    keep = np.unique(np.linspace(0, len(curve.recall) - 1, POINTS).astype(int))
    # Also evenly in recall, since most of the distinct scores lie at its very end.
    keep = np.union1d(keep, np.searchsorted(curve.recall, np.linspace(0, 1, POINTS)))
    steps = Curve(np.append(0, curve.recall[keep].repeat(2)[:-1]), curve.precision[keep].repeat(2))
    return Drawn(steps, f"AP {100 * curve.average_precision:.1f} {name} ({len(truth):,} answers)")


class Curves(PlotPanel):
    def __init__(self, space: Workspace) -> None:
        super().__init__(space, "Precision-recall curves")
        self.what = choice("Which model to judge", {"attributes": "Attributes", "tags": "Tags"})
        self.what.activated.connect(self.refresh)
        self._tag = self._attribute = NONE
        self.plot.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.04)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.setToolTip(tooltip("Each answer is predicted by a model that has not seen it."))
        for side, title in (("left", "precision"), ("bottom", "recall")):
            self.plot.getAxis(side).setTicks(
                [[(0, "0"), (0.5, title if side == "bottom" else "0.5"), (1, "1")]]
            )
        self.plot.setLabel("left", "precision")
        self.plot.getAxis("left").enableAutoSIPrefix(False)
        pens = pg.mkPen(ESTIMATE, width=2, style=Qt.PenStyle.DashLine), pg.mkPen(ACCENT, width=2)
        self.lines = [self.plot.plot(pen=pen) for pen in pens]
        self.legends = Line(), Line()
        for colour, mark, legend in zip(
            (ESTIMATE, ACCENT), ("- -", "—"), self.legends, strict=True
        ):
            key = label(mark, wrap=False)
            key.setFixedWidth(20)
            key.setStyleSheet(f"color: {colour.name()}; font-weight: bold")
            self.page.addLayout(row(key, (legend, 1)))
        self.confirmed = described(
            QCheckBox("Confirmed"), "Count answers that only confirm a guess"
        )
        self.confirmed.setChecked(True)
        self.confirmed.clicked.connect(self.refresh)
        bias = Line(faint=True)
        bias.say("Biased by doubtful cells: audit to be sure")
        bias.setToolTip(tooltip(BIAS))
        self.page.addWidget(bias)
        self.setLayout(column(row(self.what, self.confirmed, None), (self.stack, 1), margin=4))
        space.selection.moved.connect(self._follow_attribute)

    def follow_tag(self, tag: int) -> None:
        if tag not in (NONE, self._tag):
            self._tag = tag
            self.refresh()

    def _follow_attribute(self) -> None:
        if self._attribute != self.space.selection.attributes.current:
            self._attribute = self.space.selection.attributes.current
            self.refresh()

    def work(self) -> Callable[[], Any]:
        what: What = self.what.currentData()
        selection, terms = self.space.selection, self.space.labels.terms(what)
        rows, confirmed = selection.shown(what), self.confirmed.isChecked()
        columns, current = (
            terms.live(),
            self._tag if what == "tags" else selection.attributes.current,
        )
        name = terms.name[current] if current in columns else ""

        def compute() -> tuple[Drawn, Drawn | str] | str:
            cells = self.space.cells(what, rows, columns)
            answers = np.where(confirmed | (cells.hows != How.CONFIRMED), cells.answers, OPEN)
            estimates = cells.estimates
            if not (overall := held_out_curve(answers, estimates, "overall")):
                return TOO_FEW[what]
            one = columns == current
            own = held_out_curve(answers[:, one], estimates[:, one], name)
            return overall, own or (f"{name}: too few yeses or noes" if name else "Point at a tag")

        return compute

    def draw(self, result: tuple[Drawn, Drawn | str]) -> None:
        for line, legend, drawn in zip(self.lines, self.legends, result, strict=True):
            line.setData(*(([], []) if isinstance(drawn, str) else drawn.curve))
            legend.say(drawn if isinstance(drawn, str) else drawn.text)
