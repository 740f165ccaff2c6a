"""Runs one function in a process of its own, for a window that must not import it."""

import importlib
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from annotator.common.errors import AnnotatorError
from annotator.processes.channel import Channel
from annotator.processes.failure import Failure, failure, without_restart
from annotator.processes.worker import Worker

POLL_SECONDS = 0.1


class JobRequest(NamedTuple):
    title: str
    """What the job is, as the subject of a sentence."""
    module: str
    function: str
    arguments: tuple[Any, ...]
    """The function is given these, and then a `Report`."""


class JobProgress(NamedTuple):
    stage: str
    done: int = 0
    total: int = 0


class JobResult(NamedTuple):
    value: Any


class Job:
    """`deliver` is called on any thread with each message, which must come back to `receive`."""

    def __init__(self, deliver: Callable[[object], None]) -> None:
        self._deliver = deliver
        self._worker: Worker | None = None
        self.progress: JobProgress | None = None
        """None unless a job is under way."""

    def start(self, request: JobRequest, niceness: int) -> None:
        self.stop()
        self.progress = JobProgress("starting")
        self._worker = Worker("background job", __name__, niceness, self._deliver)
        self._worker.post(request)
        self._worker.start()

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None
        self.progress = None

    def receive(self, message: object) -> JobResult | Failure | None:
        """Handle a message from the process. Returns how the job ended, if it just has."""
        if self._worker and isinstance(message, JobProgress):
            self.progress = message
        elif self._worker and isinstance(message, JobResult | Failure):
            self.stop()
            return Failure(without_restart(message)) if isinstance(message, Failure) else message
        return None


def serve(channel: Channel) -> None:
    """The process's part. Asking for messages meanwhile is its sign of life."""
    request = channel.take_all(wait=True)[JobRequest]
    latest: list[JobProgress] = []

    def report(stage: str, done: int = 0, total: int = 0) -> None:
        latest.append(JobProgress(stage, done, total))

    def work() -> JobResult | Failure:
        try:
            function = getattr(importlib.import_module(request.module), request.function)
            return JobResult(function(*request.arguments, report))
        except AnnotatorError as error:
            return Failure(str(error))
        except Exception as error:
            logging.exception("%s failed", request.title)
            return failure(f"{request.title} failed", error)

    with ThreadPoolExecutor(1) as executor:
        running = executor.submit(work)
        while wait([running], POLL_SECONDS).not_done:
            channel.take_all()
            if latest:
                channel.send(latest[-1])
                latest.clear()
    channel.send(running.result())
    channel.take_all(wait=True)
