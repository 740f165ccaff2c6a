"""The loop of the process that finds objects for a window. A new search replaces the last."""

import logging

from annotator.features.pools import local_pool
from annotator.objects.finder import ObjectFinder, Steps
from annotator.objects.search import ObjectSearch
from annotator.processes.channel import Channel
from annotator.processes.failure import failure


def serve(channel: Channel) -> None:
    with local_pool(spare=1) as pool:
        finder = ObjectFinder(pool, tell_early=True)
        steps: Steps | None = None
        while True:
            if search := channel.take_all(wait=not steps).get(ObjectSearch):
                steps = finder.run(search)
            try:
                message = next(steps, None) if steps else None
            except Exception as error:
                logging.exception("Finding objects failed")
                channel.send(failure("Finding objects failed", error))
                message = None
            if message is None:
                steps = None
            else:
                channel.send(message)
