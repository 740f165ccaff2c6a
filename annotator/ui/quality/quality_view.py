"""The view of quality: each field's score, aim and state, and the score against the work."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QPlainTextEdit, QSizePolicy, QWidget

from annotator.labels.edits.guideline_operations import set_aim
from annotator.labels.kinds import TAGS
from annotator.labels.views.aims import AimHolder, aim_of
from annotator.project.quality import (
    HEADINGS,
    METHOD,
    STATES,
    FieldQuality,
    advice,
    proven_so_far,
    quality_table,
    wholly_right,
)
from annotator.ui.guided.question_bar import key_button
from annotator.ui.quality.interval_bars import IntervalBars
from annotator.ui.quality.quality_plot import QualityPlot
from annotator.ui.state import Document, LiveQuality
from annotator.ui.widgets.basic import (
    button,
    choosable_table,
    column,
    described,
    fill_table,
    heading,
    label,
    row,
)


class QualityView(QWidget):
    finished = Signal()
    """Sent when the person leaves the view."""
    through_wanted = Signal(int)
    """Sent with the key of a field that is to be answered straight through."""

    def __init__(self, document: Document, quality: LiveQuality, plot: QualityPlot) -> None:
        super().__init__()
        self._document = document
        self._quality = quality
        self._fields: tuple[FieldQuality, ...] = ()
        self.plot = plot
        self.verdict = label()
        self.advice = label()
        self.table = choosable_table(HEADINGS)
        self._bars = IntervalBars(self.table)
        self._aim_name = label(wrap=False)
        self.aim = described(
            QDoubleSpinBox(decimals=1, maximum=100, singleStep=5),
            "Aim",
            "For a choice the percentage right, and for a yes/no field or the tags F1. 0 is none.",
        )
        self.aim.setKeyboardTracking(False)
        self.lowering = button("", "An aim that little more work would prove", self._lower_aim)
        self.through = button(
            "Answer straight through", "Ask this field of one item after another", self._go_through
        )
        method = described(QPlainTextEdit(METHOD, readOnly=True), "Method", "To copy into a paper")
        method.setTabChangesFocus(True)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for part in (plot, method):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        back = key_button("Back", "Esc", "Return to labelling", self.escape)
        self.setLayout(
            column(
                row((heading("Quality"), 1), back),
                self.verdict,
                (self.table, 4),
                row(self._aim_name, self.aim, self.lowering, self.through, None),
                self.advice,
                (
                    row(
                        (plot, 3), (column(6, label("How this is measured"), 4, (method, 1), 4), 2)
                    ),
                    4,
                ),
                margin=10,
            )
        )
        self.setFocusProxy(self.table)
        self.table.itemSelectionChanged.connect(self._show_chosen)
        self.table.activated.connect(self._edit_aim)
        self.aim.valueChanged.connect(self._set_aim)
        self.aim.editingFinished.connect(
            lambda: self.table.setFocus() if self.aim.hasFocus() else None
        )
        quality.changed.connect(lambda: self._show() if self.isVisible() else None)

    def begin(self) -> None:
        """Show the figures, and choose the first field that is in trouble."""
        self._show()
        self.plot.refresh()
        texts = [advice(field) for field in self._fields]
        self.table.selectRow(next((place for place, text in enumerate(texts, 1) if text), 0))

    def end(self) -> None:
        self.aim.interpretText()

    def escape(self) -> None:
        self.finished.emit()

    def _show(self) -> None:
        quality = self._quality.now
        self._fields = quality.fields
        if quality.fields:
            self.verdict.setText(f"{proven_so_far(quality)} {wholly_right(quality)}")
        else:
            self.verdict.setText("There are no fields or tags to judge yet.")
        self._bars.show_rows([quality, *quality.fields])
        headings, *rows = quality_table(quality)
        self.table.setColumnCount(len(headings) + 1)
        self.table.setHorizontalHeaderLabels([*headings, f"From {self._bars.start:g} to 100"])
        for place in range(len(headings) + 1):
            is_last = place == len(headings)
            self.table.setItemDelegateForColumn(
                place, self._bars if is_last else self.table.itemDelegate()
            )
        fill_table(self.table, rows)
        self._show_chosen()

    def _chosen(self) -> FieldQuality | None:
        """None for the whole table."""
        place = self.table.currentRow() - 1
        return self._fields[place] if 0 <= place < len(self._fields) else None

    def _holder(self) -> AimHolder:
        if not (field := self._chosen()):
            return None
        what, key = field.subject
        return self._document.labels.fields.get(key) if what.has_items else TAGS

    def _show_chosen(self) -> None:
        field = self._chosen()
        self._aim_name.setText(f"Aim for {field.name[:40] if field else 'every field'}")
        if not self.aim.hasFocus():
            self.aim.blockSignals(True)
            self.aim.setValue(aim_of(self._document.labels, self._holder()))
            self.aim.blockSignals(False)
        text = advice(field) if field else ""
        state = (field or self._quality.now).state
        self.advice.setText(text or f"{state.capitalize()}: {STATES[state]}")
        lower = field.lower_aim if field and state == "out of reach" else 0
        self.lowering.setText(f"Lower it to {lower:g}")
        self.lowering.setVisible(bool(lower))
        self.through.setVisible(
            bool(field and field.subject.what.has_items and field.doubts.askable)
        )

    def _edit_aim(self) -> None:
        self.aim.setFocus()
        self.aim.selectAll()

    def _set_aim(self, percent: float) -> None:
        if 0 < percent <= 1:
            # It was typed as a share.
            self.aim.setValue(100 * percent)
            return
        holder = self._holder()
        # A field that is given the project's aim follows it from then on.
        is_usual = holder is not None and percent == aim_of(self._document.labels, None)
        self._document.do(set_aim, holder, None if is_usual else percent)

    def _lower_aim(self) -> None:
        if field := self._chosen():
            self.aim.setValue(field.lower_aim)
            self.table.setFocus()

    def _go_through(self) -> None:
        if field := self._chosen():
            self.finished.emit()
            self.through_wanted.emit(field.subject.key)
