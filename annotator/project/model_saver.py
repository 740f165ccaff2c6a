"""Saves a model in a process of its own, since the window's process must not load the learners."""

import logging
import queue
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import checkpoint, no_report
from annotator.processes.channel import Channel
from annotator.processes.failure import Failure, failure
from annotator.processes.worker import Worker
from annotator.project.open_project import OpenProject

POLL_SECONDS = 0.1


class SaveRequest(NamedTuple):
    project: Path
    out: Path


class SavedModel(NamedTuple):
    summary: str
    warnings: list[str]


def save_model_apart(project: Path, out: Path) -> SavedModel:
    """`OpenProject.train`, on the project as its file has it. It can be cancelled as a task."""
    replies: queue.Queue[Any] = queue.Queue()
    worker = Worker("saving of the model", __name__, 0, replies.put)
    worker.post(SaveRequest(project, out))
    worker.start()
    try:
        while True:
            checkpoint()
            with suppress(queue.Empty):
                reply = replies.get(timeout=POLL_SECONDS)
                break
    finally:
        worker.stop()
    if isinstance(reply, Failure):
        raise AnnotatorError(reply.text.replace(" and was restarted", ""))
    return reply


def _save(request: SaveRequest) -> SavedModel | Failure:
    try:
        with OpenProject(request.project) as project:
            card, warnings = project.train(request.out, no_report)
        return SavedModel(card.summary, warnings)
    except AnnotatorError as error:
        return Failure(str(error))
    except Exception as error:
        logging.exception("Saving the model failed")
        return failure("Saving the model failed", error)


def serve(channel: Channel) -> None:
    """The process's part. Asking for messages meanwhile is its sign of life."""
    request = channel.take_all(wait=True)[SaveRequest]
    with ThreadPoolExecutor(1) as executor:
        saving = executor.submit(_save, request)
        while wait([saving], POLL_SECONDS).not_done:
            channel.take_all()
    channel.send(saving.result())
    channel.take_all(wait=True)
