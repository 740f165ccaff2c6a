"""Starts the models that find and outline objects, and reports their results."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.labels.edits import shape_operations
from annotator.project.objects import Found, download_note
from annotator.project.workers.background import Failure
from annotator.project.workers.jobs import Job
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.controllers.views import Views
from annotator.ui.dialogs.find_form import FindForm
from annotator.ui.guided.objects.missed import MissedObjects
from annotator.ui.guided.objects.review import ObjectReview
from annotator.ui.state import Document, Notices
from annotator.ui.state.jobs.clicker import Clicker
from annotator.ui.state.jobs.finder import Finder
from annotator.ui.widgets.basic import agree, native_keys
from annotator.ui.widgets.threads import Inbox, painting_meanwhile

FALLBACK = "Regions stand in for it: click some, then press M."
WHOLES = "Some whole pictures are still items, and will be asked about."


@dataclass(eq=False)
class Objects(QObject):
    progressed = Signal()
    """Sent when `outlining` has made progress."""

    host: QWidget
    document: Document
    notices: Notices
    views: Views
    canvas: Canvas
    finder: Finder
    clicker: Clicker

    def __post_init__(self) -> None:
        super().__init__(self.host)
        self.outlining = Job(Inbox(self, self._receive).deliver)
        self._has_offered_review = False
        self._offer = ""
        self._item_count: int | None = len(self.document.labels.items)
        """None once it has been offered to remove whole pictures."""
        self.finder.found.connect(self._announce)
        self.views.switched.connect(self._withdraw_offer)
        self.views.review.box_to_fix.connect(self._show_box)
        self.views.review.ran_out.connect(self._end_review)
        self.views.missed.box_wanted.connect(self._draw_missed)
        self.clicker.failed.connect(self._fall_back)
        self.canvas.state_changed.connect(self._offer_to_remove_wholes)
        if len(self.finder.waiting):
            self._offer_review("")

    def draw_or_fix_box(self) -> None:
        if isinstance(task := self.views.task, ObjectReview | MissedObjects):
            task.fix_box()
        else:
            self.canvas.toggle_tool("box")

    def _show_box(self) -> None:
        self.canvas.set_tool("select")
        self.canvas.frame(self.document.labels.items.box(self.canvas.scene.selection.items.current))
        self.canvas.setFocus()
        self.notices.flash(native_keys("Drag its edges. Ctrl+Enter goes on."), 15_000)

    def look_for_missed(self) -> None:
        self.canvas.set_tool("select")
        if self.views.missed.needs_page():
            self.views.toggle(self.views.missed)

    def _end_review(self) -> None:
        self.views.leave()
        if not self.views.missed.is_skipped:
            self.look_for_missed()
            self.views.missed.hold()

    def _draw_missed(self) -> None:
        self.canvas.scene.set_category("")
        self.canvas.set_tool("box")
        self.canvas.setFocus()
        self.notices.flash(native_keys("Drag a box around it. Ctrl+Enter goes on."), 15_000)

    def toggle_outline_tool(self) -> None:
        if self.canvas.tool_name == "outline" or self._may_segment("Outlining on a click"):
            self.canvas.toggle_tool("outline")
        else:
            self.canvas.set_tool("regions")
            self.notices.warn(f"There is no model to outline with. {FALLBACK}")

    def find(self) -> None:
        form = FindForm(self.host, self.finder.objects)
        if form.exec() and form.search:
            self._has_offered_review = False
            self.finder.start(form.search)
            # A text box would take the keys that review the objects.
            self.canvas.setFocus()

    def outline_all(self) -> None:
        count = len(shape_operations.plain_boxes(self.document.labels))
        if not count:
            self.notices.flash("No box lacks an outline.", 3000)
        elif self._may_segment(f"Outlining {counted(count, 'box')}"):
            self.outlining.start(self.finder.objects.outlining(), niceness=15)
            self.progressed.emit()

    def cancel(self) -> None:
        if self.finder.progress:
            self.finder.stop()
        else:
            self.outlining.stop()
            self.progressed.emit()

    def stop(self) -> None:
        self.finder.stop()
        self.clicker.stop()
        self.outlining.stop()

    def _may_segment(self, subject: str) -> bool:
        note = download_note([self.finder.objects.settings.segmenter])
        return not note or agree(self.host, f"{subject} needs a model. {note}", "Download")

    def _fall_back(self, reason: str) -> None:
        if self.canvas.tool_name == "outline":
            self.canvas.set_tool("regions")
        self.notices.warn(f"Click to outline is off. {FALLBACK}\n{reason}")

    def _announce(self, found: Found) -> None:
        for warning in found.warnings if found.is_final else ():
            self.notices.warn(warning)
        if not len(self.finder.waiting):
            if found.is_final and not found.warnings:
                self.notices.announce("No new object was found.")
        elif not self.views.task and (found.is_final or not self._has_offered_review):
            self._has_offered_review = True
            self._offer_review("" if found.is_final else " so far")

    def _offer_review(self, so_far: str) -> None:
        self._offer = f"{counted(len(self.finder.waiting), 'suggested object')}{so_far}."
        offer = "Review (Shift+O)", partial(self.views.toggle, self.views.review)
        self.notices.suggest(self._offer, offer)

    def _withdraw_offer(self) -> None:
        if self.views.task is self.views.review:
            self.notices.withdraw(self._offer)

    def _offer_to_remove_wholes(self) -> None:
        """Once objects are being marked, whole pictures are probably not what is to be labelled."""
        items = self.document.labels.items
        is_drawing = self.canvas.tool_name != "select"
        if self._item_count is None or len(items) <= self._item_count or is_drawing:
            return
        new = slice(self._item_count, None)
        self._item_count = len(items)
        if any(items.source[new]) or np.isnan(items.x[new]).all():
            return
        self._item_count = None
        wholes = painting_meanwhile(partial(shape_operations.whole_images, self.document.labels))
        if len(wholes):
            remove = partial(self.document.do, shape_operations.keep_to_objects)
            self.document.reshaped.connect(self._withdraw_wholes)
            self.notices.warn(WHOLES, ("Label objects only", remove))

    def _withdraw_wholes(self) -> None:
        if not len(shape_operations.whole_images(self.document.labels)):
            self.document.reshaped.disconnect(self._withdraw_wholes)
            self.notices.withdraw(WHOLES)

    def _receive(self, message: object) -> None:
        end = self.outlining.receive(message)
        self.progressed.emit()
        if isinstance(end, Failure):
            self.notices.warn(end.text)
        elif end:
            with suppress(AnnotatorError):
                self.finder.objects.keep_commits([self.finder.objects.settings.segmenter])
            self.document.do(shape_operations.give_outlines, end.value)
            self.notices.announce(f"Outlined {counted(len(end.value), 'box')}.")
