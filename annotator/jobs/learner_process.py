"""A learner process's loop, for attributes or for tags.

A complete fit runs in the background. In its pauses the previous model answers new ticks, so a tick
shows at once, and steady ticking cannot keep the complete fit from finishing.
"""

import logging
import sys
from dataclasses import replace

from threadpoolctl import threadpool_limits

from annotator.jobs.catalogue import Catalogue
from annotator.jobs.channel import Channel, failure
from annotator.jobs.learners import Fitted, Learner
from annotator.jobs.messages import Analysed
from annotator.jobs.snapshot import Snapshot, assembled


class _Abandoned(Exception):
    """The fit in progress uses settings that no longer hold."""


class _Loop:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.learner = Learner()
        self.catalogue: Catalogue | None = None
        self.snapshot: Snapshot | None = None
        self.model: Fitted | None = None
        self.stale = False

    def receive(self, wait: bool = False) -> None:
        if not (messages := self.channel.take_all(wait)):
            return
        old = self.snapshot
        self.stale = True
        self.catalogue = messages.get(Catalogue, self.catalogue)
        try:
            self.snapshot = assembled(old, messages)
        except MemoryError:
            # Some answers are lost here, and only a restart has them all sent again.
            sys.exit(1)
        if Analysed in messages:
            self.learner.look_again()
        if self.snapshot and old and self.snapshot.settings != old.settings:
            self.model = None
            raise _Abandoned
        if self.model and self.snapshot and self.snapshot is not old:
            self.channel.send(self.model.catch_up(self.snapshot))

    def turn(self) -> None:
        self.receive(wait=not self.stale)
        self.stale = False
        if self.catalogue and (snapshot := self.snapshot):
            held = replace(snapshot, said=snapshot.said.copy(order="F"))
            self.model, estimates = self.learner.fit(self.catalogue, held, self.receive)
            if self.model and self.snapshot and self.snapshot is not snapshot:
                estimates = estimates.updated(self.model.catch_up(self.snapshot))
            self.channel.send(replace(estimates, settled=not self.stale))


def serve(channel: Channel) -> None:
    threadpool_limits(1)
    loop = _Loop(channel)
    while True:
        try:
            loop.turn()
        except _Abandoned:
            continue
        except Exception as error:
            logging.exception("Learning failed")
            loop.model = None
            loop.learner = Learner()
            channel.send(failure("The model failed, so the last estimates stay", error))
