"""Builds the panels and controllers of one open project, and hands each what it needs."""

from functools import partial

from PySide6.QtWidgets import QMainWindow

from annotator.labels.labels import Labels
from annotator.ui.app.layouts import LAYOUTS
from annotator.ui.app.next_step import NextStep
from annotator.ui.app.notice_stack import NoticeStack
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.canvas.canvas_panel import CanvasPanel
from annotator.ui.canvas.spotlight import Spotlight
from annotator.ui.clues.clues_dialog import CluesDialog
from annotator.ui.clues.guess_runner import GuessRunner
from annotator.ui.controllers.answering import Answering
from annotator.ui.controllers.batches import Batches
from annotator.ui.controllers.editors import Editors
from annotator.ui.controllers.exporting import Exporting
from annotator.ui.controllers.file_watcher import FileWatcher
from annotator.ui.controllers.guide import Guide
from annotator.ui.controllers.image_files import ImageFiles
from annotator.ui.controllers.importing import Importing
from annotator.ui.controllers.inspecting import Inspecting
from annotator.ui.controllers.jobs.keywords import Keywords
from annotator.ui.controllers.jobs.objects import Objects
from annotator.ui.controllers.navigation import Navigation
from annotator.ui.controllers.opener import Opener
from annotator.ui.controllers.team import Team
from annotator.ui.controllers.views import Views
from annotator.ui.dialogs.recent_dialog import RecentDialog
from annotator.ui.guided.check_view import CheckView
from annotator.ui.guided.objects.missed import MissedObjects
from annotator.ui.guided.objects.review import ObjectReview
from annotator.ui.guided.review import DISPUTES, MISTAKES, Review
from annotator.ui.guided.sweep import Sweep
from annotator.ui.panels.clipboard import Clipboard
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
from annotator.ui.quality.quality_plot import QualityPlot
from annotator.ui.quality.quality_view import QualityView
from annotator.ui.state.jobs.clicker import Clicker
from annotator.ui.state.jobs.finder import Finder
from annotator.ui.state.jobs.tuner import Tuner
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.docks import Dock, Docks


def _has_tags_alone(labels: Labels) -> bool:
    return len(labels.tags.live()) > 0 and not len(labels.fields)


