"""Adding and deleting rules."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QListWidget, QListWidgetItem, QTabWidget, QWidget

from annotator.labels.edits import rule_operations
from annotator.labels.tables import Terms
from annotator.labels.views.rule_texts import RuleText, rule_texts
from annotator.ui.state import Document, Notices
from annotator.ui.widgets.basic import (
    Part,
    button,
    column,
    described,
    label,
    narrow,
    row,
)

ROW = Qt.ItemDataRole.UserRole


class TermList(QListWidget):
    """A list of attributes or categories, in which a click chooses or drops a name."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setMinimumWidth(100)
        described(self, name, "Click, or press Space, to choose several")
        self.setSelectionMode(QListWidget.SelectionMode.MultiSelection)

    def fill(self, terms: Terms) -> None:
        self.clear()
        for term in terms.live().tolist():
            item = QListWidgetItem(terms.name[term], self)
            item.setData(ROW, term)

    @property
    def chosen(self) -> list[int]:
        return sorted(item.data(ROW) for item in self.selectedItems())


class RulesDialog(QDialog):
    """Adds and deletes rules. Changes take effect at once and are undone like any other edit."""

    def __init__(self, document: Document, notices: Notices, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Rules")
        self._document = document
        self._texts = list[RuleText]()
        self._listed: object = None
        self.rules = described(QListWidget(), "The project's rules")
        self.rules.setWordWrap(True)
        self.rules.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.first = narrow(described(QComboBox(), "The attribute that implies"))
        self.then = narrow(described(QComboBox(), "The attribute that is implied"))
        self.barred = TermList("Attributes")
        self.categories = TermList("Categories")
        self.tabs = QTabWidget()
        self.problem = label()
        self.problem.setStyleSheet("font-weight: bold")
        pages: dict[str, list[Part]] = {
            "Implies": [label("An item that has"), self.first, label("also has"), self.then, None],
            "Does not apply": [
                label("These attributes are no for every item of these categories."),
                row(self.barred, self.categories),
            ],
        }
        for title, parts in pages.items():
            page = QWidget()
            page.setLayout(
                column(*parts, row(None, button("&Add rule", title, self.add)), margin=9)
            )
            self.tabs.addTab(page, title)
        delete = button(
            "&Delete", "What followed from the selected rules is open again", self.delete
        )
        close = button("Close", "Changes are saved as you make them", self.reject)
        existing = QWidget()
        existing.setLayout(column(label("Rules"), (self.rules, 1), row(delete, None)))
        self.setLayout(
            column(row((self.tabs, 1), (existing, 1)), row((self.problem, 1), close), margin=9)
        )
        notices.failed.connect(self.problem.setText)
        document.edited.connect(self._refresh)
        self.finished.connect(self._clear)
        self._refresh()
        self.resize(880, 460)

    def add(self) -> None:
        do = self._document.do
        if self.tabs.currentIndex() == 0:
            ends = self.first.currentData(), self.then.currentData()
            done = do(rule_operations.add_implication, *ends)
        else:
            done = do(rule_operations.bar_attributes, self.barred.chosen, self.categories.chosen)
        if done:
            self._clear()

    def _clear(self) -> None:
        for terms in (self.barred, self.categories):
            terms.clearSelection()

    def delete(self) -> None:
        chosen = [self._texts[index.row()] for index in self.rules.selectedIndexes()]
        rows = [r for t in chosen for r in t.rules]
        self._document.do(rule_operations.delete_rules, rows)

    def _refresh(self) -> None:
        labels = self._document.labels
        self.problem.clear()
        # The rule set is rebuilt exactly when rules, attributes or categories change.
        if labels.rule_set is self._listed:
            return
        self._listed = labels.rule_set
        self._texts = rule_texts(labels)
        self.rules.clear()
        self.rules.addItems([rule.text for rule in self._texts])
        self.barred.fill(labels.attributes)
        self.categories.fill(labels.categories)
        for box in (self.first, self.then):
            current = box.currentData()
            box.clear()
            for term in labels.attributes.live().tolist():
                box.addItem(labels.attributes.name[term], term)
            box.setCurrentIndex(max(box.findData(current), 0))
