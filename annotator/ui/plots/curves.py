"""Precision-recall curves of held-out predictions, and the threshold that export uses."""

import html
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QLabel, QToolButton

from annotator.common.wording import counted
from annotator.labels.edits import operations
from annotator.labels.estimates import EVEN
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.tables import NONE
from annotator.labels.views.filtering.filter import PickedRows
from annotator.project.summaries import FEWEST, CurveSet, NamedCurve, curve_set
from annotator.project.workers.comparison import MethodComparison
from annotator.ui.plots.plot_panel import PlotPanel
from annotator.ui.state import Document, LiveEstimates, LiveQuality, Notices, Selection, Summaries
from annotator.ui.widgets.basic import SheetChoice, described, narrow, row, tooltip
from annotator.ui.widgets.forms import Form, FormRows
from annotator.ui.widgets.theme import ACCENT, ESTIMATE
from annotator.ui.widgets.threads import Inbox

COLOURS = [ESTIMATE.name(), ACCENT.name(), "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#999933"]
# As pyqtgraph names them, and as the legend writes them.
SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "t": "▼", "star": "★", "+": "✚"}
FEW_ABOVE = 20
LONGEST_NAME = 28
BIAS = (
    "Solid curves are of answers, each predicted by a model that has not seen it. Questions pick "
    "hard cells, which lowers these. Dashed curves are what the open cells should give, by the "
    "model's chances as the checks have corrected them."
)
TOO_FEW = {
    ATTRIBUTES: f"A curve needs at least {FEWEST} yeses and {FEWEST} noes. Keep answering.",
    TAGS: f"A curve needs at least {FEWEST} yeses and {FEWEST} noes. Reject wrong suggestions, "
    "or press F when an image has all its tags.",
}


def _legend_text(line: NamedCurve) -> str:
    """A caption as markup that stays on one line. An option does without its field's name."""
    short = line._replace(name=line.name.rpartition("=")[2][:LONGEST_NAME])
    return html.escape(short.caption).replace(" ", "&nbsp;")


