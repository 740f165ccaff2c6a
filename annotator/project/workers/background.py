"""The three processes behind an open window, and what each is told when."""

import threading
import time
from collections.abc import Callable
from functools import partial

from annotator.features.messages import (
    ANALYSING,
    LIT,
    REGIONS_STAGE,
    AnalysisProgress,
    CacheGrew,
    Evidence,
    EvidenceWanted,
    RegionsWanted,
    Search,
    SearchFailed,
    SearchResult,
    TuningEnded,
    TuningRequest,
    UnreadableImages,
    UrgentImages,
)
from annotator.features.plan import AnalysisPlan
from annotator.features.tuning.job import TuningJob, TuningProgress
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.processes.failure import Failure, without_restart
from annotator.processes.worker import Worker
from annotator.training.snapshot import AnswerColumn, SnapshotHeader

__all__ = [
    "ANALYSING",
    "LIT",
    "REGIONS_STAGE",
    "AnalysisProgress",
    "Background",
    "Evidence",
    "EvidenceWanted",
    "Failure",
    "News",
    "SearchFailed",
    "SearchResult",
    "TuningEnded",
    "TuningProgress",
    "UnreadableImages",
    "without_restart",
]

RELEARN_SECONDS = 3.0
# With this many images analysed a fit is due at once, since the first questions are waiting for it.
FIRST_FITS = (1, 16, 40)
News = dict[SheetKind, list[SnapshotHeader | AnswerColumn]]


class Background:
    """The analysis process and the two learners that work behind an open window.

    Tags have a learner of their own, since their fit is far slower than a tick can wait.
    `deliver(sender, message)` is called on any thread.
    """

    def __init__(self, deliver: Callable[[str, object], None]) -> None:
        self._deliver = deliver
        self._told = (0.0, 0)
        self._working = ""
        self._needed: set[SheetKind] = set()
        self._is_started = False
        self._cache_serials = dict.fromkeys(SheetKind, 0)
        self._in_order = threading.Lock()
        learner = "annotator.training.process"
        self.learners: dict[SheetKind, Worker] = {
            ATTRIBUTES: Worker("attribute learner", learner, 10, partial(self._fitted, ATTRIBUTES)),
            TAGS: Worker("tag learner", learner, 13, partial(self._fitted, TAGS)),
        }
        self.analysis = Worker("analysis", "annotator.features.process", 17, self._analysed)

    def start(self) -> None:
        """Start analysis, and each learner that has something to learn."""
        self._is_started = True
        self.analysis.start()
        for what in self._needed:
            self.learners[what].start()

    def tell(self, news: News, plan: AnalysisPlan | None = None) -> None:
        """Send the learners their news, and every process the new analysis plan, if any.

        A new plan must come with a `SnapshotHeader` of each sheet.
        """
        self.analysis.post(*filter(None, [plan]))
        for what, messages in news.items():
            self.learners[what].post(*filter(None, [plan]), *messages)
            for snapshot in (m.snapshot for m in messages if isinstance(m, SnapshotHeader)):
                if len(snapshot.columns) or what.has_items:
                    self._needed.add(what)
                elif what not in self._needed:
                    self._deliver(what, Estimates(snapshot.revision, settled=True))
        if self._is_started:
            self.start()

    def learns(self, what: SheetKind) -> bool:
        """Whether a sheet has had anything for its learner to learn."""
        return what in self._needed

    def look_at(self, images: list[int]) -> None:
        """Ask analysis to take these images first."""
        self.analysis.post(UrgentImages(images))

    def cut_regions(self, image: int) -> None:
        self.analysis.post(RegionsWanted(image))

    def find_evidence(self, wanted: EvidenceWanted) -> None:
        self.analysis.post(wanted)

    def search(self, text: str) -> None:
        self.analysis.post(Search(text))

    def tune(self, job: TuningJob | None) -> None:
        """Ask analysis to tune the encoder once it is idle. None stops that."""
        self.analysis.post(TuningRequest(job))

    def stop(self) -> None:
        for end in (Worker.kill, Worker.stop):
            for worker in (self.analysis, *self.learners.values()):
                end(worker)

    def _fitted(self, what: SheetKind, message: object) -> None:
        with self._in_order:
            # A fit may cross with the word that more pictures have been analysed.
            if isinstance(message, Estimates) and message.cache_serial < self._cache_serials[what]:
                message = message.unsettled()
            self._deliver(what, message)

    def _analysed(self, message: object) -> None:
        with self._in_order:
            self._deliver("analysis", message)
            if isinstance(message, AnalysisProgress):
                self._tell_of_growth(message)

    def _tell_of_growth(self, progress: AnalysisProgress) -> None:
        when, done = self._told
        # Refitting after every batch would take the time that analysis needs.
        grown = progress.done > 1.2 * done or 0 < progress.done < done
        finished = self._working not in ("", progress.stage)
        self._working = progress.stage if progress.total else ""
        is_awaited = any(done < count <= progress.done for count in FIRST_FITS)
        if finished or is_awaited or (grown and time.monotonic() - when > RELEARN_SECONDS):
            self._told = time.monotonic(), progress.done
            for what, learner in self.learners.items():
                if finished or not what.has_items or progress.stage != REGIONS_STAGE:
                    self._cache_serials[what] += 1
                    learner.post(CacheGrew(self._cache_serials[what]))
