"""The analysis process's loop."""

import logging

from annotator.jobs.analysis import Analyser
from annotator.jobs.catalogue import Catalogue
from annotator.jobs.channel import Channel
from annotator.jobs.messages import Failure, Urgent


def serve(channel: Channel) -> None:
    analyser, urgent, run = Analyser(), list[int](), None
    while True:
        messages = channel.take_all(wait=run is None)
        if Urgent in messages:
            urgent[:] = messages[Urgent].images
        if Catalogue in messages:
            run = analyser.run(messages[Catalogue], lambda: urgent)
        try:
            if run and (progress := next(run, None)):
                channel.send(progress)
            else:
                run = None
        except Exception as error:
            logging.exception("Analysis failed")
            channel.send(Failure(f"Analysis failed: {error}"))
            run = None
