"""Shows notices over the foot of the picture, one at a time, so that the picture never shifts."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QMainWindow

from annotator.ui.state.notices import Notices, Offer
from annotator.ui.widgets.basic import button, label, row, tooltip
from annotator.ui.widgets.theme import ACCENT, ESTIMATE

MOST_NOTICES = 5
MOST_LINES = 3
MOST_LETTERS = 400
WIDEST = 760
NARROWEST = 460
GAP = 10
GOOD_NEWS_MS = 12_000


class NoticeBar(QFrame):
    """A message that does not interrupt, with perhaps one thing to do about it."""

    dismissed = Signal()

    def __init__(self, host: QMainWindow, text: str, offer: Offer | None, good: bool) -> None:
        super().__init__(host)
        self.text = text
        self.good = good
        colour = (ESTIMATE if good else ACCENT).name()
        self.setStyleSheet(
            "NoticeBar { background: palette(base); border-radius: 4px; "
            f"border: 2px solid {colour}; border-left-width: 8px }}"
        )
        buttons = [button("Close", "Dismiss this", self.dismissed.emit)]
        if offer:
            buttons.insert(0, button(offer[0], offer[0], self.dismissed.emit))
            buttons[0].clicked.connect(lambda: offer[1]())
        elif good:
            QTimer.singleShot(GOOD_NEWS_MS, self, self.dismissed.emit)
        for widget in buttons:
            widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        shown = "\n".join(text.splitlines()[:MOST_LINES])[:MOST_LETTERS]
        message = label(shown if shown == text else f"{shown} …")
        message.setToolTip(tooltip(text))
        self.setLayout(row((message, 1), *buttons, margin=6))


class NoticeStack(QObject):
    """The newest notice lies on top. Good news gives way to the next; a warning waits beneath."""

    def __init__(self, host: QMainWindow, notices: Notices) -> None:
        super().__init__(host)
        self._host = host
        self._is_paused = False
        self.bars: list[NoticeBar] = []
        notices.posted.connect(self._add)
        notices.withdrawn.connect(self._withdraw)
        host.installEventFilter(self)

    def pause(self, is_paused: bool) -> None:
        """Keep the notices for later, while they would hide pictures that are being judged."""
        self._is_paused = is_paused
        self._arrange()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._arrange()
        return False

    def _add(self, text: str, offer: Offer | None, good: bool) -> None:
        oldest = self.bars[: 1 - MOST_NOTICES]
        for old in [bar for bar in self.bars if bar in oldest or bar.good or bar.text == text]:
            self._dismiss(old)
        self.bars.append(bar := NoticeBar(self._host, text, offer, good))
        bar.dismissed.connect(lambda: self._dismiss(bar))
        self._arrange()

    def _withdraw(self, text: str) -> None:
        for bar in [bar for bar in self.bars if bar.text == text]:
            self._dismiss(bar)

    def _dismiss(self, bar: NoticeBar) -> None:
        if bar in self.bars:
            self.bars.remove(bar)
            bar.hide()
            bar.deleteLater()
            self._arrange()

    def _arrange(self) -> None:
        for bar in self.bars:
            bar.setVisible(bar is self.bars[-1] and not self._is_paused)
        for bar in self.bars[-1:]:
            host = self._host
            room = host.rect().adjusted(0, 0, 0, -host.statusBar().height())
            if (centre := host.centralWidget()) and not centre.isHidden():
                room = centre.geometry()
            width = min(WIDEST, max(room.width() - 2 * GAP, NARROWEST))
            height = bar.heightForWidth(width)
            # The picture's last line holds its own hint.
            top = room.bottom() - height - GAP - host.fontMetrics().height()
            bar.setGeometry(max(room.center().x() - width // 2, GAP), top, width, height)
            bar.raise_()
