"""For each field, whether the model helps and how many more answers it is likely to need."""

from collections.abc import Callable

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from annotator.common.wording import counted
from annotator.labels.kinds import ATTRIBUTES
from annotator.project.summaries import Outlook, figure_text, outlooks
from annotator.ui.state import Document, LiveEstimates, Summaries
from annotator.ui.widgets.basic import button, choosable_table, described, fill_table, label, row
from annotator.ui.widgets.forms import InfoDialog

HEADINGS = ("Field", "Answers", "Model, %", "Commonest, %", "More answers", "Verdict")


def _verdict(outlook: Outlook, tuned: bool) -> str:
    if outlook.lacks_noes:
        return "Needs some noes"
    if outlook.helps is None:
        return "Not learnt yet"
    if not outlook.helps:
        return "Not learnt: the model does not help"
    return "Learnt, and tuning helps" if tuned else "Learnt"


class OutlookDialog(InfoDialog):
    """Lists the fields' outlooks. `answer_through` starts on one field, given its key."""

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        estimates: LiveEstimates,
        summaries: Summaries,
        aim: float,
        answer_through: Callable[[int], object],
    ) -> None:
        self._document = document
        self._estimates = estimates
        self._answer_through = answer_through
        self._outlooks: dict[int, Outlook] = {}
        self.aim = described(QDoubleSpinBox(), "The share of each field that should be right")
        self.aim.setRange(50, 100)
        self.aim.setDecimals(1)
        self.aim.setSuffix(" %")
        self.aim.setValue(aim)
        self.table = choosable_table(HEADINGS)
        self._total = label(wrap=False)
        through = button(
            "Answer straight through", "Ask the chosen field of one item after another", self._start
        )
        note = (
            "“Model” is how often it guessed an answer that it had not seen, and “Commonest” how "
            "often always guessing the commonest value would. Questions pick hard items, which "
            "lowers both."
        )
        foot = row(label("To have each field", wrap=False), self.aim, (self._total, 1), through)
        super().__init__(parent, "What is learnt", label(note), (self.table, 1), foot)
        self.resize(720, 420)
        self.aim.valueChanged.connect(self._show)
        summaries.submit(
            OutlookDialog, lambda: outlooks(summaries.scope(ATTRIBUTES)), self._receive
        )

    def _receive(self, found: dict[int, Outlook]) -> None:
        self._outlooks = found
        self._show()
        unhelped = (place for place, outlook in enumerate(found.values()) if outlook.helps is False)
        self.table.selectRow(next(unhelped, 0))

    def _show(self) -> None:
        rows = []
        needs = []
        for key, outlook in self._outlooks.items():
            needs.append(outlook.answers_for(self.aim.value()))
            texts = (
                self._document.labels.value_name(ATTRIBUTES, key),
                f"{outlook.answered:,}",
                figure_text("accuracy", outlook.accuracy),
                figure_text("commonest", outlook.commonest_accuracy),
                "" if needs[-1] is None else f"{needs[-1]:,}",
                _verdict(outlook, key in self._estimates[ATTRIBUTES].tuned_fields),
            )
            rows.append(texts)
        fill_table(self.table, rows)
        more = sum(filter(None, needs))
        total = f"about {counted(more, 'more answer')}" if more else "probably reached"
        self._total.setText(f"right: {'answer each field first' if None in needs else total}")

    def _start(self) -> None:
        if (place := self.table.currentRow()) >= 0:
            key = list(self._outlooks)[place]
            self.accept()
            self._answer_through(key)
