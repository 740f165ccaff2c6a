"""The three processes behind an open window, and what each is told when."""

import time
from collections.abc import Callable
from functools import partial

from annotator.jobs.catalogue import Catalogue
from annotator.jobs.messages import Analysed, Progress, Search, Snapshot, Urgent
from annotator.jobs.worker import Worker
from annotator.labels.answers import What

RELEARN_SECONDS = 3.0


class Background:
    """Tags have a learner of their own, since their fit is far slower than a tick can wait.

    `deliver(sender, message)` is called on background threads.
    """

    def __init__(self, deliver: Callable[[str, object], None]) -> None:
        self._deliver = deliver
        self._told, self._working = (0.0, 0), ""
        learner = "annotator.jobs.learner_process"
        self.learners: dict[What, Worker] = {
            "attributes": Worker("attribute learner", learner, 3, partial(deliver, "attributes")),
            "tags": Worker("tag learner", learner, 8, partial(deliver, "tags")),
        }
        self.analysis = Worker("analysis", "annotator.jobs.analysis_process", 12, self._analysed)

    def tell(self, snapshots: list[Snapshot], catalogue: Catalogue | None = None) -> None:
        """A new catalogue must come with a snapshot of each sheet."""
        news = [catalogue] if catalogue else []
        for snapshot in snapshots:
            self.learners[snapshot.what].post(*news, snapshot)
        self.analysis.post(*news)

    def look_at(self, images: list[int]) -> None:
        self.analysis.post(Urgent(images))

    def search(self, text: str) -> None:
        self.analysis.post(Search(text))

    def stop(self) -> None:
        for worker in (self.analysis, *self.learners.values()):
            worker.stop()

    def _analysed(self, message: object) -> None:
        # Delivered first, so that the window hears of the end before the estimates that follow it.
        self._deliver("analysis", message)
        if isinstance(message, Progress):
            when, done = self._told
            # Refitting after every batch would take the time that analysis needs.
            grown = message.done > 1.2 * done or 0 < message.done < done
            finished = self._working not in ("", message.stage)
            self._working = message.stage if message.total else ""
            if finished or (grown and time.monotonic() - when > RELEARN_SECONDS):
                self._told = time.monotonic(), message.done
                for learner in self.learners.values():
                    learner.post(Analysed())
