"""Fits the model for either sheet."""

from typing import Protocol

from threadpoolctl import threadpool_limits

from annotator.jobs.attribute_learner import FittedAttributes
from annotator.jobs.catalogue import Catalogue
from annotator.jobs.gathering import Gatherer
from annotator.jobs.messages import Snapshot
from annotator.jobs.tag_learner import TagLearner
from annotator.labels.estimates import Estimates
from annotator.learn.pause import Pause, no_pause


class Fitted(Protocol):
    def catch_up(self, snapshot: Snapshot) -> Estimates:
        """Quick, unsettled estimates for a newer snapshot."""


class Learner:
    """Holds what is worth keeping from one complete fit to the next."""

    def __init__(self) -> None:
        self._gatherer = Gatherer()
        self._tags = TagLearner(self._gatherer)

    def fit(
        self, catalogue: Catalogue, snapshot: Snapshot, pause: Pause = no_pause
    ) -> tuple[Fitted | None, Estimates]:
        if not len(snapshot.rows):
            return None, Estimates(snapshot.revision, settled=True)
        # The matrices are small: more threads are slower, and would change the last digits.
        with threadpool_limits(1):
            if snapshot.what == "tags":
                return self._tags.fit(catalogue, snapshot, pause)
            fitted = FittedAttributes(self._gatherer, catalogue, snapshot, pause)
            return fitted, fitted.estimates(snapshot, settled=True)
