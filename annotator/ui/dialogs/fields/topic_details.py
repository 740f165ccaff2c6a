"""The guideline and the example items of the project, a field or an option."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QPainter, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from annotator.labels.edits.guideline_operations import set_guideline, toggle_example
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.tables import NONE
from annotator.labels.views.guidelines import conditions_text, example_items, guideline
from annotator.ui.dialogs.fields.field_tree import FieldNode
from annotator.ui.dialogs.fields.sense_picker import SensePicker
from annotator.ui.state import Document, Pictures, Selection
from annotator.ui.widgets.basic import ElidedLabel, button, column, described, label
from annotator.ui.widgets.tiles import Keys, Tiles, draw_thumbnail

EXAMPLE_SIDE = 64


class ExampleTiles(Tiles):
    """A topic's example items. A click goes to one."""

    def __init__(self, selection: Selection, pictures: Pictures) -> None:
        super().__init__("Examples", QSize(EXAMPLE_SIDE, EXAMPLE_SIDE))
        self._selection = selection
        self._pictures = pictures
        self.items: list[int] = []
        self.setFixedHeight(EXAMPLE_SIDE + 4)
        pictures.thumbnail_ready.connect(self.repaint_soon)

    def count(self) -> int:
        return len(self.items)

    def current(self) -> int:
        item = self._selection.items.current
        return self.items.index(item) if item in self.items else -1

    def pick(self, index: int, keys: Keys) -> None:
        self._selection.reveal(self.items[index])

    def hint(self) -> str:
        return "" if self.items else "No examples yet."

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        for index in visible:
            crop = self._pictures.crop(ATTRIBUTES, self.items[index])
            draw_thumbnail(painter, self.tile(index).adjusted(2, 2, -2, -2), crop, "")


class TopicDetails(QWidget):
    """Edits what is shown beside a question. A guideline is saved when it is left."""

    def __init__(self, document: Document, selection: Selection, pictures: Pictures) -> None:
        super().__init__()
        self._document = document
        self._selection = selection
        self._topic = Topic()
        self._title = ElidedLabel()
        self.guideline = described(QPlainTextEdit(tabChangesFocus=True), "Guideline")
        self.guideline.setPlaceholderText("A guideline: what counts, and what does not")
        self.guideline.installEventFilter(self)
        self.examples = ExampleTiles(selection, pictures)
        self._toggle = button("Example", "The item that the window shows", self.toggle_example)
        self._conditions = label()
        self.senses = SensePicker(document)
        parts = self.examples, self._toggle, self._conditions, self.senses
        self.setLayout(column(self._title, (self.guideline, 1), *parts))
        for signal in (document.reshaped, selection.moved):
            signal.connect(self._refresh)

    def show_node(self, node: FieldNode) -> None:
        self.save_guideline()
        self._topic = node.topic
        self._title.say(
            node.name if not node.field or node.field.is_choice else f"{node.name} (yes or no)"
        )
        self._conditions.setText(
            conditions_text(self._document.labels, node.field) if node.field else ""
        )
        self._conditions.setVisible(bool(self._conditions.text()))
        self.senses.setVisible(self._topic.category != NONE)
        self.senses.show_category(None if self._topic.category == NONE else self._topic.category)
        self._refresh()

    def save_guideline(self) -> None:
        if self.guideline.document().isModified():
            self.guideline.document().setModified(False)
            self._document.do(set_guideline, self._topic, self.guideline.toPlainText().strip())

    def toggle_example(self) -> None:
        """Make the window's current item an example, or stop that."""
        self._document.do(toggle_example, self._topic, self._selection.items.current)

    def _refresh(self) -> None:
        labels = self._document.labels
        text = guideline(labels, self._topic)
        if not self.guideline.document().isModified() and text != self.guideline.toPlainText():
            self.guideline.setPlainText(text)
            self.guideline.moveCursor(QTextCursor.MoveOperation.End)
        self.examples.items = example_items(labels, self._topic)
        self.examples.arrange()
        is_example = self.examples.current() >= 0
        self._toggle.setText(f"{'Remove' if is_example else 'Add'} the current item as an e&xample")
        self._toggle.setEnabled(self._selection.items.current != NONE)

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.save_guideline()
        return False
