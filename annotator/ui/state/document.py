"""The open project as the window edits it: edits go in, and signals come out."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Concatenate, ParamSpec

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator.common.errors import AnnotatorError
from annotator.labels.edit import Edit
from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.views.field_cells import FieldCells
from annotator.project import ChangedElsewhere, OpenProject, StoredChange
from annotator.ui.widgets.threads import WorkQueue, painting_meanwhile, without_painting

P = ParamSpec("P")
FEW_CELLS = 10
TICKS = (
    operations.answer,
    field_answers.choose,
    field_answers.answer_all,
    field_answers.confirm_all,
)


class Document(QObject):
    """Makes, undoes and announces edits."""

    applying = Signal(object)
    """Sent with a new edit that is stored, while the labels still lack it."""
    applied = Signal(object, bool)
    """Sent first, for the other models: the edit (None after a reload), and whether it is small."""
    edited = Signal()
    """Sent after any edit. It follows `reshaped`, or `answered` if the edit only answered cells."""
    reshaped = Signal()
    answered = Signal(object, object)
    """Sent after an edit that only answered cells, with the sheet and the rows."""
    unsaved = Signal(object)
    """Sent with the error that kept an edit from being made."""

    def __init__(self, project: OpenProject, parent: QObject | None) -> None:
        super().__init__(parent)
        self.project = project
        self.closed = False
        self.last_folder = str(project.path.parent)
        """Where the dialogs for importing and exporting start."""
        project.expect_many_edits()
        self.file_work = WorkQueue(self, 10)
        """For slow work on the project's files."""

    @property
    def labels(self) -> Labels:
        return self.project.labels

    def do(
        self, operation: Callable[Concatenate[Draft, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> bool:
        """Make one of `labels.edits`. Returns whether anything changed."""

        def store() -> StoredChange:
            return self.project.store(self.project.draft(operation, *args, **kwargs))

        # Handing a tick to a thread would take longer than the tick.
        sizes = [np.size(argument) for argument in args if isinstance(argument, np.ndarray)]
        sizes += [a.answers.size for a in args if isinstance(a, FieldCells)]
        quick = operation in TICKS and math.prod(sizes) <= FEW_CELLS
        # Rows keep their numbers, so the operation means the same after another program's edit.
        return self.attempt(store, quick, repeatable=True)

    def commit(self, edit: Edit) -> bool:
        """Store and apply a prepared edit. Returns whether anything changed."""
        return self.attempt(partial(self.project.store, edit))

    def undo(self) -> bool:
        return self.attempt(partial(self.project.store_step, undo=True))

    def redo(self) -> bool:
        return self.attempt(partial(self.project.store_step, undo=False))

    def reload(self) -> None:
        """Pick up what another program has written."""
        self.attempt(self.project.reread)

    def attempt(
        self, store: Callable[[], StoredChange], quick: bool = False, repeatable: bool = False
    ) -> bool:
        """Run `store` on another thread, unless it is `quick`, and apply its result on this one.

        Returns whether there was an edit. A failure goes to `unsaved`.
        """
        try:
            change = store() if quick else painting_meanwhile(store)
        except AnnotatorError as error:
            if repeatable and isinstance(error, ChangedElsewhere):
                self.reload()
                return self.attempt(store, quick)
            self.unsaved.emit(error)
            return False
        if change.edit and not change.undone:
            self.applying.emit(change.edit)
        keys = self.labels.fields.keys
        edit = self.project.apply(change)
        if change.fresh or edit:
            has_all_fields = np.isin(keys, self.labels.fields.keys).all()
            with nullcontext() if has_all_fields else without_painting():
                self._announce(None if change.fresh else edit, quick)
        return edit is not None

    def _announce(self, edit: Edit | None, quick: bool) -> None:
        self.applied.emit(edit, quick)
        if not edit or not edit.only_ticks:
            self.reshaped.emit()
        else:
            for what in filter(edit.columns, SheetKind):
                rows = [record.rows for record in edit.records if record.what == what]
                self.answered.emit(what, np.concatenate(rows))
        self.edited.emit()
