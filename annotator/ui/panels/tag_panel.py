"""The current image's tags: those it has, then suggestions, then rejected ones."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from annotator.common.arrays import Ints
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.records import OPEN, YES
from annotator.labels.tables import NONE
from annotator.ui.panels.answer_list import AnswerList
from annotator.ui.state import Document, LiveEstimates, Selection, index_of
from annotator.ui.widgets.basic import button, column, described, row, typed_names
from annotator.ui.widgets.tiles import Key, Keys


class TagList(AnswerList):
    """The current image's tags, to answer."""

    pointed = Signal(int)
    """Sent with the tag under the pointer or the keyboard focus, or with NONE."""

    def __init__(self, document: Document, estimates: LiveEstimates, selection: Selection) -> None:
        super().__init__(document, estimates, selection, TAGS)
        self.tag = NONE
        self._in_use = False
        self.viewport().setMouseTracking(True)
        for signal in (selection.moved, document.reshaped):
            signal.connect(self._refresh)
        for signal in (document.answered, estimates.changed):
            signal.connect(lambda what, *_: self._refresh() if what is self.what else None)
        self._refresh()

    def current(self) -> int:
        return index_of(self.order, self.tag) if self.hasFocus() else -1

    def pick(self, index: int, keys: Keys) -> None:
        self.tag = int(self.order[index])
        self._in_use = True
        self.follow()
        self.pointed.emit(self.tag)

    def advance(self) -> None:
        self.pick(min(self.current() + 1, self.count() - 1), Keys.NoModifier)

    def cells_in_focus(self) -> tuple[SheetKind, Ints, Ints]:
        """What the keys act on: the current tag if this list has the focus, else the selection."""
        if not self.hasFocus():
            return ATTRIBUTES, self._selection.items.rows, self._selection.fields.rows
        count = 0 if self.hint() else 1
        return TAGS, self._selection.images if count else np.arange(0), np.full(count, self.tag)

    def caption(self, column: int) -> str:
        pins = self._document.labels.pins
        pinned = ((pins.image == self.row) & (pins.tag == column) & ~pins.removed).any()
        return super().caption(column) + (" (pinned)" if pinned else "")

    def hint(self) -> str:
        if self.row == NONE:
            return "Tags belong to images, and there is none here."
        return (
            ""
            if self.count()
            else "Press T and type a tag. After a few images, tags are suggested."
        )

    def _refresh(self) -> None:
        tags = self._document.labels.tags.live()
        image = self._selection.image
        same = image == self.row and set(tags.tolist()) == set(self.order.tolist())
        # The rows keep their order while someone works through them.
        if not (same and (self.underMouse() or (self._in_use and self.hasFocus()))):
            self.row = image
            self.order = tags
            self._in_use = False
            if image != NONE and len(tags):
                cells = self._estimates.cells(TAGS, np.array([image]), tags)
                answers = cells.answers[0]
                estimates = cells.estimates[0]
                rank = np.where(
                    answers == OPEN, np.nan_to_num(estimates), np.where(answers == YES, 2, -1)
                )
                self.order = tags[np.argsort(-rank, kind="stable")]
                self.tag = int(self.order.take(np.count_nonzero(answers == YES), mode="clip"))
            if not same:
                self.verticalScrollBar().setValue(0)
            if self.hasFocus():
                self.pointed.emit(self.tag)
        self.arrange()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self.index_at(event.position().toPoint())
        self.pointed.emit(int(self.order[index]) if index >= 0 else NONE)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Leave, QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.pointed.emit(self.tag if self.hasFocus() else NONE)
        return super().event(event)


class TagCompleter(QCompleter):
    """Completes the last of the tags that are being typed, in the box itself."""

    def __init__(self, names: QStringListModel, box: QLineEdit) -> None:
        super().__init__(names, box)
        self.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
        self._earlier = ""

    def splitPath(self, path: str) -> list[str]:
        last = re.split("[,;]", path)[-1].lstrip()
        self._earlier = path.removesuffix(last)
        # An empty start would match every tag, and no tag has a line break.
        return [last or "\n"]

    def pathFromIndex(self, index: QModelIndex | QPersistentModelIndex) -> str:
        return self._earlier + super().pathFromIndex(index)


class TagBox(QLineEdit):
    """Enter takes what was typed, and Tab the completion on show."""

    def event(self, event: QEvent) -> bool:
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        is_completed = self.selectionStart() > 0 and self.selectionEnd() == len(self.text())
        if isinstance(event, QKeyEvent) and is_press and is_completed:
            if event.key() == Key.Key_Tab:
                self.end(False)
                return True
            if event.key() in (Key.Key_Return, Key.Key_Enter):
                self.setText(self.text()[: self.selectionStart()])
        return super().event(event)


@dataclass(eq=False)
class TagPanel(QWidget):
    """The Tags panel: the current image's tags, and a box to add more."""

    typed = Signal()
    """Sent when Enter has ended the typing of tags."""

    document: Document
    estimates: LiveEstimates
    selection: Selection
    take_mask: Callable[[], str]
    """Hands over the regions picked on the canvas, if any."""

    def __post_init__(self) -> None:
        super().__init__()
        self.tags = TagList(self.document, self.estimates, self.selection)
        tip = "Commas between tags (T). Tab takes the match shown."
        self.adder = described(TagBox(), "Add tags", tip)
        self._names = QStringListModel(self)
        self.adder.setCompleter(TagCompleter(self._names, self.adder))
        finish = button(
            "No other tags", "Make a no of every tag still open on this image (F)", self.finish
        )
        finish.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(column(self.adder, (self.tags, 1), row(finish), margin=4))
        self.adder.returnPressed.connect(self._add)
        self.document.reshaped.connect(self._name_tags)
        self.selection.moved.connect(self._count_images)
        self._name_tags()
        self._count_images()

    def finish(self) -> None:
        """Answer no to every tag that is still open on the selected images."""
        self.document.do(operations.finish_tags, self.selection.images)

    def _add(self) -> None:
        images = self.selection.images
        names = typed_names(self.adder.text())
        if names and len(images):
            mask = self.take_mask() if len(images) == 1 else ""
            self.document.do(operations.tag, images, names, mask)
        self.adder.clear()
        self.tags.setFocus()
        self.typed.emit()

    def _count_images(self) -> None:
        count = len(self.selection.images)
        self.adder.setPlaceholderText(f"Add tags to {count:,} images" if count > 1 else "Add tags")

    def _name_tags(self) -> None:
        tags = self.document.labels.tags
        # In this order a whole name comes before the longer ones that start with it.
        names = sorted(tags.name[tags.live()], key=str.casefold)
        if names != self._names.stringList():
            self._names.setStringList(names)
