"""Switches the window between its panels and the views that need all of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from annotator.labels.fields.field import Field
from annotator.labels.kinds import SheetKind
from annotator.labels.tables import NONE
from annotator.ui.controllers.guide import Guide
from annotator.ui.guided.check_view import CheckView
from annotator.ui.guided.objects.missed import MissedObjects
from annotator.ui.guided.objects.review import ObjectReview
from annotator.ui.guided.sweep import Sweep
from annotator.ui.quality.quality_view import QualityView
from annotator.ui.state import Notices, Selection
from annotator.ui.widgets.docks import Docks

PagesView = Sweep | ObjectReview | MissedObjects
AnsweringView = PagesView | CheckView
WholeView = AnsweringView | QualityView


@dataclass(eq=False)
class Views(QStackedWidget):
    """The window's centre, which shows the canvas or one of the views that need all of it."""

    switched = Signal()
    """Sent when a view has taken over the window, or has been left."""

    selection: Selection
    notices: Notices
    docks: Docks
    guide: Guide
    centre: QWidget
    """What is shown between the panels."""
    sweep: Sweep
    checks: CheckView
    review: ObjectReview
    missed: MissedObjects
    quality: QualityView

    def __post_init__(self) -> None:
        super().__init__()
        self.task: WholeView | None = None
        """The view that has taken over the window, if any."""
        self.addWidget(self.centre)
        self.docks.changing.connect(self.leave)
        self._names: dict[WholeView, str] = {
            self.sweep: "sweep",
            self.checks: "checks",
            self.review: "review",
            self.missed: "missed",
            self.quality: "quality",
        }
        for view in self._names:
            view.finished.connect(self.leave)
        self.notices.posted.connect(self._repeat_notice)

    @property
    def name(self) -> str:
        """The name of the view in use, as `Action.views` spells it."""
        return "main" if self.task is None else self._names[self.task]

    @property
    def answering(self) -> AnsweringView | None:
        """The view that has taken over the labelling keys, if any."""
        return None if isinstance(self.task, QualityView) else self.task

    @property
    def pages(self) -> PagesView:
        """The view in use, of those that have pages."""
        return self.task if isinstance(self.task, PagesView) else self.sweep

    def toggle(self, task: WholeView) -> None:
        """Give the window to a view, or leave it if it is already in use."""
        was_in_use = self.task is task
        self.leave()
        if was_in_use:
            return
        self.task = task
        self.guide.stop()
        self.docks.hide_all()
        # Added only while in use, since a stack is as wide as its widest page.
        self.setCurrentIndex(self.addWidget(task))
        self.switched.emit()
        task.setFocus()
        task.begin()

    def leave(self) -> None:
        """Go back to the panels."""
        self.shrink()
        if task := self.task:
            task.end()
            self.task = None
            self.removeWidget(task)
            self.docks.put_back()
            self.switched.emit()

    def enlarge(self, panel: QWidget) -> None:
        """Give one panel the whole window, or take that back."""
        was_enlarged = self.isHidden()
        self.shrink()
        if not was_enlarged:
            self.docks.hide_all(but=panel)
            self.hide()

    def shrink(self) -> None:
        """Put an enlarged panel back among the others."""
        if self.isHidden():
            self.show()
            self.docks.put_back()

    def more_like(self) -> None:
        """Sweep the items that look most like the current one."""
        if self.task:
            self.sweep.more_like()
        elif (item := self.selection.items.current) != NONE:
            self.sweep.controls.what.setCurrentIndex(0)
            self.toggle(self.sweep)
            self.sweep.more_like(item)

    def sweep_best(self, what: SheetKind, keys: Sequence[int] = ()) -> None:
        """Sweep whichever field or tag is most worth a page, or whichever of some."""
        self.leave()
        self.sweep.controls.what.setCurrentIndex(list(SheetKind).index(what))
        self.sweep.controls.pin.setChecked(False)
        self.sweep.controls.source.setCurrentIndex(0)
        self.sweep.keys = keys
        self.toggle(self.sweep)

    def look_for(self, field: Field, option: int) -> None:
        """Sweep the open items that are likeliest to have an option."""
        if self.task is not self.sweep:
            self.toggle(self.sweep)
        self.sweep.controls.look_for(field, option)

    def _repeat_notice(self, text: str) -> None:
        """Repeat a notice in the status bar while a view hides the notices."""
        if self.task:
            self.notices.flash(text, 10_000)
