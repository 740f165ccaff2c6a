"""The analysis process's loop."""

import logging

from annotator.jobs.analysis import Analyser
from annotator.jobs.catalogue import Catalogue, phrase
from annotator.jobs.channel import Channel
from annotator.jobs.gathering import Gatherer
from annotator.jobs.messages import Failure, Found, Search, Urgent


def serve(channel: Channel) -> None:
    analyser, urgent, run = Analyser(), list[int](), None
    gatherer = Gatherer()
    while True:
        messages = channel.take_all(wait=run is None)
        if Urgent in messages:
            urgent[:] = messages[Urgent].images
        if Catalogue in messages:
            catalogue = messages[Catalogue]
            run = analyser.run(catalogue, lambda: urgent)
        try:
            if Search in messages:
                text = messages[Search].text
                vector = analyser.encode_text(catalogue.encoder, phrase(text))
                channel.send(Found(text, *gatherer.likeness(catalogue, vector)))
            if run and (progress := next(run, None)):
                channel.send(progress)
            else:
                run = None
        except Exception as error:
            logging.exception("Analysis failed")
            channel.send(Failure(f"Analysis failed: {error}"))
            run = None
