"""One question, with the buttons that answer it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import CANNOT_TELL, NO, YES
from annotator.ui.widgets.basic import ElidedLabel, button, column, heading, row

ANSWERS = {YES: ("Yes", "Y"), NO: ("No", "N"), CANNOT_TELL: ("Can't tell", "U")}


def key_button(text: str, key: str, tip: str, action: Callable[[], object]) -> QPushButton:
    """A button that names its key. It never takes the focus, so keys still work after a click."""
    widget = button(f"{text} ({key})", tip, action)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget


class QuestionBar(QWidget):
    """Shows a question and its term's definition, with buttons for yes, no and can't tell."""

    def __init__(self, answer: Callable[[int], object], *more: QWidget) -> None:
        super().__init__()
        self.question = heading()
        self._definition = ElidedLabel(faint=True)
        tips = {CANNOT_TELL: "The cell stays open, and is not asked again"}
        buttons = [
            key_button(text, key, tips.get(value, text), partial(answer, value))
            for value, (text, key) in ANSWERS.items()
        ]
        self.setLayout(column(row((self.question, 1), *buttons, *more), self._definition))

    def ask(self, labels: Labels, what: SheetKind, term: int) -> None:
        terms = labels.terms(what)
        self.question.say(f"{'' if what.has_items else 'Tag: '}{terms.name[term]}?")
        self._definition.say(" ".join(terms.definition[term].split()))
        self._definition.setVisible(bool(terms.definition[term]))
