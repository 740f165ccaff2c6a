"""The canvas, with its tools beside it and a question above it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolBar, QWidget

from annotator.ui.canvas.canvas import Canvas
from annotator.ui.canvas.category_box import CategoryBox
from annotator.ui.widgets.basic import column, label, row


class CanvasPanel(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.canvas = canvas
        self.category = CategoryBox(self.canvas)
        self._tools = QToolBar(orientation=Qt.Orientation.Vertical, iconSize=QSize(20, 20))
        self._drawing = QWidget()
        self._drawing.setLayout(row(label("New shapes are", wrap=False), (self.category, 1), None))
        self._above = column(self._drawing, (self.canvas, 1))
        self.setLayout(row(self._tools, (self._above, 1)))
        self.canvas.state_changed.connect(self._follow_tool)
        self._follow_tool()

    def add_tool(self, action: QAction | None) -> None:
        """Add an action's button to the tool bar, or a separator for None."""
        if action is None:
            self._tools.addSeparator()
            return
        self._tools.addAction(action)
        self._tools.widgetForAction(action).setAccessibleName(action.text())

    def add_bar(self, bar: QWidget) -> None:
        self._above.insertWidget(0, bar)

    def _follow_tool(self) -> None:
        self._drawing.setVisible(self.canvas.tool.draws)
