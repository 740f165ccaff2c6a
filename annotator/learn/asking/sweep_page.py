"""What the sweep view asks for, and the page that it gets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import Likeness
from annotator.labels.kinds import SheetKind
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE

PAGE_SIZE = 40
PageSource: TypeAlias = Literal["questions", "likely", "doubtful", "alike"]


@dataclass(frozen=True)
class SweepPage:
    """A page of rows to answer for one field or tag, with their guesses, the likeliest first."""

    what: SheetKind
    key: int
    rows: Ints
    guesses: Ints
    estimates: Floats
    blocks: tuple[int, ...] = ()
    """For a choice, the size of each run of rows that share a guess or a cluster."""
    alike: bool = False
    """Whether the blocks are clusters of similar rows, without a guess."""


@dataclass(frozen=True)
class PageRequest:
    """What the sweep view wants on its next page."""

    what: SheetKind
    showable: Ints
    """The rows that may be on the page."""
    key: int = NONE
    """The field or tag to ask about; NONE for the one that most needs work."""
    source: PageSource = "questions"
    like: int = NONE
    rather_not: list[int] = field(default_factory=list)
    """Keys that are chosen only when no other needs work; of those, the first listed."""
    option: int = OPEN
    """The option of a choice to look for, if any."""
    keys: Sequence[int] = ()
    """Without a `key`, those to choose among; empty for all."""

    def ranking(self, rows: Ints, chances: Floats, margins: Floats, likeness: Likeness) -> Ints:
        """The places in `rows`, the best suited first.

        Ties are shuffled, so that a page does not come from one folder.
        """
        if self.source == "alike":
            points = likeness.at(np.append(rows, self.like)).vectors.astype(np.float32)
            ranks = np.square(points[:-1] - points[-1]).sum(axis=1)
        else:
            ranks = margins if self.source == "doubtful" else -chances
        return np.lexsort((np.random.default_rng(0).random(len(rows)), ranks))
