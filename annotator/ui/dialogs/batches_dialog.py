"""What each import's items still need."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from annotator.project.summaries import BATCH_HEADINGS, BatchNeeds
from annotator.ui.widgets.basic import button, choosable_table, fill_table, label, row
from annotator.ui.widgets.forms import InfoDialog


class BatchesDialog(InfoDialog):
    """Lists the batches. `show` and `ask_about` are given the chosen one's name."""

    def __init__(
        self,
        parent: QWidget,
        is_analysing: bool,
        show: Callable[[str], object],
        ask_about: Callable[[str], object],
    ) -> None:
        self._names: list[str] = []
        self.table = choosable_table(BATCH_HEADINGS)
        note = (
            "A batch is the items that one import added. Unfamiliar items are unlike anything "
            "answered, so their estimates may be worse than expected. Questions take them first."
        )
        if is_analysing:
            note += " The pictures are still being analysed, so these figures will change."
        actions = row(
            None,
            button("Show", "Filter by the chosen batch", partial(self._start, show)),
            button(
                "Ask about it", "Ask questions on the chosen batch", partial(self._start, ask_about)
            ),
        )
        super().__init__(parent, "Batches", label(note), (self.table, 1), actions)
        self.resize(680, 340)
        self.table.activated.connect(lambda: self._start(show))
        self.table.setFocus()

    def list_needs(self, found: list[BatchNeeds]) -> None:
        self._names = [needs.name for needs in found]
        fill_table(self.table, [needs.texts for needs in found])
        self.table.selectRow(len(found) - 1)

    def _start(self, action: Callable[[str], object]) -> None:
        if (place := self.table.currentRow()) >= 0:
            self.accept()
            action(self._names[place])
