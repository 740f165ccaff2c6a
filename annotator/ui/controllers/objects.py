"""Starts the models that find and outline objects, and reports their results."""

from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.labels.edits import shape_operations
from annotator.project.background import Failure
from annotator.project.jobs import Job
from annotator.project.objects import Found, download_note, is_installing
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.controllers.views import Views
from annotator.ui.dialogs.find_form import FindForm
from annotator.ui.state import Document, Notices
from annotator.ui.state.jobs.clicker import Clicker
from annotator.ui.state.jobs.finder import Finder
from annotator.ui.widgets.basic import agree
from annotator.ui.widgets.threads import Inbox, painting_meanwhile

FALLBACK = "Regions stand in for it: click some, then press M."


def _refuse_while_installing() -> None:
    if is_installing():
        raise AnnotatorError("This needs PyTorch, which is still being installed. Try again soon.")


class Objects(QObject):
    progressed = Signal()
    """Sent when `outlining` has made progress."""

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        notices: Notices,
        views: Views,
        canvas: Canvas,
        finder: Finder,
        clicker: Clicker,
    ) -> None:
        super().__init__(parent)
        self._parent = parent
        self._document = document
        self._notices = notices
        self._views = views
        self._canvas = canvas
        self._finder = finder
        self._clicker = clicker
        self.outlining = Job(Inbox(self, self._receive).deliver)
        self._has_offered_review = False
        self._offer = ""
        self._item_count: int | None = len(document.labels.items)
        """None once it has been offered to remove whole pictures."""
        finder.found.connect(self._announce)
        views.switched.connect(self._withdraw_offer)
        clicker.failed.connect(self._fall_back)
        canvas.state_changed.connect(self._offer_to_remove_wholes)
        if len(finder.waiting):
            self._offer_review("")

    def toggle_outline_tool(self) -> None:
        if self._canvas.tool_name == "outline" or self._may_segment("Outlining on a click"):
            self._canvas.toggle_tool("outline")
        else:
            self._canvas.set_tool("regions")
            self._notices.warn(f"There is no model to outline with. {FALLBACK}")

    def find(self) -> None:
        _refuse_while_installing()
        form = FindForm(self._parent, self._finder.objects)
        if form.exec() and form.search:
            self._has_offered_review = False
            self._finder.start(form.search)
            # A text box would take the keys that review the objects.
            self._canvas.setFocus()

    def outline_all(self) -> None:
        count = len(shape_operations.plain_boxes(self._document.labels))
        if not count:
            self._notices.flash("No box lacks an outline.", 3000)
        elif self._may_segment(f"Outlining {counted(count, 'box')}"):
            self.outlining.start(self._finder.objects.outlining(), niceness=15)
            self.progressed.emit()

    def cancel(self) -> None:
        if self._finder.progress:
            self._finder.stop()
        else:
            self.outlining.stop()
            self.progressed.emit()

    def stop(self) -> None:
        self._finder.stop()
        self._clicker.stop()
        self.outlining.stop()

    def _may_segment(self, subject: str) -> bool:
        _refuse_while_installing()
        note = download_note([self._finder.objects.settings.segmenter])
        return not note or agree(self._parent, f"{subject} needs a model. {note}", "Download")

    def _fall_back(self, reason: str) -> None:
        if self._canvas.tool_name == "outline":
            self._canvas.set_tool("regions")
        self._notices.warn(f"Click to outline is off. {FALLBACK}\n{reason}")

    def _announce(self, found: Found) -> None:
        for warning in found.warnings if found.is_final else ():
            self._notices.warn(warning)
        if not len(self._finder.waiting):
            if found.is_final and not found.warnings:
                self._notices.announce("No new object was found.")
        elif not self._views.task and (found.is_final or not self._has_offered_review):
            self._has_offered_review = True
            self._offer_review("" if found.is_final else " so far")

    def _offer_review(self, so_far: str) -> None:
        self._offer = f"{counted(len(self._finder.waiting), 'suggested object')}{so_far}."
        offer = "Review (Shift+O)", partial(self._views.toggle, self._views.review)
        self._notices.suggest(self._offer, offer)

    def _withdraw_offer(self) -> None:
        if self._views.task is self._views.review:
            self._notices.withdraw(self._offer)

    def _offer_to_remove_wholes(self) -> None:
        """Once objects are being marked, whole pictures are probably not what is to be labelled."""
        items = self._document.labels.items
        is_drawing = self._canvas.tool_name != "select"
        if self._item_count is None or len(items) <= self._item_count or is_drawing:
            return
        new = slice(self._item_count, None)
        self._item_count = len(items)
        if any(items.source[new]) or np.isnan(items.x[new]).all():
            return
        self._item_count = None
        wholes = painting_meanwhile(
            partial(shape_operations.untouched_wholes, self._document.labels)
        )
        if len(wholes):
            text = "Pictures without objects are still items, and will be asked about and exported."
            remove = partial(self._document.do, shape_operations.remove_untouched_wholes)
            self._notices.warn(text, ("Label objects only", remove))

    def _receive(self, message: object) -> None:
        end = self.outlining.receive(message)
        self.progressed.emit()
        if isinstance(end, Failure):
            self._notices.warn(end.text)
        elif end:
            with suppress(AnnotatorError):
                self._finder.objects.keep_commits([self._finder.objects.settings.segmenter])
            self._document.do(shape_operations.give_outlines, end.value)
            self._notices.announce(f"Outlined {counted(len(end.value), 'box')}.")
