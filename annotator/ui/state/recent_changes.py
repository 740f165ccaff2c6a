"""The answers and items that have been changed since the window was opened."""

from collections import deque
from typing import NamedTuple

from annotator.labels.edit import Change, Edit
from annotator.labels.edits.take_back import ColumnValues, about_to_change, item_changes
from annotator.ui.state.document import Document

MOST_KEPT = 200
# Noting more would hold up the window. Undo takes such an edit back.
MOST_CELLS = 20_000


class RecentChange(NamedTuple):
    title: str
    time: float
    cells: list[tuple[ColumnValues, ColumnValues]]
    """Before and after."""
    items: list[Change]


class RecentChanges:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.changes = deque[RecentChange](maxlen=MOST_KEPT)
        """The newest first."""
        self._coming: tuple[Edit, list[ColumnValues]] | None = None
        document.applying.connect(self._note_before)
        document.applied.connect(self._note_after)

    def _note_before(self, edit: Edit) -> None:
        is_small = sum(len(record.rows) for record in edit.records) <= MOST_CELLS
        self._coming = (edit, about_to_change(self._document.labels, edit)) if is_small else None

    def _note_after(self) -> None:
        if not self._coming:
            return
        edit, columns = self._coming
        self._coming = None
        pairs = ((own, own.again(self._document.labels)) for own in columns)
        cells = [(old, new) for old, new in pairs if new and (old.values != new.values).any()]
        if cells or item_changes(edit):
            self.changes.appendleft(RecentChange(edit.title, edit.time, cells, item_changes(edit)))