class Parts:
    """All the panels and controllers of one window, connected to each other.

    Only the shell and the table of actions see this. No part knows of it.
    """

    def __init__(self, host: QMainWindow, workspace: Workspace, opener: Opener) -> None:
        self.host = host
        self.notices = NoticeStack(host, workspace.notices)
        self.workspace = workspace
        self.selection = selection = workspace.selection
        document = workspace.document
        estimates = workspace.estimates
        processes = workspace.processes
        summaries = workspace.summaries
        quality = workspace.quality
        questions = workspace.questions
        pictures = workspace.pictures
        notices = workspace.notices
        options = workspace.options
        self.opener = opener

        self.tuner = Tuner(document, estimates, processes, notices)
        self.finder = finder = Finder(document, notices)
        self.clicker = Clicker(selection, finder.objects)
        spotlight = Spotlight(
            document, estimates, processes, questions, selection, pictures, notices
        )
        self.canvas = canvas = Canvas(
            document,
            estimates,
            selection,
            pictures,
            notices,
            options,
            finder,
            self.clicker,
            spotlight,
        )
        self.centre = CanvasPanel(canvas)
        self.filter_bar = FilterBar(document, processes, selection, notices)
        self.images = ImageTiles(document, estimates, selection, pictures)
        self.item_panel = ItemPanel(document, estimates, selection, pictures, notices, options)
        self.tag_panel = TagPanel(document, estimates, selection, canvas.regions.take_mask)
        self.grid = grid = Grid(document, estimates, selection)
        self.clipboard = Clipboard(
            document, estimates, selection, notices, grid, canvas.shapes.copy, canvas.shapes.paste
        )
        self.gallery = Gallery(document, estimates, selection, pictures)
        self.summary = SummaryTable(document, summaries, selection)
        self.mistakes = Review(document, estimates, summaries, selection, pictures, MISTAKES)
        self.disputes = Review(document, estimates, summaries, selection, pictures, DISPUTES)
        self.copies = CopiesPanel(document, processes, selection, pictures, notices)
        self.heatmap = Heatmap(document, estimates, quality, summaries, selection)
        self.confusions = ConfusionMap(summaries, selection)
        self.curves = Curves(document, estimates, quality, summaries, selection, notices)
        self.status = Status(document, estimates, processes, pictures, notices, quality)
        self.docks = Docks(host, self._docked(), LAYOUTS)
        fields = self.item_panel.fields
        tags = self.tag_panel.tags
        crops = self.gallery.crops
        self.guide = guide = Guide(
            document,
            estimates,
            quality,
            questions,
            selection,
            pictures,
            notices,
            canvas,
            fields,
            tags,
            grid,
        )
        sweep = Sweep(document, estimates, questions, selection, pictures)
        checks = CheckView(document, quality, pictures)
        quality_view = QualityView(document, quality, QualityPlot(summaries, selection, quality))
        review = ObjectReview(document, selection, pictures, finder)
        missed = MissedObjects(document, selection, pictures)
        self.views = views = Views(
            selection,
            notices,
            self.docks,
            guide,
            self.centre,
            sweep,
            checks,
            review,
            missed,
            quality_view,
        )
        self.answering = Answering(
            document,
            estimates,
            selection,
            notices,
            options,
            views,
            guide,
            canvas,
            fields,
            tags,
            grid,
            crops,
            self.item_panel.picker,
        )
        self.navigation = Navigation(selection, views, guide, canvas, fields, grid, self.gallery)
        self.editors = Editors(
            host,
            document,
            estimates,
            processes,
            selection,
            pictures,
            notices,
            views,
            self.navigation,
        )
        self.image_files = ImageFiles(host, document, notices, workspace.image_checks)
        self.importing = Importing(host, document, processes, notices, opener, self.image_files)
        self.exporting = Exporting(
            host, document, estimates, processes, selection, notices, quality
        )
        self.keywords = Keywords(
            document, estimates, questions, selection, notices, views, self.tag_panel
        )
        self.objects = Objects(host, document, notices, views, canvas, finder, self.clicker)
        self.next_step = NextStep(
            document,
            processes,
            selection,
            notices,
            quality,
            pictures,
            finder,
            guide,
            views,
            self.exporting,
            self.keywords,
        )
        self.inspecting = Inspecting(host, document, estimates, selection, pictures, notices, tags)
        self.batches = Batches(
            host, document, estimates, processes, summaries, selection, notices, guide
        )
        self.guessing = GuessRunner(host, document, estimates, notices)
        self.team = Team(host, document, notices, self.disputes.tiles)
        self.file_watcher = FileWatcher(
            host,
            document,
            processes,
            selection,
            pictures,
            notices,
            opener,
            self.image_files,
            self.team,
        )
        self._connect()

    def show_clues(self) -> None:
        state = self.workspace
        models = state.document, state.processes, state.summaries, state.quality, state.selection
        actions = self.importing.import_file, self.importing.import_hints, self.guessing.ask
        CluesDialog(self.host, *models, *actions).open()

    def show_recent(self) -> None:
        RecentDialog(
            self.host, self.workspace.document, self.selection, self.workspace.recent
        ).open()

    def _docked(self) -> list[Dock]:
        document = self.workspace.document
        return [
            Dock("Fields", self.item_panel, lambda: not _has_tags_alone(document.labels)),
            Dock("Tags", self.tag_panel, lambda: len(document.labels.tags.live())),
            Dock("Grid", self.grid, lambda: len(self.selection.columns)),
            Dock("Images", self.images, lambda: len(document.labels.images)),
            Dock("Gallery", self.gallery),
            Dock("Likely mistakes", self.mistakes),
            Dock("Disagreements", self.disputes),
            Dock("Near-copies", self.copies),
            Dock("Summary", self.summary),
            Dock("Heatmap", self.heatmap),
            Dock("Confusions", self.confusions),
            Dock("Curves", self.curves),
        ]

    def _follow_view(self) -> None:
        self.notices.pause(self.views.task is not None)
        self.filter_bar.rest(self.views.task is not None)

    def _connect(self) -> None:
        self.centre.add_bar(self.guide.bar)
        self.item_panel.add_guidelines(self.guide.bar.guidelines)
        objects = self.objects
        self.status.follow(self.tuner.changed, lambda: self.tuner.progress, self.tuner.cancel)
        self.status.follow(objects.progressed, lambda: objects.outlining.progress, objects.cancel)
        self.status.follow(self.finder.progressed, lambda: self.finder.progress, objects.cancel)
        guessing = self.guessing
        self.status.follow(guessing.progressed, lambda: guessing.job.progress, guessing.stop)
        self.guide.asking_changed.connect(self.item_panel.set_asking)
        self.guide.answer_clicked.connect(self.answering.answer)
        for signal in (self.filter_bar.finished, self.views.switched, self.docks.switched):
            signal.connect(self.navigation.go_home)
        self.views.switched.connect(self._follow_view)
        self.docks.changing.connect(self.guide.stop)
        self.workspace.document.reshaped.connect(self.docks.show_filled)
        self.workspace.processes.progressed.connect(self.canvas.retry_regions)
        self.canvas.key_pressed.connect(self.item_panel.fields.keyPressEvent)
        self.tag_panel.tags.pointed.connect(self.curves.follow_tag)
        self.views.quality.through_wanted.connect(self.guide.answer_through)
        self.views.quality.plot.save_wanted.connect(self.exporting.save_plot)
        for plot in (self.heatmap, self.confusions, self.curves):
            plot.enlarge.connect(partial(self.views.enlarge, plot))
            plot.save_wanted.connect(self.exporting.save_plot)
            plot.picked.connect(self.navigation.show_picked)
