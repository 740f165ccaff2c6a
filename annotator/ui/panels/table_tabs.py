"""The tabs that show the whole sheet in one way or another."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from annotator.ui.guided.review import disputes_list, mistakes_list
from annotator.ui.panels.copies_panel import CopiesPanel
from annotator.ui.panels.gallery import Gallery
from annotator.ui.panels.grid import Grid
from annotator.ui.panels.summary_table import SummaryTable
from annotator.ui.state.workspace import Workspace


class TableTabs(QTabWidget):
    """The tabs for the grid, the gallery, the summary, and the lists to review."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(documentMode=True)
        self.grid = Grid(workspace)
        self.gallery = Gallery(workspace)
        self.summary = SummaryTable(workspace)
        self.mistakes = mistakes_list(workspace)
        self.disputes = disputes_list(workspace)
        self.copies = CopiesPanel(workspace)
        self.addTab(self.grid, "Grid")
        self.addTab(self.gallery, "Gallery")
        self.addTab(self.summary, "Summary")
        self.addTab(self.mistakes, "Likely mistakes")
        self.addTab(self.disputes, "Disagreements")
        self.addTab(self.copies, "Near-copies")
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
