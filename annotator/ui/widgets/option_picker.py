"""Takes a person's choice of an option: by its digit, by a click, or by typing its name."""

from functools import partial

from PySide6.QtCore import QEvent, QPoint, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from annotator.labels.records import CANNOT_TELL, NO, OPEN
from annotator.labels.views.option_offer import DIGITS, OptionOffer
from annotator.ui.widgets.basic import column, described, row
from annotator.ui.widgets.docks import bring_forward
from annotator.ui.widgets.option_chips import NEW_OPTION, Chip, OptionChips
from annotator.ui.widgets.tiles import Key, Keys

TYPED_ANSWERS = {"-": NO, "?": CANNOT_TELL}
"""What stands for N and U while letters are being typed."""
PLACEHOLDER = "Type an option"
TIP = "Type part of an option's name and press Enter. Shift+Enter adds a new option."


class OptionBox(QLineEdit):
    """The box for typing. While it is empty, the window keeps its digits and its Ctrl keys."""

    special_key = Signal(QKeyEvent)

    def __init__(self) -> None:
        super().__init__(placeholderText=PLACEHOLDER)
        described(self, "Type an option", TIP)
        self.digits_are_keys = True

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_digit = self.digits_are_keys and event.text() in list("123456789")
            if not self.text() and (is_digit or event.modifiers() & Keys.ControlModifier):
                event.ignore()
                return True
            if self.text() and event.key() == Key.Key_Escape:
                event.accept()
                return True
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            control_keys = (Key.Key_Return, Key.Key_Enter, Key.Key_Up, Key.Key_Down, Key.Key_Escape)
            bare = not self.text() and (event.text() in TYPED_ANSWERS or event.key() == Key.Key_Tab)
            if bare or event.key() in control_keys:
                self.special_key.emit(event)
                return True
        return super().event(event)


class OptionPicker(QWidget):
    """Shows an `OptionOffer`. Typing narrows it to the options that match."""

    chosen = Signal(int)
    added = Signal(str)
    """Sent with the name of a new option, which is chosen too."""
    answered = Signal(int)
    """Sent with NO for "not this one", or with CANNOT_TELL."""
    key_wanted = Signal(object, int, int)
    """Sent with a field, one of its options, and the place that it is to have among them."""
    confirmed = Signal()
    skipped = Signal()
    typed = Signal()
    """Sent when typing is over, before the choice, so that the focus can go back."""

    def __init__(self, stacked: bool = False, most_chips: int = DIGITS) -> None:
        """`stacked` puts the box under the chips, for a narrow panel.

        A field with up to `most_chips` options shows them all.
        """
        super().__init__()
        self._most_chips = most_chips
        self.offer: OptionOffer | None = None
        self.typing_key = " (E)"
        """Empty where the box has the keyboard anyway."""
        self._marked = OPEN
        self.chips = OptionChips()
        self.box = OptionBox()
        if stacked:
            self.setLayout(column(self.chips, self.box))
        else:
            self.box.setFixedWidth(140)
            self.setLayout(row((self.chips, 1), column(self.box, None)))
        self.chips.clicked.connect(self._take)
        self.chips.menu_wanted.connect(self._offer_keys)
        self.keys_menu = QMenu(self)
        self.box.textChanged.connect(self._match)
        self.box.special_key.connect(self._handle_key)

    def show_offer(self, offer: OptionOffer | None) -> None:
        """Put other options on show, or hide for None. What was typed is dropped."""
        self.offer = offer
        self.box.clear()
        self._match()
        self.setVisible(offer is not None)

    def update_estimates(self, offer: OptionOffer) -> None:
        """Show newer chances, and keep what has been typed."""
        self.offer = offer
        if not self.box.text():
            self._match()

    def press(self, digit: int) -> None:
        if self.offer and (value := self.offer.under(digit)) != OPEN:
            self._take(value)

    def start_typing(self) -> None:
        if self.offer:
            bring_forward(self.box)

    def _match(self) -> None:
        if not (offer := self.offer):
            return
        self.box.digits_are_keys = offer.has_digits
        count = len(offer.field.options)
        shown = list(range(count)) if count <= self._most_chips else offer.shown
        unseen = count - len(shown)
        self.box.setPlaceholderText(
            (f"{unseen} more: type" if unseen else PLACEHOLDER) + self.typing_key
        )
        text = self.box.text().strip()
        values = offer.matching(text)[:DIGITS] if text else shown
        chips = [
            Chip(
                value,
                offer.field.options[value],
                "" if text else offer.key_of(value),
                offer.chances[value],
                bool(offer.possible[value]),
            )
            for value in values
        ]
        self._marked = offer.likeliest
        if text:
            # Categories are made up as the work goes on. For a field, a typing slip is likelier.
            self._marked = next(iter(values), NEW_OPTION if offer.field.is_category else OPEN)
        if text and offer.field.find(text) is None:
            chips.append(Chip(NEW_OPTION, f"Add “{text}” (Shift+Enter)"))
        self.chips.show_chips(chips, offer.answer, self._marked)

    def _handle_key(self, event: QKeyEvent) -> None:
        text = self.box.text().strip()
        if event.key() in (Key.Key_Up, Key.Key_Down):
            self._move_mark(1 if event.key() == Key.Key_Down else -1)
        elif event.key() == Key.Key_Escape:
            self.box.clear()
        elif text and event.modifiers() & Keys.ShiftModifier and self.offer:
            value = self.offer.field.find(text)
            self._take(NEW_OPTION if value is None else value)
        elif text or (self.offer and self._marked != self.offer.likeliest and event.text() == "\r"):
            self._take(self._marked)
        else:
            self.typed.emit()
            if event.key() == Key.Key_Tab:
                self.skipped.emit()
            elif event.text() in TYPED_ANSWERS:
                self.answered.emit(TYPED_ANSWERS[event.text()])
            else:
                self.confirmed.emit()

    def _offer_keys(self, value: int, point: QPoint) -> None:
        if not self.offer or value == NEW_OPTION:
            return
        field = self.offer.field
        self.keys_menu.clear()
        for place, name in enumerate(field.options[:DIGITS]):
            text = f"Give it the key &{place + 1}, now for {name.replace('&', '&&')}"
            action = self.keys_menu.addAction(
                text, partial(self.key_wanted.emit, field, value, place)
            )
            action.setEnabled(place != value)
        self.keys_menu.popup(point)

    def _move_mark(self, step: int) -> None:
        values = [chip.value for chip in self.chips.chips]
        place = values.index(self._marked) + step if self._marked in values else 0
        self._marked = values[place % len(values)]
        self.chips.show_chips(
            self.chips.chips, self.offer.answer if self.offer else OPEN, self._marked
        )

    def _take(self, value: int) -> None:
        if value == OPEN:
            return
        text = self.box.text().strip()
        self.box.clear()
        if self.box.hasFocus():
            self.typed.emit()
        if value == NEW_OPTION:
            self.added.emit(text)
        else:
            self.chosen.emit(value)
