"""What travels between the window and its background processes."""

from typing import NamedTuple

from annotator.common.arrays import Floats

REGIONS_STAGE = "describing regions"
"""The stage of analysis that only tags have a use for."""


class AnalysisProgress(NamedTuple):
    stage: str
    """Empty once analysis has finished."""
    done: int
    total: int
    problems: dict[int, str]
    """By image row, why it cannot be read."""
    warning: str = ""


class UnreadableImages(NamedTuple):
    by_image: dict[int, str]


class UrgentImages(NamedTuple):
    """The images on screen."""

    images: list[int]


class Search(NamedTuple):
    text: str


class SearchResult(NamedTuple):
    """How like a text each image row and item row looks; NaN where not analysed."""

    text: str
    images: Floats
    items: Floats


class SearchFailed(NamedTuple):
    """Analysis goes on all the same."""

    reason: str
