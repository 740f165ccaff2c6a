"""Lights the part of the picture that speaks for a tag, or for the current field's value."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from annotator.common.arrays import Box
from annotator.common.boxes import overlap
from annotator.common.wording import counted
from annotator.labels.edits import operations
from annotator.labels.edits.shape_operations import draw_item_with
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.masks import decode_mask, encode_mask, mask_box
from annotator.labels.records import YES
from annotator.labels.tables import NONE
from annotator.project.evidence import evidence_wanted
from annotator.project.workers.background import Evidence, EvidenceWanted
from annotator.ui.canvas.overlay import evidence_overlay, mask_overlay
from annotator.ui.state import (
    Document,
    LiveEstimates,
    Notices,
    Pictures,
    Processes,
    QuestionPool,
    Selection,
)
from annotator.ui.widgets.basic import native_keys
from annotator.ui.widgets.threads import throttled

PAUSE_MS = 60
NOTHING_LIT = "Point at a tag, or press Shift+W for the field, to light where it is."


FEW_EXAMPLES = 5
# Intersection over union.
SAME_OBJECT = 0.5
_Subject = tuple[SheetKind, int, int, int, Box | None]
"""The arguments of `evidence_wanted`."""


@dataclass(eq=False)
class Spotlight(QObject):
    changed = Signal()

    document: Document
    estimates: LiveEstimates
    processes: Processes
    questions: QuestionPool
    selection: Selection
    pictures: Pictures
    notices: Notices

    def __post_init__(self) -> None:
        super().__init__(self.document)
        self.tag = NONE
        self._follows_field = False
        self._subject: _Subject | None = None
        self._wanted: EvidenceWanted | None = None
        self.evidence: Evidence | None = None
        self._ask_soon = throttled(self, PAUSE_MS, self._ask)
        for signal in (self.selection.moved, self.document.edited, self.estimates.changed):
            signal.connect(self._follow)
        self.processes.located.connect(self._take)

    def show_tag(self, tag: int) -> None:
        """Light a tag, or none for NONE."""
        if tag != self.tag:
            self.tag = tag
            self._follow()

    def toggle_field(self) -> None:
        self._follows_field = not self._follows_field
        self._follow()

    def pin(self) -> None:
        """Pin the lit tag to what is lit. For a field, make that an item with the lit value."""
        if not (self._subject and self.evidence and self.evidence.lit.any()):
            self.notices.flash(NOTHING_LIT, 5000)
            return
        what, key, image, value, box = self._subject
        mask = encode_mask(self.evidence.lit)
        if not what.has_items:
            self.document.do(operations.tag, np.array([image]), [self.evidence.wanted.name], mask)
        elif size := self.pictures.sizes.get(image):
            outline = mask_box(self.evidence.lit, *size), mask
            field = self.document.labels.fields[key]
            if box and overlap(np.array(box), np.array(outline[0])) >= SAME_OBJECT:
                self.notices.flash("What is lit is this item already, so none was made.", 5000)
            elif self.document.do(draw_item_with, image, outline, field, value):
                self.selection.reveal(len(self.document.labels.items) - 1)

    def overlay(self) -> tuple[QImage, str]:
        """What to lay over the picture, and a line that explains it."""
        labels = self.document.labels
        pins = labels.pins
        is_own = (pins.image == self.selection.image) & (pins.tag == self.tag) & ~pins.removed
        if masks := [decode_mask(shape) for shape in pins.shape[is_own]]:
            pinned = np.any([mask for mask in masks if mask.shape == masks[-1].shape], axis=0)
            return mask_overlay(pinned), f"Lit: where “{labels.tags.name[self.tag]}” is pinned"
        is_for_field = self._follows_field and self.tag == NONE
        if not self.evidence or not self.evidence.lit.any():
            lack = (
                "Looking for evidence…" if self._subject and not self.evidence else "No evidence."
            )
            return QImage(), f"{lack} Shift+W stops." * is_for_field
        keys = "Ctrl+P makes it an item · Shift+W stops" if is_for_field else "Ctrl+P pins it there"
        legend = f"Lit: what suggests “{self.evidence.wanted.name}” · "
        if (count := len(self.evidence.wanted.examples)) < FEW_EXAMPLES:
            legend += f"a rough guess, from {counted(count, 'example')} · "
        return evidence_overlay(self.evidence), legend + native_keys(keys)

    def _current(self) -> _Subject | None:
        image = self.selection.image
        item = self.selection.items.current
        if image != NONE and self.tag in self.document.labels.tags.live():
            return TAGS, self.tag, image, YES, None
        if not self._follows_field or NONE in (image, item) or not (field := self.selection.field):
            return None
        cells = self.estimates.field_cells(np.array([item]), np.array([field.key]))
        value = int(cells.on_show[0, 0]) if field.is_choice else YES
        box = self.document.labels.items.box(item)
        return (ATTRIBUTES, field.key, image, value, box) if value >= 0 else None

    def _follow(self) -> None:
        before = self._subject
        self._subject = self._current()
        if self._subject != before:
            self._wanted = None
            self.evidence = None
        if self._subject:
            self._ask_soon()
        if self._subject or before or self._follows_field:
            self.changed.emit()

    def _ask(self) -> None:
        def send(wanted: EvidenceWanted) -> None:
            is_known = wanted == self._wanted and self.evidence and self.evidence.lit.any()
            if subject == self._subject and not is_known:
                self._wanted = wanted
                self.processes.background.find_evidence(wanted)

        if subject := self._subject:
            work = partial(evidence_wanted, self.document.labels, *subject)
            self.questions.submit(id(self), work, send)

    def _take(self, evidence: Evidence) -> None:
        if evidence.wanted == self._wanted:
            self.evidence = evidence
            self.changed.emit()
