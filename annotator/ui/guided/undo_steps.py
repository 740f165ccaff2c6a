"""Lets a view take back its own edits, and return to where it was before each."""

from typing import TypeVar

from annotator.ui.state import Document

T = TypeVar("T")


class UndoSteps(list[T]):
    """What the view showed before each of its edits, the newest last."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._revision = -1

    def record(self, step: T) -> None:
        self.append(step)
        self._revision = self._document.project.revision

    def undo(self) -> T | None:
        """Undo the newest edit and return its step; None if the edit is not this view's."""
        if not self or self._revision != self._document.project.revision:
            return None
        self._document.undo()
        self._revision = self._document.project.revision
        return self.pop()
