"""A sortable table with a row for each field or tag."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView, QWidget

from annotator.common.arrays import Floats, Ints, Texts
from annotator.labels.kinds import SheetKind
from annotator.labels.views.filtering.filter import Filter
from annotator.project.summaries import FIGURES, figure_text, summary_figures
from annotator.ui.state import Document, Selection, Summaries
from annotator.ui.widgets.basic import ElidedLabel, SheetChoice, column, described, row
from annotator.ui.widgets.docks import LazyPanel
from annotator.ui.widgets.threads import throttled

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


class SummaryModel(QAbstractTableModel):
    """The summary table's data. It is sorted when asked, and not again as the figures change."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.keys = self.order = np.arange(0)
        self.names = np.zeros(0, object)
        self.figures = np.zeros((0, len(FIGURES)))

    def fill(self, keys: Ints, names: Texts, figures: Floats) -> None:
        same = np.array_equal(names, self.names)
        if not same:
            self.beginResetModel()
            self.order = np.arange(len(keys))
        self.keys = keys
        self.names = names
        self.figures = figures
        if same:
            self.dataChanged.emit(self.index(0, 0), self.index(len(keys) - 1, len(FIGURES)))
        else:
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1 + len(FIGURES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return ("name", *FIGURES)[section] if across and role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        place = self.order[index.row()]
        figure = index.column() - 1
        if role == Role.TextAlignmentRole and figure >= 0:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role != Role.DisplayRole:
            return None
        if figure < 0:
            return self.names[place]
        return figure_text(FIGURES[figure], self.figures[place, figure])

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if column < 0:
            return
        names = np.unique([name.casefold() for name in self.names], return_inverse=True)[1]
        keys = self.figures[:, column - 1] if column else names
        self.beginResetModel()
        self.order = np.argsort(keys if order == order.AscendingOrder else -keys, kind="stable")
        self.endResetModel()


class SummaryTable(LazyPanel):
    """The Summary tab: figures for each field or tag, under the current filter."""

    def __init__(self, document: Document, summaries: Summaries, selection: Selection) -> None:
        super().__init__()
        self._document = document
        self._summaries = summaries
        self._selection = selection
        self.model = SummaryModel(self)
        self.what = SheetChoice("Which matrix")
        self.table = described(QTableView(), "Figures", "Click a heading to sort by it")
        self.table.setModel(self.model)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(22)
        header = self.table.horizontalHeader()
        header.setDefaultSectionSize(56)
        header.setMinimumSectionSize(40)
        for name in ("answered", "expected wrong", "accuracy", "commonest"):
            header.resizeSection(
                1 + FIGURES.index(name), self.fontMetrics().horizontalAdvance(name) + 20
            )
        header.resizeSection(0, 150)
        header.setSortIndicator(-1, Qt.SortOrder.DescendingOrder)
        self.table.setSortingEnabled(True)
        self._note = ElidedLabel(faint=True)
        self.setLayout(column(row(self.what, (self._note, 1)), (self.table, 1), margin=4))
        self._refresh = throttled(self, 200, self._compute)
        for signal in (summaries.outdated, selection.listed, self.what.activated, self.awaited):
            signal.connect(self._refresh)
        self.table.selectionModel().currentRowChanged.connect(self._pick)

    def has_content(self) -> bool:
        return any(len(self._document.labels.value_keys(what)) for what in SheetKind)

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid() and self.what.chosen.has_items:
            self._selection.pick(fields=(self.model.keys[self.model.order], index.row()))

    def _compute(self) -> None:
        if self.is_watched:
            what = self.what.chosen
            scope = "" if self._selection.filter == Filter() else "Under the current filter. "
            self._note.say(f"{scope}Scored on your answers, so hard questions lower the scores.")
            shown = self._selection.shown(what)

            def compute() -> tuple[Ints, Texts, Floats]:
                found = summary_figures(self._summaries.scope(what, shown))
                names = np.array(
                    [self._document.labels.value_name(what, key) for key in found], object
                )
                figures = np.reshape(list(found.values()), (-1, len(FIGURES)))
                return np.array(list(found), int), names, figures

            self._summaries.submit(id(self), compute, lambda found: self.model.fill(*found))
