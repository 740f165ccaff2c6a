"""The three processes behind an open window, and what each is told when."""

import time
from collections.abc import Callable
from functools import partial

from annotator.jobs.catalogue import Catalogue
from annotator.jobs.messages import REGIONS, Analysed, Progress, Search, Urgent
from annotator.jobs.snapshot import Answers, Outline
from annotator.jobs.worker import Worker
from annotator.labels.estimates import Estimates
from annotator.labels.records import What

RELEARN_SECONDS = 3.0
News = dict[What, list[Outline | Answers]]


class Background:
    """Tags have a learner of their own, since their fit is far slower than a tick can wait.

    `deliver(sender, message)` is called on any thread.
    """

    def __init__(self, deliver: Callable[[str, object], None]) -> None:
        self._deliver = deliver
        self._told = (0.0, 0)
        self._working = ""
        self._needed: set[What] = set()
        learner = "annotator.jobs.learner_process"
        self.learners: dict[What, Worker] = {
            "attributes": Worker("attribute learner", learner, 10, partial(deliver, "attributes")),
            "tags": Worker("tag learner", learner, 13, partial(deliver, "tags")),
        }
        self.analysis = Worker("analysis", "annotator.jobs.analysis_process", 17, self._analysed)

    def start(self) -> None:
        """A learner only once it has something to learn."""
        self.analysis.start()
        for what in self._needed:
            self.learners[what].start()

    def tell(self, news: News, catalogue: Catalogue | None = None) -> None:
        """A new catalogue must come with an outline of each sheet."""
        self.analysis.post(*filter(None, [catalogue]))
        for what, messages in news.items():
            self.learners[what].post(*filter(None, [catalogue]), *messages)
            for snapshot in (m.snapshot for m in messages if isinstance(m, Outline)):
                if len(snapshot.columns) or what == "attributes":
                    self._needed.add(what)
                elif what not in self._needed:
                    self._deliver(what, Estimates(snapshot.revision, settled=True))
        if self.analysis.started:
            self.start()

    def learns(self, what: What) -> bool:
        return what in self._needed

    def look_at(self, images: list[int]) -> None:
        self.analysis.post(Urgent(images))

    def search(self, text: str) -> None:
        self.analysis.post(Search(text))

    def stop(self) -> None:
        for end in (Worker.kill, Worker.stop):
            for worker in (self.analysis, *self.learners.values()):
                end(worker)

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
                for what, learner in self.learners.items():
                    if finished or what == "tags" or message.stage != REGIONS:
                        learner.post(Analysed())
