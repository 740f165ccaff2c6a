"""What travels between the window and its background processes."""

from dataclasses import dataclass
from typing import NamedTuple

from annotator.labels.answers import What
from annotator.labels.arrays import Floats, Ints
from annotator.labels.logic import Logic
from annotator.labels.settings import Settings


class Progress(NamedTuple):
    stage: str
    """Empty once analysis has finished."""
    done: int
    total: int
    problems: dict[int, str]
    """By image row, why it cannot be read."""
    warning: str = ""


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


@dataclass(frozen=True)
class Snapshot:
    """One sheet of answers at one revision. Arrays are indexed by the project's row numbers."""

    what: What
    revision: int
    settings: Settings
    rows: Ints
    columns: Ints
    """Those that are learnt from."""
    answers: Ints
    """Open in the splits that are not learnt from."""
    said: Ints
    """With those splits' answers too, for the rules alone."""
    categories: Ints
    """Per item."""
    pins: list[tuple[int, int, str]]
    """Image, tag and mask."""
    senses: dict[int, tuple[str, str]]
    """By category, its name and the WordNet sense that a person chose, if any."""
    logic: Logic
    rejections: Ints
    """Rows of (item, a category that it is not of)."""
