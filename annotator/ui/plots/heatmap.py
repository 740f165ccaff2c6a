"""How common each attribute is in each category, and which attributes go together, live."""

from collections.abc import Callable

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.wording import counted
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN, YES
from annotator.labels.tables import NONE
from annotator.labels.views.filtering.filter import PickedRows
from annotator.project.summaries import HeatmapData, rates_map, together_map
from annotator.ui.plots.cell_map import CellMap
from annotator.ui.state import Document, LiveEstimates, LiveQuality, Selection, Summaries
from annotator.ui.widgets.basic import choice, narrow
from annotator.ui.widgets.threads import painting_meanwhile

KINDS = {"rates": "How common in each category", "together": "What goes together"}
BASES = {
    "probabilities": "Best estimate, with intervals",
    "completed": "The completed table",
    "answers": "Answers only",
    "difference": "Completed less answers",
}


class Heatmap(CellMap):
    def __init__(
        self,
        document: Document,
        estimates: LiveEstimates,
        quality: LiveQuality,
        summaries: Summaries,
        selection: Selection,
    ) -> None:
        super().__init__(summaries, selection, "Heatmap")
        self.kind = narrow(choice("What the heatmap shows", KINDS))
        self.source = narrow(choice("What its values count", BASES))
        self._document = document
        self._estimates = estimates
        self._quality = quality
        self._had_categories = True
        quality.corrected.connect(self.refresh)
        for box in (self.kind, self.source):
            self.add_control(box)
            box.activated.connect(self.rearrange)

    def finder(self) -> Callable[[], HeatmapData | str]:
        has_categories = len(self._document.labels.categories.live()) > 0
        if has_categories != self._had_categories:
            self._had_categories = has_categories
            self.kind.setCurrentIndex(self.kind.findData("rates" if has_categories else "together"))
        basis = self.source.currentData()
        if self.kind.currentData() == "rates":
            return lambda: rates_map(self.scope(), self._quality.now, basis)
        return lambda: together_map(self.scope(), basis)

    def cell_text(self, shown: HeatmapData, down: int, across: int) -> str:
        value = shown.cell_label(down, across)
        value = value + " %" * (not shown.signed) if value else "no value"
        if shown.intervals is not None:
            low, high = 100 * shown.intervals[down, across]
            value += f" ({low:.0f} to {high:.0f})"
        names = f"{shown.row_names[down]}, {shown.column_names[across]}"
        answers = counted(int(shown.counts[down, across]), "answer")
        return f"{names}: {value}, with {answers} on {counted(shown.sizes[down], 'item')}"

    def show_cell(self, down: int, across: int) -> None:
        """Filter to a cell's items: of its category, or with both its attributes."""
        if not (shown := self.shown):
            return
        first = int(shown.rows[down])
        attribute = int(shown.columns[across])
        answers_only = self.source.currentData() == "answers"

        def both() -> Ints:
            columns = np.unique([first, attribute])
            cells = self._estimates.cells(ATTRIBUTES, self.scope().rows, columns)
            values = cells.said[0] if answers_only else cells.completed
            return cells.rows[(values == YES).all(axis=1)]

        if field := self._document.labels.fields.get(attribute):
            option = int(field.values_of(np.array(attribute))) if field.is_choice else OPEN
            self._selection.pick_field(field, option)
        if self.kind.currentData() == "rates":
            self.show_items(category=first, picks=None)
        else:
            caption = f"{shown.row_names[down]} and {shown.column_names[across]}"
            picks = PickedRows(caption, ATTRIBUTES, painting_meanwhile(both))
            self.show_items(category=NONE, picks=picks)