class Curves(PlotPanel):
    """The precision-recall plot, with a point to drag that sets the threshold."""

    def __init__(
        self,
        document: Document,
        estimates: LiveEstimates,
        quality: LiveQuality,
        summaries: Summaries,
        selection: Selection,
        notices: Notices,
    ) -> None:
        super().__init__(summaries, selection, "Precision-recall curves")
        self._document = document
        self._estimates = estimates
        self._quality = quality
        self._notices = notices
        self.what = narrow(SheetChoice("Which model to judge"))
        self.drawn: CurveSet | None = None
        self._tag = NONE
        self._attributes = [NONE]
        self.comparison = MethodComparison(
            document.project, Inbox(self, self._take_comparison).deliver
        )
        self.menu.addAction("Set the threshold for a precision…", self._ask_precision)
        self.menu.addAction("Let the model choose the threshold", lambda: self.set_threshold(EVEN))
        self.compare = self.menu.addAction("Overlay the other methods", self._compare)
        self.confirmed = self.menu.addAction("Count confirmed guesses", self.refresh)
        for option in (self.compare, self.confirmed):
            option.setCheckable(True)
        self.confirmed.setChecked(True)

        self.plot.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.05)
        self.plot.setMouseEnabled(False, False)
        self.plot.setToolTip(
            tooltip("Drag the point to set the threshold. Select several fields to overlay them.")
        )
        self.plot.getAxis("bottom").setTicks([[(0, "0"), (0.5, "recall"), (1, "1")]])
        self.plot.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.plot.setLabel("left", "precision")
        self.plot.getAxis("left").enableAutoSIPrefix(False)
        self.lines = [self.plot.plot() for _ in COLOURS]
        self._marks = [
            self.plot.plot(pen=None, symbol=symbol, symbolBrush=colour, symbolPen=None)
            for symbol, colour in zip(SYMBOLS, COLOURS, strict=True)
        ]
        self.point = pg.TargetItem(size=12, symbol="o", pen="k", brush=ACCENT, hoverBrush="w")
        self.plot.addItem(self.point)
        self.point.sigPositionChanged.connect(self._slide)
        self.point.sigPositionChangeFinished.connect(self._drop)

        self.legend = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.legend.setMinimumWidth(1)
        self.legend.setToolTip(tooltip(f"AP is the average precision. {BIAS}"))
        self.errors = {value: described(QToolButton(), "Show these items") for value in (NO, YES)}
        for value, tool in self.errors.items():
            tool.clicked.connect(lambda _=False, value=value: self.show_errors(value))
        self.page.setSpacing(0)
        for part in (row(self.legend), row(self.readout), row(*self.errors.values(), None)):
            self.page.addLayout(part)
        self.add_control(self.what)
        self.what.activated.connect(self._compare)
        selection.moved.connect(self._follow_attributes)
        quality.corrected.connect(self.refresh)
        self._follow_attributes()

    def follow_tag(self, tag: int) -> None:
        if tag not in (NONE, self._tag):
            self._tag = tag
            self.refresh()

    def _follow_attributes(self) -> None:
        """Follow the selected fields. A choice stands for its options, the picked one first."""
        selection = self._selection
        chosen = []
        for key in dict.fromkeys([selection.fields.current, *selection.fields.rows.tolist()]):
            if (field := self._document.labels.fields.get(key)) and not field.is_category:
                if field is selection.field and selection.option != OPEN:
                    chosen.append(int(field.terms[selection.option]))
                chosen += field.terms.tolist()
        if (chosen := list(dict.fromkeys(chosen))) != self._attributes:
            self._attributes = chosen
            self.refresh()

    def _compare(self) -> None:
        if self.compare.isChecked():
            self.comparison.start(self.what.chosen)
        else:
            self.comparison.stop()
        self.refresh()

    def _take_comparison(self, message: object) -> None:
        if problem := self.comparison.receive(message):
            self._notices.failed.emit(f"Comparing methods: {problem}")
        self.refresh()

    def work(self) -> Callable[[], Any]:
        what = self.what.chosen
        selection = self._selection
        terms = self._document.labels.terms(what)
        wider = replace(selection.filter, picks=None)
        confirmed = self.confirmed.isChecked()
        wanted = self._attributes if what.has_items else [self._tag]
        chosen = [term for term in wanted if term in terms.live()][: len(COLOURS) - 3]
        methods = dict(self.comparison.fitted)
        loading = self._estimates[what].revision < 0 and not self._estimates.up_to_date(what)

        def compute() -> CurveSet | str:
            scope = self._summaries.scope(what, selection.passing(wider)[what.has_items])
            empty_text = "Waiting for the first estimates…" if loading else TOO_FEW[what]
            return curve_set(scope, self._quality.now, chosen, confirmed, methods) or empty_text

        return compute

    def draw(self, result: CurveSet) -> None:
        self.drawn = result
        self.numbers = result.lines
        own = result.own
        for index, item in enumerate(self.lines):
            line = result.lines[index] if index < len(result.lines) else None
            item.setData(*(line.steps() if line else ([], [])))
            pen = self.pen(COLOURS[index])
            if line and line.is_expected:
                pen.setStyle(Qt.PenStyle.DashLine)
            item.setPen(pen)
            self._marks[index].setData(
                *(line.marks(index, len(result.lines)) if line else ([], []))
            )
        keys = [
            f'<span style="color: {colour}">{symbol}</span>&nbsp;{_legend_text(line)}'
            for colour, symbol, line in zip(COLOURS, SYMBOLS.values(), result.lines, strict=False)
        ]
        self.legend.setText(" &nbsp;".join(keys) + " Fitting more…" * bool(self.comparison.waiting))
        self.point.setVisible(bool(own))
        self.readout.setVisible(bool(own))
        for value, noun in ((NO, "wrongly yes"), (YES, "missed")):
            self.errors[value].setText(f"{len(result.wrong[value]):,} {noun}")
            self.errors[value].setVisible(bool(own))
        if own and not self.point.moving:
            self._put_point(own, own.place_of(result.threshold), result.threshold)

    def _put_point(self, own: NamedCurve, place: int, threshold: float) -> None:
        recall, precision = (
            (own.curve.recall[place], own.curve.precision[place]) if place >= 0 else (0, 1)
        )
        self.point.blockSignals(True)
        self.point.setPos(recall, precision)
        self.point.blockSignals(False)
        outcome = f"{100 * precision:.0f} % right, {100 * recall:.0f} % found"
        outcome = outcome if place >= 0 else "none so far"
        self.readout.say(f"Yes from {100 * threshold:.0f} %: {outcome}")

    def _slide(self) -> float | None:
        """Keeps the point on its curve, and returns the threshold there."""
        if not (own := self.drawn.own if self.drawn else None):
            return None
        at = self.point.pos()
        place = int(np.argmin(np.hypot(own.curve.recall - at.x(), own.curve.precision - at.y())))
        self._put_point(own, place, threshold := float(own.curve.thresholds[place]))
        return threshold

    def _drop(self) -> None:
        if (threshold := self._slide()) is not None:
            self.set_threshold(threshold)

    def set_threshold(self, threshold: float) -> None:
        if self.drawn and self.drawn.term != NONE:
            self._document.do(operations.set_threshold, self.drawn.what, self.drawn.term, threshold)

    def aim_for(self, precision: float) -> None:
        """Set the lowest threshold that reaches a precision, or say why there is none."""
        warn = self._notices.failed.emit
        if not (own := self.drawn.own if self.drawn else None):
            warn("Choose an attribute or tag that has enough answers for a curve.")
        elif (threshold := own.cut_for(precision)) is None:
            warn(f"No threshold gives “{own.name}” a precision of {precision:g}.")
        else:
            self.set_threshold(threshold)
            if (above := own.answers_from(threshold)) < FEW_ABOVE:
                few = f"Only {counted(above, 'answer')} of “{own.name}” reached that threshold"
                warn(f"{few}, so its precision is uncertain.")

    def _ask_precision(self) -> None:
        wanted = QDoubleSpinBox(decimals=3, maximum=1, singleStep=0.01, value=0.95)
        fields: FormRows = {"Precision of at least": described(wanted, "Precision")}
        note = "Sets the lowest threshold at which held-out answers reach it."
        form = Form(self, "Threshold", "Set", fields, note)
        if form.exec():
            self.aim_for(wanted.value())

    def show_errors(self, answer: int) -> None:
        """Filter to the false negatives if `answer` is YES, or else the false positives."""
        if (drawn := self.drawn) and drawn.own:
            caption = f"{drawn.own.name}: {'missed' if answer == YES else 'wrongly yes'}"
            self.show_items(picks=PickedRows(caption, drawn.what, drawn.wrong[answer]))
