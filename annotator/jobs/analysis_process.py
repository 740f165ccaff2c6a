"""The analysis process's loop."""

import logging

from annotator.jobs.analysis import Analyser
from annotator.jobs.catalogue import Catalogue, phrase
from annotator.jobs.channel import Channel, failure
from annotator.jobs.gathering import Gatherer
from annotator.jobs.messages import Found, Problems, Search, Urgent
from annotator.jobs.pools import local_pool


def serve(channel: Channel) -> None:
    with local_pool(spare=1) as pool:
        _serve(channel, Analyser(pool))


def _serve(channel: Channel, analyser: Analyser) -> None:
    urgent = list[int]()
    run = None
    gatherer = Gatherer()
    told = -1
    while True:
        messages = channel.take_all(wait=run is None)
        if Urgent in messages:
            urgent[:] = messages[Urgent].images
        if Catalogue in messages:
            catalogue = messages[Catalogue]
            run = analyser.run(catalogue, lambda: urgent)
            told = -1
        try:
            if Search in messages:
                text = messages[Search].text
                vector = analyser.encode_text(catalogue.encoder, phrase(text))
                channel.send(Found(text, *gatherer.likeness(catalogue, vector)))
            if not (run and (progress := next(run, None))):
                run = None
                continue
            # There may be a million of them, so they travel only when there is news.
            if (progress.total or not progress.stage) and told != len(progress.problems):
                told = len(progress.problems)
                channel.send(Problems(progress.problems))
            channel.send(progress._replace(problems={}))
        except Exception as error:
            logging.exception("Analysis failed")
            channel.send(failure("Analysis failed", error))
            run = None
