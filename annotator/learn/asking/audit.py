"""Judges a completed matrix by a random sample of its guesses. Uses numpy alone."""

from dataclasses import dataclass
from time import localtime, strftime
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats
from annotator.labels.kinds import SheetKind
from annotator.labels.records import OPEN, YES, How
from annotator.labels.sheet import Sheet
from annotator.labels.views.cells import Cells

# Even a cell that the model is sure of must have a real chance, or its blind spots stay unseen.
LEAST_DOUBT = 0.002
DRAWS = 4000


class Interval(NamedTuple):
    """An estimate with the ends of its 95 % interval."""

    value: float
    low: float
    high: float


class AuditResult(NamedTuple):
    """What an audit's answers say about the whole completed matrix."""

    answered: int
    wrong_in_sample: int
    precision: Interval
    recall: Interval
    wrong: Interval
    """How many cells of the whole matrix are wrong."""


@dataclass(frozen=True)
class Audit:
    """A random sample of a matrix's guesses, for a person to check.

    It holds plain values, to be kept as JSON. Its order is random, so it may be cut short.
    """

    what: SheetKind
    time: float
    rows: list[int]
    columns: list[int]
    guesses: list[int]
    chances: list[float]
    """Each sampled cell's probability of being in the sample."""
    yeses: int
    """The number of yeses in the whole completed matrix, answers included."""
    unseen: list[float]
    """For guessed noes and yeses: how many cells a sampled error would typically stand for."""

    @classmethod
    def draw(
        cls,
        cells: Cells,
        what: SheetKind,
        size: int,
        time: float,
        random: np.random.Generator,
        share: float = 1.0,
    ) -> "Audit":
        """Draw a sample of `size` guessed cells.

        Chances follow the root of a cell's doubt, which minimises the variance.

        `cells` may be a random `share` of the rows.
        """
        rows, columns = np.nonzero(cells.askable & (cells.completed != OPEN))
        doubt = np.maximum(cells.doubt[rows, columns].astype(np.float64), LEAST_DOUBT)
        guesses = cells.completed[rows, columns]
        chances = _chances(np.sqrt(doubt), size)
        # Systematic sampling of a shuffled list gives those chances and an exact size.
        order = random.permutation(len(rows))
        passed = np.floor(np.cumsum(chances[order]) + random.random())
        taken = random.permutation(order[np.diff(passed, prepend=0) > 0])
        unseen = [
            float(doubt[side].sum() / max(share * doubt[side] @ chances[side], 1e-12))
            for side in (guesses != YES, guesses == YES)
        ]
        sample = cells.rows[rows], cells.columns[columns], guesses, share * chances
        lists = [values[taken].tolist() for values in sample]
        yeses = round(int((cells.completed == YES).sum()) / share)
        return cls(what, time, lists[0], lists[1], lists[2], lists[3], yeses, unseen)

    def report(self, verdict: AuditResult) -> str:
        """The verdict as text for a person to read."""
        when = strftime("%Y-%m-%d %H:%M", localtime(self.time))
        return (
            f"Precision: {_ranged(verdict.precision, '.1%')}\n"
            f"Recall: {_ranged(verdict.recall, '.1%')}\n"
            f"Wrong cells: {_ranged(verdict.wrong, ',.0f')}\n\n"
            f"For the {self.what} as completed on {when}. Of {len(self.rows):,} sampled cells, "
            f"{verdict.answered:,} were answered, and the guess was wrong in "
            f"{verdict.wrong_in_sample:,}. Doubtful cells are sampled more often and weigh less."
        )

    def waiting(self, sheet: Sheet) -> list[int]:
        """The places in the sample that are still to be answered."""
        hows = sheet.hows[self.rows, self.columns]
        return np.flatnonzero((hows == 0) | (hows == How.CONFIRMED)).tolist()

    def verdict(self, sheet: Sheet) -> AuditResult | None:
        """Judge the matrix as it stood at the draw; None until the sample has answers.

        The 95 % intervals come from a Bayesian bootstrap.
        """
        done = sheet.values[self.rows, self.columns] != OPEN
        # Cells further on that were answered outside the audit are no random part of the sample.
        done[min(self.waiting(sheet), default=len(done)) :] = False
        if not done.any():
            return None
        guesses = np.array(self.guesses)
        wrong = done & (sheet.values[self.rows, self.columns] != guesses)
        weights = 1 / (np.array(self.chances) * done.mean())
        random = np.random.default_rng(0)
        totals = []
        for guess, unseen in enumerate(self.unseen):
            found = weights[wrong & (guesses == guess)]
            draws = len(found) + random.exponential(size=(DRAWS, len(found))) @ (found - 1)
            # Half an error more, as in Jeffreys' prior: finding none does not prove there are none.
            draws += max(unseen / done.mean() - 1, 0) * random.gamma(0.5, size=DRAWS)
            totals.append(np.append(found.sum(), draws))
        missed = totals[0]
        false = np.minimum(totals[1], self.yeses)
        right = self.yeses - false
        shares = (right + 1e-9) / (self.yeses + 1e-9), (right + 1e-9) / (right + missed + 1e-9)
        return AuditResult(
            int(done.sum()), int(wrong.sum()), *map(_interval, (*shares, missed + false))
        )


def _ranged(interval: Interval, form: str) -> str:
    value, low, high = (format(number, form).replace("%", " %") for number in interval)
    return f"{value}   (95 % interval: {low} to {high})"


def _chances(weights: Floats, size: int) -> Floats:
    """Sampling chances in proportion to the weights, each at most 1, and summing to `size`."""
    chances = np.ones(len(weights))
    sure = np.full(len(weights), size >= len(weights))
    while not sure.all():
        chances[~sure] = weights[~sure] * (size - sure.sum()) / weights[~sure].sum()
        if chances.max() <= 1:
            break
        sure |= chances >= 1
        chances[sure] = 1
    return chances


def _interval(values: Floats) -> Interval:
    """The 95 % interval from `values`: the estimate first, and then the draws."""
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return Interval(float(values[0]), float(min(low, values[0])), float(max(high, values[0])))
