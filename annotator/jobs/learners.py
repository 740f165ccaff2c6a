"""Fits the model for either sheet."""

from typing import Protocol

from threadpoolctl import threadpool_limits

from annotator.jobs.attribute_learner import ItemFeatures, fit_attributes
from annotator.jobs.catalogue import Catalogue
from annotator.jobs.gathering import Gatherer
from annotator.jobs.snapshot import Snapshot
from annotator.jobs.tag_learner import TagLearner
from annotator.labels.estimates import Estimates, Refit
from annotator.learn.memo import Memo
from annotator.learn.pause import Pause, no_pause


class Fitted(Protocol):
    def catch_up(self, snapshot: Snapshot) -> Estimates | Refit:
        """Quick, unsettled estimates for a newer snapshot."""


class Learner:
    """Holds what is worth keeping from one complete fit to the next."""

    def __init__(self) -> None:
        self._gatherer = Gatherer(with_regions=False)
        self._tags = TagLearner(Gatherer())
        self._memo = Memo()
        self._looks = 0

    def look_again(self) -> None:
        """The cache has grown. Until this or a new catalogue, items keep the features they have."""
        self._looks += 1

    def fit(
        self, catalogue: Catalogue, snapshot: Snapshot, pause: Pause = no_pause
    ) -> tuple[Fitted | None, Estimates]:
        if not len(snapshot.rows):
            return None, Estimates(snapshot.revision, settled=True)
        # The matrices are small: more threads are slower, and would change the last digits.
        with threadpool_limits(1):
            if snapshot.what == "tags":
                return self._tags.fit(catalogue, snapshot, pause)
            inputs = catalogue, self._looks, snapshot.rows
            items = self._memo.get(
                "items", inputs, lambda: ItemFeatures.of(self._gatherer, catalogue, snapshot, pause)
            )
            return fit_attributes(self._gatherer, catalogue, snapshot, items, pause, self._memo)
