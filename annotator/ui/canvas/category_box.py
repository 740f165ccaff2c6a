"""The list above the canvas, which holds the category for new shapes."""

from PySide6.QtWidgets import QComboBox

from annotator.ui.canvas.canvas import Canvas
from annotator.ui.widgets.basic import described, narrow

TIP = "New shapes get this category. Type a new one, or give one to the last shape with C."


class CategoryBox(QComboBox):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(editable=True)
        narrow(described(self, "Category for new shapes", TIP))
        self._canvas = canvas
        self._scene = scene = canvas.scene
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setFixedWidth(200)
        if typed := self.lineEdit():
            typed.setPlaceholderText("Category")
            typed.returnPressed.connect(lambda: self._choose(self.currentText()))
            typed.textEdited.connect(scene.set_category)
        self.textActivated.connect(self._choose)
        scene.category_wanted.connect(self.setFocus)
        scene.category_changed.connect(self._show_category)
        scene.document.reshaped.connect(self._list)
        self._list()

    def _choose(self, name: str) -> None:
        self._scene.set_category(name)
        self._scene.name_newest_shape()
        self._canvas.setFocus()

    def _show_category(self) -> None:
        if self.currentText().strip() != self._scene.category:
            self.setCurrentText(self._scene.category)

    def _list(self) -> None:
        categories = self._scene.document.labels.categories
        names = categories.name[categories.live()].tolist()
        if names != [self.itemText(place) for place in range(self.count())]:
            self.clear()
            self.addItems(names)
            self._show_category()
