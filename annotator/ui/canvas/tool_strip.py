"""The line under the tool buttons: the category for new shapes, and how the tool is used."""

from PySide6.QtWidgets import QComboBox, QWidget

from annotator.ui.canvas.canvas import Canvas
from annotator.ui.widgets.basic import ElidedLabel, described, narrow, row

TIP = "New shapes get this category. Type a new one, or give one to the last shape with C."


class ToolStrip(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._easel = easel = canvas.easel
        self.category = narrow(described(QComboBox(editable=True), "Category for new shapes", TIP))
        self.category.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.category.setFixedWidth(150)
        self.hint = ElidedLabel(faint=True)
        self.setLayout(row(self.category, (self.hint, 1)))
        if typed := self.category.lineEdit():
            typed.setPlaceholderText("Category")
            typed.returnPressed.connect(canvas.setFocus)
            typed.textEdited.connect(easel.set_category)
        self.category.textActivated.connect(self._choose)
        easel.category_changed.connect(self._show_category)
        easel.workspace.reshaped.connect(self._list)
        canvas.state_changed.connect(self._explain)
        self._list()
        self._explain()

    def _choose(self, name: str) -> None:
        self._easel.set_category(name)
        self._canvas.setFocus()

    def _show_category(self) -> None:
        if self.category.currentText().strip() != self._easel.category:
            self.category.setCurrentText(self._easel.category)

    def _list(self) -> None:
        categories = self._easel.workspace.labels.categories
        names = categories.name[categories.live()].tolist()
        if names != [self.category.itemText(place) for place in range(self.category.count())]:
            self.category.clear()
            self.category.addItems(names)
            self._show_category()

    def _explain(self) -> None:
        self.setVisible(self._canvas.tool_name != "select")
        self.category.setEnabled(self._canvas.tool.draws)
        self.hint.say(self._canvas.tool.hint())
