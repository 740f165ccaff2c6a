"""Looks up WordNet senses for the window, which must not import nltk: it loads SciPy."""

from annotator.processes.channel import Channel
from annotator.training.wordnet.messages import SenseReply, SenseRequest
from annotator.training.wordnet.senses import senses


def serve(channel: Channel) -> None:
    """Answer requests for senses for ever."""
    while True:
        names = channel.take_all(wait=True)[SenseRequest].names
        channel.send(SenseReply({name: senses(name) for name in names}))
