"""Messages for the person that do not interrupt. Any part posts them, and the window shows them."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal

Offer: TypeAlias = tuple[str, Callable[[], object]]
"""A button's text, and what it does."""


class Notices(QObject):
    """Carries messages from any part of the window to the parts that show them."""

    posted = Signal(str, object, bool)
    """Sent with a notice's text, an offer or None, and whether it is good news."""
    failed = Signal(str)
    """Sent with a failure's text, which the dialog in use shows, or else the window."""
    withdrawn = Signal(str)
    flashed = Signal(str, int)
    """Sent with a text for the status bar, and how many milliseconds it stays."""

    def warn(self, text: str, offer: Offer | None = None) -> None:
        self.posted.emit(text, offer, False)

    def suggest(self, text: str, offer: Offer) -> None:
        """Offer a next step. Like good news, it gives way to the next notice."""
        self.posted.emit(text, offer, True)

    def announce(self, done: str, warnings: Sequence[str] = (), offer: Offer | None = None) -> None:
        """Say what was done. It is good news unless there are warnings."""
        self.posted.emit("\n".join([done, *warnings]), offer, not warnings)

    def withdraw(self, text: str) -> None:
        self.withdrawn.emit(text)

    def flash(self, text: str, milliseconds: int) -> None:
        """Show a text briefly in the status bar."""
        self.flashed.emit(text, milliseconds)
