"""What travels between the window and its background processes."""

from typing import NamedTuple

from annotator.labels.arrays import Floats

REGIONS = "describing regions"
"""The stage of analysis that only tags have a use for."""


class Progress(NamedTuple):
    stage: str
    """Empty once analysis has finished."""
    done: int
    total: int
    problems: dict[int, str]
    """By image row, why it cannot be read."""
    warning: str = ""


class Problems(NamedTuple):
    by_image: dict[int, str]


class Failure(NamedTuple):
    text: str


class Urgent(NamedTuple):
    """The images on screen."""

    images: list[int]


class Search(NamedTuple):
    text: str


class Found(NamedTuple):
    """How like a text each image row and item row looks; NaN where not analysed."""

    text: str
    images: Floats
    items: Floats


class Names(NamedTuple):
    """Asks for their WordNet senses."""

    names: list[str]


class Senses(NamedTuple):
    by_name: dict[str, dict[str, str]]
    """Sense: definition, the likeliest first."""


class Analysed:
    """Tells a learner that the cache may have grown."""
