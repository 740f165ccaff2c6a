"""A learner process's loop, for attributes or for tags.

A complete fit runs as a task. At its checkpoints the previous model answers new ticks, so a tick
shows at once, and steady ticking cannot keep the complete fit from finishing.
"""

import logging
import sys
import time
from dataclasses import replace
from functools import partial

from threadpoolctl import threadpool_limits

from annotator.common.memory import give_back_memory
from annotator.common.tasks import Cancelled, Task
from annotator.features.feature_set import FeatureSet
from annotator.features.messages import CacheGrew
from annotator.features.plan import AnalysisPlan
from annotator.learn.memo import Memo
from annotator.processes.channel import Channel
from annotator.processes.failure import failure
from annotator.training.attributes import roughly
from annotator.training.learner import is_slow_to_fit, train
from annotator.training.snapshot import Snapshot, assembled
from annotator.training.trained_sheet import TrainedSheet

QUIET_SECONDS = 30
"""Handing over a large sheet's fit delays the next tick. So while answers keep coming, only one is
handed over in this time."""


class _LearnerLoop:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._plan: AnalysisPlan | None = None
        self._snapshot: Snapshot | None = None
        self._feature_set: FeatureSet | None = None
        self._features_stale = True
        self._grown = CacheGrew(0)
        self._estimates_stale = False
        self._trained: TrainedSheet | None = None
        self._memo = Memo()
        self._task = Task()
        self._wants_rough = True
        self._quiet_until = 0.0

    def turn(self) -> None:
        """Wait for news if there is none, and then make one complete fit."""
        try:
            self._receive(wait=not self._estimates_stale)
            self._estimates_stale = False
            if self._plan and self._snapshot:
                self._fit(self._plan, self._snapshot)
        except Cancelled:
            pass
        except Exception as error:
            logging.exception("Learning failed")
            self._trained = None
            self._memo = Memo()
            self._features_stale = True
            self._channel.send(failure("The model failed, so the last estimates stay", error))

    def _receive(self, wait: bool = False) -> None:
        if not (messages := self._channel.take_all(wait)):
            return
        self._estimates_stale = True
        self._features_stale |= AnalysisPlan in messages or CacheGrew in messages
        self._plan = messages.get(AnalysisPlan, self._plan)
        self._grown = messages.get(CacheGrew, self._grown)
        old = self._snapshot
        try:
            self._snapshot = assembled(old, messages)
        except MemoryError:
            # Some answers are lost here, and only a restart has them all sent again.
            sys.exit(1)
        if self._snapshot and old and self._snapshot.settings != old.settings:
            self._trained = None
            self._task.cancel()
        elif self._trained and self._snapshot and self._snapshot is not old:
            self._channel.send(self._trained.catch_up(self._snapshot))

    def _fit(self, plan: AnalysisPlan, snapshot: Snapshot) -> None:
        # Items keep the features that they have until there is word of more, which spares a refit
        # of everything for each batch of analysis.
        if self._features_stale or not self._feature_set:
            self._features_stale = False
            self._feature_set = FeatureSet.load(plan, self._feature_set)
        held = _held(snapshot)
        is_slow = is_slow_to_fit(held)
        self._task = Task(self._receive)
        if self._wants_rough and is_slow:
            self._channel.send(
                self._task.run(partial(roughly, self._feature_set, held, self._memo))
            )
        self._wants_rough = False
        fit = partial(train, self._feature_set, held, self._memo)
        trained, estimates = self._task.run(fit)
        is_overtaken = self._trained is not None and self._estimates_stale
        if is_overtaken and is_slow and time.monotonic() < self._quiet_until:
            return
        if trained and is_overtaken and is_slow:
            snapshot = self._snapshot or snapshot
            # The ticks of a whole fit take seconds to follow, so the old model still answers.
            refit = self._task.run(partial(trained.catch_up, _held(snapshot)))
            estimates = estimates.updated(refit)
        self._quiet_until = time.monotonic() + QUIET_SECONDS
        self._trained = trained
        if is_slow:
            give_back_memory()
        if self._trained and self._snapshot and self._snapshot is not snapshot:
            estimates = estimates.updated(self._trained.catch_up(self._snapshot))
        self._channel.send(
            replace(estimates, settled=not self._estimates_stale, cache_serial=self._grown.serial)
        )


def _held(snapshot: Snapshot) -> Snapshot:
    """A copy that new answers do not change."""
    return replace(snapshot, said=snapshot.said.copy(order="F"))


def serve(channel: Channel) -> None:
    """Run a learner process's loop for ever."""
    threadpool_limits(1)
    loop = _LearnerLoop(channel)
    while True:
        loop.turn()
