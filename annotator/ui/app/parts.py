"""Builds the panels and controllers of one open project, and hands each what it needs."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMainWindow, QWidget

from annotator.ui.app.layouts import LAYOUTS
from annotator.ui.app.notice_stack import NoticeStack
from annotator.ui.canvas.canvas_panel import CanvasPanel
from annotator.ui.controllers.answering import Answering
from annotator.ui.controllers.batches import Batches
from annotator.ui.controllers.editors import Editors
from annotator.ui.controllers.exporting import Exporting
from annotator.ui.controllers.file_watcher import FileWatcher
from annotator.ui.controllers.guide import Guide
from annotator.ui.controllers.image_files import ImageFiles
from annotator.ui.controllers.importing import Importing
from annotator.ui.controllers.inspecting import Inspecting
from annotator.ui.controllers.navigation import Navigation
from annotator.ui.controllers.objects import Objects
from annotator.ui.controllers.opener import Opener
from annotator.ui.controllers.team import Team
from annotator.ui.controllers.views import Views
from annotator.ui.guided.review import disputes_list, mistakes_list
from annotator.ui.panels.copies_panel import CopiesPanel
from annotator.ui.panels.filter_bar import FilterBar
from annotator.ui.panels.gallery import Gallery
from annotator.ui.panels.grid import Grid
from annotator.ui.panels.image_list import ImageTiles
from annotator.ui.panels.item_panel import ItemPanel
from annotator.ui.panels.status import Status
from annotator.ui.panels.summary_table import SummaryTable
from annotator.ui.panels.tag_panel import TagPanel
from annotator.ui.plots.confusions import ConfusionMap
from annotator.ui.plots.curves import Curves
from annotator.ui.plots.heatmap import Heatmap
from annotator.ui.plots.progress_plot import ProgressPlot
from annotator.ui.state.cautions import Cautions
from annotator.ui.state.clicker import Clicker
from annotator.ui.state.finder import Finder
from annotator.ui.state.next_step import NextStep
from annotator.ui.state.tally import Tally
from annotator.ui.state.tuner import Tuner
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.docks import Dock, Docks


class Parts(QObject):
    """All the panels and controllers of one window, connected to each other.

    Only the shell and the table of actions see this. No part knows of it.
    """

    commands_wanted = Signal()

    def __init__(self, host: QMainWindow, workspace: Workspace, opener: Opener) -> None:
        super().__init__(host)
        self.dialog_parent: QWidget = host
        self.notices = NoticeStack(host, workspace.notices)
        self.workspace = workspace
        self.selection = workspace.selection
        self.opener = opener

        self.tally = Tally(workspace)
        self.tuner = Tuner(workspace)
        self.cautions = Cautions(workspace)
        self.finder = finder = Finder(workspace)
        self.clicker = Clicker(workspace, finder.objects)
        self.centre = CanvasPanel(workspace, finder, self.clicker)
        self.canvas = self.centre.canvas
        self.next_step = NextStep(workspace, self.tally, finder)
        self.filter_bar = FilterBar(workspace)
        self.images = ImageTiles(workspace)
        self.item_panel = ItemPanel(workspace)
        self.tag_panel = TagPanel(workspace, self.canvas.take_mask)
        self.grid = grid = Grid(workspace)
        self.gallery = Gallery(workspace)
        self.summary = SummaryTable(workspace)
        self.mistakes = mistakes_list(workspace)
        self.disputes = disputes_list(workspace)
        self.copies = CopiesPanel(workspace)
        self.heatmap = Heatmap(workspace)
        self.confusions = ConfusionMap(workspace)
        self.curves = Curves(workspace)
        self.progress = ProgressPlot(workspace, self.tally)
        self.status = Status(workspace, self.tally, self.tuner)
        self.docks = Docks(host, self._docked(), LAYOUTS)
        canvas = self.canvas
        fields = self.item_panel.fields
        tags = self.tag_panel.tags
        crops = self.gallery.crops
        self.guide = guide = Guide(workspace, canvas, fields, tags, grid)
        self.views = views = Views(workspace, self.docks, guide, finder, self.centre)
        self.answering = Answering(
            workspace, views, guide, canvas, fields, tags, grid, crops, self.item_panel.picker
        )
        self.navigation = Navigation(workspace, views, guide, canvas, fields, grid, self.gallery)
        self.editors = Editors(host, workspace, views, self.navigation)
        self.image_files = ImageFiles(host, workspace)
        self.importing = Importing(host, workspace, opener, self.image_files)
        self.exporting = Exporting(host, workspace, self.tally)
        self.inspecting = Inspecting(host, workspace, tags)
        self.batches = Batches(host, workspace, guide)
        self.objects = Objects(host, workspace, views, canvas, finder, self.clicker)
        self.team = Team(host, workspace, self.disputes.tiles)
        self.file_watcher = FileWatcher(host, workspace, opener, self.image_files, self.team)
        self._connect()

    def _docked(self) -> list[Dock]:
        workspace = self.workspace
        return [
            Dock("Fields", self.item_panel),
            Dock("Tags", self.tag_panel, lambda: len(workspace.labels.tags.live())),
            Dock("Grid", self.grid, lambda: len(workspace.selection.columns)),
            Dock("Images", self.images, lambda: len(workspace.labels.images)),
            Dock("Gallery", self.gallery),
            Dock("Likely mistakes", self.mistakes),
            Dock("Disagreements", self.disputes),
            Dock("Near-copies", self.copies),
            Dock("Summary", self.summary),
            Dock("Heatmap", self.heatmap),
            Dock("Confusions", self.confusions),
            Dock("Curves", self.curves),
            Dock("Progress", self.progress),
        ]

    def _follow_view(self) -> None:
        self.notices.pause(self.views.task is not None)
        self.filter_bar.setEnabled(self.views.task is None)

    def _connect(self) -> None:
        self.centre.add_bar(self.guide.bar)
        self.item_panel.add_guidelines(self.guide.bar.guidelines)
        objects = self.objects
        self.status.follow(objects.progressed, lambda: objects.outlining.progress, objects.cancel)
        self.status.follow(self.finder.progressed, lambda: self.finder.progress, objects.cancel)
        self.guide.asking_changed.connect(self.item_panel.set_asking)
        self.guide.answer_clicked.connect(self.answering.answer)
        for signal in (self.filter_bar.finished, self.views.switched, self.docks.switched):
            signal.connect(self.navigation.go_home)
        self.views.switched.connect(self._follow_view)
        self.docks.changing.connect(self.guide.stop)
        self.workspace.reshaped.connect(self.docks.show_due)
        self.canvas.key_pressed.connect(self.item_panel.fields.keyPressEvent)
        self.tag_panel.tags.pointed.connect(self.curves.follow_tag)
        for plot in (self.heatmap, self.confusions, self.curves, self.progress):
            plot.enlarge.connect(partial(self.views.enlarge, plot))
            plot.picked.connect(self.navigation.show_picked)
