"""What the sweep and the review of objects share: a page of crops, its close-up, and undo."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from annotator.ui.guided.closeup import Closeup
from annotator.ui.guided.question_bar import key_button
from annotator.ui.guided.sweep_tiles import Marking, SweepTiles
from annotator.ui.guided.undo_steps import UndoSteps
from annotator.ui.state import Document, Pictures
from annotator.ui.widgets.basic import ElidedLabel, heading, row
from annotator.ui.widgets.option_picker import OptionPicker

# An Enter that was meant for the view before must not record a page that nobody has seen.
HOLD_SECONDS = 1.5
# On a page the mouse is in the hand, so an option is quicker clicked than typed.
MOST_CHIPS = 40


class PageView(QWidget):
    """A page stays as it is until it is recorded, whatever the model learns meanwhile."""

    finished = Signal()
    """Sent when the person leaves the view."""

    def __init__(self, document: Document, pictures: Pictures, tiles: SweepTiles) -> None:
        super().__init__()
        self._document = document
        self._pictures = pictures
        self._recorded = UndoSteps[tuple[Callable[[], None], list[Marking]]](document)
        """For each recorded page, the function that shows it again, and the marks that it had."""
        self.tiles = tiles
        self.picker = OptionPicker(most_chips=MOST_CHIPS)
        self.closeup = Closeup(pictures)
        self.title = heading()
        self._status = ElidedLabel(faint=True)
        back = key_button("Back", "Esc", "Keeps the marks that you changed", self.escape)
        self._bottom = row(back, (self._status, 1))
        self._layers = QStackedLayout()
        self._layers.setStackingMode(QStackedLayout.StackingMode.StackAll)
        self._layers.addWidget(tiles)
        self._layers.addWidget(self.closeup)
        self.closeup.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.closeup.installEventFilter(self)
        self.closeup.hide()
        self.setFocusProxy(tiles)
        tiles.changed.connect(self._describe)
        tiles.enlarge.connect(self.enlarge)
        self._held_until = 0.0

    def hold(self) -> None:
        """Take no Enter for a moment, as the view has opened by itself."""
        self._held_until = time.monotonic() + HOLD_SECONDS

    @property
    def is_ready(self) -> bool:
        """Whether the page can be recorded."""
        return not self.tiles.loading and time.monotonic() >= self._held_until

    def enlarge(self) -> None:
        """Show or hide the close-up of the current crop."""
        self.closeup.setVisible(self.closeup.isHidden() and bool(self.tiles.page))
        self.closeup.raise_()
        self._describe()

    def escape(self) -> None:
        if self.closeup.isVisible():
            self.enlarge()
        elif self.picker.box.hasFocus():
            self.setFocus()
        elif self.tiles.selected.any():
            self.tiles.deselect()
        else:
            self.finished.emit()

    def undo(self) -> bool:
        """Take back the last mark, or else the last page. False if there is neither."""
        if self.tiles.markings:
            self.tiles.restore(self.tiles.markings[:-1])
        elif last := self._recorded.undo():
            show_again, markings = last
            show_again()
            self.tiles.restore(markings)
        else:
            return False
        return True

    def _describe(self) -> None:
        tiles = self.tiles
        self.closeup.show_place(*tiles.box(tiles.current))
        if tiles.page and self.closeup.isVisible():
            self._status.say(f"{tiles.describe_current()} · arrows move · Z closes")
        else:
            self._status.say(tiles.describe() if tiles.page else "")

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self.enlarge()
        return False
