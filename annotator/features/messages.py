"""What travels between the window and its background processes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Box, Floats, Ints
from annotator.common.errors import AnnotatorError
from annotator.features.tuning.job import TuningJob

ANALYSING = "analysing"
REGIONS_STAGE = "describing regions"
"""The stage of analysis that only tags have a use for."""


LIT = 0.55
"""The strength of evidence from which a region is lit."""


class NetworkUnavailable(AnnotatorError):
    """A network that analysis needs cannot be loaded. The analysis process sends it as it is."""


class AnalysisProgress(NamedTuple):
    """How far analysis has come, and what has gone wrong so far."""

    stage: str
    """Empty once analysis has finished."""
    done: int
    total: int
    problems: dict[int, str]
    """By image row, why it cannot be read."""
    commits: Mapping[str, str] = {}
    """By name, the commits of the networks in use."""


class CacheGrew(NamedTuple):
    """Tells a learner that the cache may have grown."""

    serial: int


class UnreadableImages(NamedTuple):
    """The images that analysis cannot read, each with the reason."""

    by_image: dict[int, str]


class UrgentImages(NamedTuple):
    """The images on screen, which are to be analysed first."""

    images: list[int]


class RegionsWanted(NamedTuple):
    """Asks for an image's regions, and comes back once the cache has them."""

    image: int


class EvidenceWanted(NamedTuple):
    """Asks which regions of an image look like some examples, rather than like others."""

    image: int
    name: str
    """What the examples show."""
    examples: tuple[tuple[int, Box | None], ...]
    others: tuple[tuple[int, Box | None], ...]
    """Both have images, each with a box or None."""
    within: Box | None = None
    """The part of the image that is in question."""


class Evidence(NamedTuple):
    wanted: EvidenceWanted
    regions: Ints
    """Each pixel's superpixel."""
    strengths: Floats
    """For each of those, from 0 to 1 for the strongest. All are 0 if nothing can be said."""

    @property
    def lit(self) -> Bools:
        """The pixels of the regions that count as showing it."""
        return np.isin(self.regions, np.flatnonzero(self.strengths >= LIT))


class Search(NamedTuple):
    """Asks how much each image and item looks like a text."""

    text: str


class SearchResult(NamedTuple):
    """How like a text each image row and item row looks; NaN where not analysed."""

    text: str
    images: Floats
    items: Floats


class SearchFailed(NamedTuple):
    """Says why a search failed. Analysis goes on all the same."""

    reason: str


class TuningRequest(NamedTuple):
    """Asks to tune the encoder, or to stop doing so."""

    job: TuningJob | None


class TuningEnded(NamedTuple):
    """The name of the new tuning, or else why there is none."""

    name: str
    failure: str = ""
