"""Which of the current field's options the model confuses, live."""

from collections.abc import Callable
from functools import partial
from typing import Any

from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.tables import NONE
from annotator.labels.views.filtering.filter import PickedRows
from annotator.project.summaries import Guesses, HeatmapData, confusion_map
from annotator.ui.plots.cell_map import CellMap
from annotator.ui.state import Selection, Summaries
from annotator.ui.widgets.basic import ElidedLabel
from annotator.ui.widgets.threads import painting_meanwhile


def _confusion_text(shown: HeatmapData, down: int, across: int) -> str:
    return f"answered “{shown.row_names[down]}”, guessed “{shown.column_names[across]}”"


class ConfusionMap(CellMap):
    def __init__(self, summaries: Summaries, selection: Selection) -> None:
        super().__init__(summaries, selection, "Confusions")
        self._title = ElidedLabel()
        self.add_control(self._title)
        self._field: Field | None = None
        selection.moved.connect(self._follow_field)

    def finder(self) -> Callable[[], HeatmapData | str]:
        field = self._field = self._selection.field
        if not field:
            return lambda: "Add a field to see which of its options are confused."
        if not (self.shown and self.shown.title.startswith(field.name)):
            self._title.say(field.name)
        return lambda: confusion_map(self.scope(), field)

    def draw(self, result: Any) -> None:
        super().draw(result)
        self._title.say(result[0].title)

    def cell_text(self, shown: HeatmapData, down: int, across: int) -> str:
        return f"{shown.cell_label(down, across) or 0} {_confusion_text(shown, down, across)}"

    def show_cell(self, down: int, across: int) -> None:
        if not (shown := self.shown) or not self._field:
            return
        guesses = painting_meanwhile(partial(Guesses.of, self.scope(), self._field))
        rows = guesses.items_in(int(shown.rows[down]), int(shown.columns[across]))
        picks = PickedRows(_confusion_text(shown, down, across), ATTRIBUTES, rows)
        self.show_items(category=NONE, picks=picks)

    def _follow_field(self) -> None:
        if self._selection.field is not self._field:
            self.rearrange()
