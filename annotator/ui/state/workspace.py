"""Builds the models of one open project, and connects them to each other."""

from contextlib import suppress

from PySide6.QtCore import QObject

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.labels.views.filtering.filter import Filter
from annotator.project import OpenProject
from annotator.ui.state.document import Document
from annotator.ui.state.live_estimates import LiveEstimates
from annotator.ui.state.live_quality import LiveQuality
from annotator.ui.state.notices import Notices
from annotator.ui.state.options import Options
from annotator.ui.state.pictures import Pictures
from annotator.ui.state.processes import Processes
from annotator.ui.state.question_pool import QuestionPool
from annotator.ui.state.recent_changes import RecentChanges
from annotator.ui.state.selection import Selection, index_of
from annotator.ui.state.summaries import Summaries
from annotator.ui.widgets.threads import WorkQueue

LAST_BACKUP_SECONDS = 0.3
IMAGES_AHEAD = 8


class Workspace:
    """Holds every model. Only the window and its `Parts` see this, to hand the models out."""

    def __init__(self, project: OpenProject, parent: QObject | None = None) -> None:
        self.document = document = Document(project, parent)
        self.notices = Notices(document)
        self.options = Options(document)
        self.recent = RecentChanges(document)
        self.pictures = pictures = Pictures(project, document)
        self.processes = processes = Processes(document, self.notices)
        self.estimates = estimates = LiveEstimates(document, processes, self.notices)
        self.summaries = Summaries(document, estimates)
        self.quality = LiveQuality(document, estimates, self.summaries)
        self.selection = selection = Selection(project, self._passing, document)
        self.questions = QuestionPool(document, estimates, processes, selection, pictures)
        self.image_checks = WorkQueue(document, 10)
        """For checks of every image file, which take too long to share a thread."""

        # The selection comes last, since panels answer its signals by reading the others.
        for model in (processes, self.summaries, pictures, selection):
            document.applied.connect(model.follow_edit)
        pictures.regions_wanted.connect(processes.background.cut_regions)
        processes.images_checked.connect(pictures.set_problems)
        selection.moved.connect(self._analyse_next_images)
        processes.start()

    def close(self, remembered: dict[str, dict[str, object]]) -> None:
        """Stop all work, keep the estimates and what is `remembered`, and close the project."""
        project = self.document.project
        self.document.closed = True
        queues = self.summaries, self.questions, self.document.file_work, self.image_checks
        for part in (self.processes.background, self.pictures, *queues):
            part.stop()
        # Neither holds anyone's work, so a read-only project closes without complaint.
        with suppress(AnnotatorError):
            for name, value in remembered.items():
                project.remember(name, value)
        project.checking.save_history()
        with suppress(AnnotatorError):
            self.estimates.save()
        project.close(backup_seconds=LAST_BACKUP_SECONDS)

    def _passing(self, conditions: Filter) -> tuple[Ints, Ints]:
        unreadable = self.pictures.unreadable()
        return conditions.apply(self.document.labels, self.estimates.by_sheet, unreadable)

    def _analyse_next_images(self) -> None:
        """Have analysis take the current image and the next few before the others."""
        if self.processes.progress.stage:
            shown = self.selection.shown_images
            after = shown[index_of(shown, self.selection.image) + 1 :][:IMAGES_AHEAD].tolist()
            self.processes.background.look_at([self.selection.image, *after])
