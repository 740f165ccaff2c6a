"""A learner process's loop, for attributes or for tags.

A complete fit runs in the background. In its pauses the previous model answers new ticks, so a tick
shows at once, and steady ticking cannot keep the complete fit from finishing.
"""

import logging
from dataclasses import replace

from annotator.jobs.catalogue import Catalogue
from annotator.jobs.channel import Channel
from annotator.jobs.learners import Fitted, Learner
from annotator.jobs.messages import Analysed, Failure, Snapshot
from annotator.labels.estimates import Estimates


class _Abandoned(Exception):
    """The fit in progress uses settings that no longer hold."""


class _Loop:
    def __init__(self, channel: Channel) -> None:
        self.channel, self.learner = channel, Learner()
        self.catalogue: Catalogue | None = None
        self.snapshot: Snapshot | None = None
        self.model: Fitted | None = None
        self.stale = False

    def receive(self, wait: bool = False) -> None:
        messages = self.channel.take_all(wait)
        old = self.snapshot
        self.catalogue = messages.get(Catalogue, self.catalogue)
        self.snapshot = messages.get(Snapshot, old)
        self.stale |= bool({Catalogue, Snapshot, Analysed} & messages.keys())
        if self.snapshot and old and self.snapshot.settings != old.settings:
            self.model = None
            raise _Abandoned
        if Snapshot in messages and (estimates := self.caught_up()):
            self.channel.send(estimates)

    def caught_up(self) -> Estimates | None:
        return self.model.catch_up(self.snapshot) if self.model and self.snapshot else None

    def turn(self) -> None:
        self.receive(wait=not self.stale)
        self.stale = False
        if self.catalogue and (snapshot := self.snapshot):
            self.model, estimates = self.learner.fit(self.catalogue, snapshot, self.receive)
            newer = None if snapshot is self.snapshot else self.caught_up()
            self.channel.send(newer or replace(estimates, settled=not self.stale))


def serve(channel: Channel) -> None:
    loop = _Loop(channel)
    while True:
        try:
            loop.turn()
        except _Abandoned:
            continue
        except Exception as error:
            logging.exception("Learning failed")
            loop.model = None
            reason = str(error) or type(error).__name__
            channel.send(Failure(f"The model failed, so the last estimates stay: {reason}"))
