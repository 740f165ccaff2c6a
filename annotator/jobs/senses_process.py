"""Looks up WordNet senses for the window, which must not import nltk: it loads SciPy."""

from annotator.jobs.channel import Channel
from annotator.jobs.messages import Names, Senses
from annotator.jobs.wordnet import senses


def serve(channel: Channel) -> None:
    while True:
        names = channel.take_all(wait=True)[Names].names
        channel.send(Senses({name: senses(name) for name in names}))
