"""One question, with the buttons and options that answer it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from annotator.labels.edits.field_operations import swap_options
from annotator.labels.kinds import SheetKind
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.views.option_offer import OptionOffer
from annotator.ui.guided.guideline_view import GuidelineView
from annotator.ui.state import Document, Pictures
from annotator.ui.widgets.basic import button, column, heading, row
from annotator.ui.widgets.option_picker import OptionPicker

# In a narrower bar, the buttons go under the question.
ONE_LINE_WIDTH = 620


def key_button(text: str, key: str, tip: str, action: Callable[[], object]) -> QPushButton:
    """A button that names its key. It never takes the focus, so keys still work after a click."""
    widget = button(f"{text} ({key})", tip, action)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget


class QuestionBar(QWidget):
    """Shows a question, with buttons for yes, no and can't tell, or with a choice's options."""

    def __init__(
        self,
        document: Document,
        pictures: Pictures,
        answer: Callable[[int], object],
        last: QPushButton,
    ) -> None:
        super().__init__()
        self._document = document
        self.question = heading()
        self.picker = OptionPicker()
        self.picker.typing_key = ""
        self.guidelines = GuidelineView(document, pictures)
        """For the owner to place beside the picture."""
        self._yes = key_button("Yes", "Y", "Yes", partial(answer, YES))
        self._no = key_button("No", "N", "No", partial(answer, NO))
        self._unsure = key_button(
            "Can't tell",
            "U",
            "The cell stays open, and is not asked again",
            partial(answer, CANNOT_TELL),
        )
        self.picker.answered.connect(answer)
        self.picker.key_wanted.connect(lambda *swap: document.do(swap_options, *swap))
        self._top = row((self.question, 1), row(self._yes, self._no, self._unsure, last))
        self.setLayout(column(self._top, self.picker, margin=2))

    def ask(self, what: SheetKind, key: int, offer: OptionOffer | None) -> None:
        """Show a question. For a choice, letters are typed, so that none acts as a key."""
        name = self._document.labels.value_name(what, key)
        self.question.say(f"{'' if what.has_items else 'Tag: '}{name}?")
        self.guidelines.show_for(what, key)
        self.picker.show_offer(offer)
        self._yes.setVisible(not offer)
        self._no.setVisible(not offer or offer.likeliest != OPEN)
        self._no.setText("Not this one (-)" if offer else "No (N)")
        self._unsure.setText(f"Can't tell ({'?' if offer else 'U'})")
        self.show()
        if offer:
            self.picker.box.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = self._top.Direction
        self._top.setDirection(
            ways.TopToBottom if self.width() < ONE_LINE_WIDTH else ways.LeftToRight
        )

    def dismiss(self) -> None:
        self.hide()
        self.guidelines.dismiss()
