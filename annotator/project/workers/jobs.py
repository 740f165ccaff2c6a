"""The long pieces of work that a window hands to a process of their own."""

import queue
from contextlib import suppress
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Report, checkpoint
from annotator.processes.failure import Failure
from annotator.processes.job import POLL_SECONDS, Job, JobProgress, JobRequest
from annotator.project.open_project import OpenProject

__all__ = ["Job", "JobProgress", "copy_search", "save_model_apart"]


def copy_search(project: OpenProject) -> JobRequest:
    """Its result is that of `OpenProject.find_copies`."""
    arguments = (project.analysis_plan(),)
    return JobRequest(
        "The search for near-copies", "annotator.features.copies", "find_copies", arguments
    )


def save_model_apart(project: Path, out: Path, overwrite: bool) -> tuple[str, list[str]]:
    """Save the project as its file has it, and wait. Returns the model's summary, and warnings.

    It can be cancelled as a task.
    """
    messages: queue.Queue[object] = queue.Queue()
    job = Job(messages.put)
    job.start(
        JobRequest("Saving the model", __name__, "_save_model", (project, out, overwrite)),
        niceness=0,
    )
    end = None
    try:
        while not end:
            checkpoint()
            with suppress(queue.Empty):
                end = job.receive(messages.get(timeout=POLL_SECONDS))
    finally:
        job.stop()
    if isinstance(end, Failure):
        raise AnnotatorError(end.text)
    return end.value


def _save_model(path: Path, out: Path, overwrite: bool, report: Report) -> tuple[str, list[str]]:
    with OpenProject(path) as project:
        card, warnings = project.train(out, report, overwrite)
    return card.summary, warnings
