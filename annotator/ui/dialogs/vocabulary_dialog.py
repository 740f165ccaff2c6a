"""The dialog that edits the fields and the tags."""

from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from annotator.labels.fields.field import Field
from annotator.labels.fields.topics import Topic
from annotator.ui.dialogs.fields.fields_page import FieldsPage
from annotator.ui.dialogs.tags_page import TagsPage
from annotator.ui.state import Document, LiveEstimates, Notices, Pictures, Selection
from annotator.ui.widgets.basic import button, column, label, row


class VocabularyDialog(QDialog):
    """Changes take effect at once and are undone like any other edit."""

    def __init__(
        self,
        document: Document,
        estimates: LiveEstimates,
        selection: Selection,
        pictures: Pictures,
        notices: Notices,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Fields and tags")
        self.tabs = QTabWidget()
        self.problem = label()
        self.fields = FieldsPage(document, estimates, selection, pictures)
        self.tags = TagsPage(document)
        self.tabs.addTab(self.fields, "Fields")
        self.tabs.addTab(self.tags, "Tags")
        close = button("Close", "Changes are saved as you make them", self.reject)
        self.setLayout(column((self.tabs, 1), row((self.problem, 1), close), margin=9))
        notices.failed.connect(self.problem.setText)
        document.edited.connect(self.problem.clear)
        self.finished.connect(self._finish)
        self.resize(780, 540)

    def _finish(self) -> None:
        self.tags.save_definition()
        self.fields.details.save_guideline()
        self.fields.details.senses.stop()

    def define(self, field: Field | None) -> None:
        """Show the dialog, ready for a field's guideline to be typed."""
        self.tabs.setCurrentWidget(self.fields)
        self.fields.tree.show_topic(Topic.of(field) if field else Topic())
        self.show()
        self.activateWindow()
        (self.fields.details.guideline if field else self.fields.adder).setFocus()
