"""The canvas with its tools above it, and the notices that appear there."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QWidget

from annotator.common.wording import counted
from annotator.labels.tables import NONE
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.canvas.category_box import CategoryBox
from annotator.ui.state.clicker import Clicker
from annotator.ui.state.finder import Finder
from annotator.ui.state.notices import Offer
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.basic import ElidedLabel, button, column, label, row, tool, tooltip
from annotator.ui.widgets.theme import HIGHLIGHT, NOTICE

MOST_NOTICES = 3
MOST_LINES = 3


class NoticeBar(QFrame):
    """A message that does not interrupt, with perhaps one thing to do about it."""

    def __init__(self, text: str, offer: Offer | None = None, good: bool = False) -> None:
        super().__init__()
        self.text = text
        self.good = good
        colour = HIGHLIGHT if good else NOTICE
        self.setStyleSheet(f"NoticeBar {{ background: {colour}; border-radius: 3px; }}")
        buttons = [button("No thanks" if offer else "Close", "Dismiss this message", self.dismiss)]
        if offer:
            buttons.insert(0, button(offer[0], offer[0], offer[1]))
            buttons[0].clicked.connect(self.dismiss)
        for widget in buttons:
            widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        lines = text.splitlines()
        message = label("\n".join(lines[:MOST_LINES]) + " …" * (len(lines) > MOST_LINES))
        message.setToolTip(tooltip(text))
        message.setMinimumWidth(120)
        self.setLayout(row((message, 1), *buttons, margin=4))

    def dismiss(self) -> None:
        self.hide()
        self.deleteLater()


class CanvasPanel(QWidget):
    """The canvas, with the notices, the tool buttons and a caption above it."""

    def __init__(self, workspace: Workspace, finder: Finder, clicker: Clicker) -> None:
        super().__init__()
        self._workspace = workspace
        self.canvas = Canvas(workspace, finder, clicker)
        self.category = CategoryBox(self.canvas)
        self._held_back: tuple[str, Offer | None] | None = None
        self._caption = ElidedLabel(faint=True)
        self._tools = row()
        self._tools.setSpacing(0)
        self._notices = column()
        self._picture = row((self.canvas, 1))
        top = row(self._tools, (self.category, 9), (self._caption, 1))
        self.setLayout(column(self._notices, top, (self._picture, 1), margin=4))
        self.canvas.state_changed.connect(self._explain)
        workspace.notices.posted.connect(self._show_notice)
        workspace.notices.withdrawn.connect(self._withdraw)
        self._explain()

    def add_tool(self, action: QAction) -> None:
        self._tools.addWidget(tool(action))

    def add_bar(self, bar: QWidget) -> None:
        self._notices.addWidget(bar)

    def add_beside(self, widget: QWidget) -> None:
        self._picture.addWidget(widget)

    def notices(self) -> list[NoticeBar]:
        return [notice for notice in self.findChildren(NoticeBar) if not notice.isHidden()]

    def _show_notice(self, text: str, offer: Offer | None, good: bool) -> None:
        """Add a notice. Good news gives way to the next; a warning stays until crowded out."""
        if good and self.canvas.tool_name != "select":
            # It would shift the picture under the pointer.
            self._held_back = text, offer
            self._workspace.notices.flash(text, 5000)
            return
        for old in self.notices():
            if old.good:
                old.dismiss()
        notices = self.notices()
        if all(notice.text != text for notice in notices):
            for old in notices[: max(0, len(notices) + 1 - MOST_NOTICES)]:
                old.dismiss()
            notice = NoticeBar(text, offer, good)
            self._notices.insertWidget(self._notices.count() - 1, notice)
            notice.show()

    def _withdraw(self, text: str) -> None:
        for notice in self.notices():
            if notice.text == text:
                notice.dismiss()

    def _explain(self) -> None:
        canvas = self.canvas
        selection = self._workspace.selection
        labels = self._workspace.labels
        self.category.setVisible(canvas.tool.draws)
        if canvas.tool_name == "select" and (held := self._held_back):
            self._held_back = None
            self._show_notice(*held, good=True)
        if len(selection.items.rows) > 1:
            text = f"{counted(len(selection.items.rows), 'item')} selected"
        elif selection.items.current != NONE:
            text = labels.items.id[selection.items.current]
            if (
                selection.image != NONE
                and (name := labels.images.name[selection.image]) not in text
            ):
                text = f"{name}, item {text}"
        else:
            text = labels.images.name[selection.image] if selection.image != NONE else ""
        self._caption.say(text)
