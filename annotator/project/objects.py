"""Finding and outlining a project's objects: here and now, or in a window's processes."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from annotator.common.hub_cache import downloaded_commit
from annotator.common.tasks import Report
from annotator.exchange.exporting.suggestions import refuse_suggestions_target, write_suggestions
from annotator.formats.shared.shapes import Outline
from annotator.labels.edits.shape_operations import plain_boxes
from annotator.labels.settings import pinned
from annotator.labels.suggestions import Suggestions
from annotator.objects.networks import OBJECT_SETTINGS, ObjectSettings, download_note
from annotator.objects.prompts import (
    Click,
    ClickWork,
    Outlined,
    Prompt,
    ReadyPictures,
)
from annotator.objects.search import Found, ObjectSearch
from annotator.processes.job import JobRequest
from annotator.processes.worker import Worker
from annotator.project.open_project import OpenProject
from annotator.store.cache.saved_suggestions import load_suggestions
from annotator.vision.installing import torch_note
from annotator.vision.picture_file import PictureFile

__all__ = [
    "Click",
    "ClickWork",
    "Found",
    "ObjectSearch",
    "Outlined",
    "PictureFile",
    "ProjectObjects",
    "Prompt",
    "ReadyPictures",
    "Worker",
    "clicking_worker",
    "download_note",
    "finding_worker",
    "torch_note",
]


class ProjectObjects:
    def __init__(self, project: OpenProject) -> None:
        self._project = project
        self.settings = ObjectSettings.from_json(project.remembered(OBJECT_SETTINGS))

    def save_settings(self, settings: ObjectSettings) -> None:
        self.settings = settings
        if not self._project.read_only:
            self._project.remember(OBJECT_SETTINGS, asdict(settings))

    @property
    def segmenter(self) -> str:
        """What to load it by."""
        return pinned(self.settings.segmenter, self._project.settings.commits)

    def keep_commits(self, networks: list[str]) -> None:
        """Pin some networks that have just been used."""
        new = (name for name in networks if name not in self._project.settings.commits)
        self._project.keep_commits({name: own for name in new if (own := downloaded_commit(name))})

    def picture_file(self, image: int) -> PictureFile:
        return self._project.picture_file(image)

    def saved_suggestions(self) -> Suggestions:
        """All that the last search found, also what has been dealt with since."""
        return load_suggestions(self._project.cache.folder, self._project.labels.images.addresses())

    def search(self, settings: ObjectSettings) -> ObjectSearch:
        return ObjectSearch.of(self._project.analysis_plan(), self._project.labels, settings)

    def find(
        self, search: ObjectSearch, report: Report, out: Path | None = None, overwrite: bool = False
    ) -> Found:
        """Search to the end. Returns the waiting suggestions, and writes them to `out`."""
        from annotator.features.pools import local_pool
        from annotator.objects.finder import ObjectFinder

        labels = self._project.labels
        if out:
            with self._project.targets(overwrite) as targets:
                refuse_suggestions_target(targets, out)
        with local_pool() as pool:
            for step in ObjectFinder(pool, tell_early=False).run(search):
                if isinstance(step, Found):
                    found = step._replace(suggestions=step.suggestions.waiting(labels))
                else:
                    report(*step)
        self.save_settings(search.settings)
        self.keep_commits(search.networks)
        if out:
            with self._project.targets(overwrite) as targets:
                write_suggestions(targets, labels, out, found.suggestions)
        return found

    def outlining(self) -> JobRequest:
        """The job whose result is that of `outline_boxes`."""
        project = self._project
        arguments = project.analysis_plan(), plain_boxes(project.labels), self.segmenter
        return JobRequest(
            "Outlining", "annotator.objects.outline_boxes", "outline_boxes", arguments
        )

    def outline_boxes(self, report: Report) -> dict[int, Outline]:
        """Masks for the plain boxes, by item, for `give_outlines`."""
        from annotator.objects.outline_boxes import outline_boxes

        plan, items, segmenter = self.outlining().arguments
        outlines = outline_boxes(plan, items, segmenter, report)
        self.keep_commits([self.settings.segmenter])
        return outlines


def finding_worker(deliver: Callable[[object], None]) -> Worker:
    """Takes an `ObjectSearch`, and gives progress and `Found`."""
    return Worker("object finder", "annotator.objects.finding_process", 15, deliver)


def clicking_worker(deliver: Callable[[object], None]) -> Worker:
    """Takes `ClickWork`, and gives `Outlined` and `ReadyPictures`."""
    return Worker("outliner", "annotator.objects.clicking_process", 0, deliver)
