"""Finds the cheapest way to a proven aim: more answers, then checks.

Answering the most doubtful cells leaves fewer errors, and the fewer there are, the fewer checks
prove the aim. In a small column it is cheapest to answer all that is left.
"""

from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats
from annotator.learn.quality.checks import Findings
from annotator.learn.quality.doubts import Doubts
from annotator.learn.quality.sequence import is_ruled_out

# Beside those that are answered away, errors fall with this power of the number of answers.
LEARNING_POWER = 0.15
FEWEST_CHECKS = 5
STEPS = 24
# Going back from checks to questions must save this many answers, or the work would keep turning.
TURNING_COST = 10


class Work(NamedTuple):
    """What is likely to be needed, and the score that it should end at."""

    answers: int
    checks: int
    score: float

    @property
    def total(self) -> int:
        return self.answers + self.checks


class Forecast:
    """A column after each of several numbers of further `answers`."""

    def __init__(self, doubts: Doubts, findings: Findings, errors: float, learns: bool) -> None:
        """`errors` is the best estimate of the wrong guesses now."""
        self._doubts = doubts
        self._findings = findings
        count = doubts.guessed
        steps = np.append(np.geomspace(1, count + 1, STEPS) - 1, np.linspace(0, count, STEPS))
        self.answers = np.unique(steps.round())
        self._left = count - self.answers

        def left_of(by_bin: Floats) -> Floats:
            sums = np.append(0, np.cumsum(by_bin))
            return sums[-1] - np.interp(self.answers, np.append(0, np.cumsum(doubts.counts)), sums)

        expected = left_of(doubts.sums)
        gain = (1 + self.answers / max(doubts.answered, 10)) ** (-LEARNING_POWER * learns)
        # Errors that the model does not suspect are not among the first to be answered.
        suspected = min(errors / max(doubts.expected, 1e-9), 1) * expected
        unsuspected = max(errors - doubts.expected, 0) * self._left / max(count, 1)
        self._errors = gain * (suspected + unsuspected)
        self._shares = self._errors / max(errors, 1e-9)
        self._yeses = doubts.yeses + (errors - self._errors) * (1 - 2 * doubts.false_share)
        roots = left_of(np.sqrt(doubts.counts * (doubts.sums + doubts.floor * doubts.counts)))
        self._exposure_each = (expected + doubts.floor * self._left) / np.maximum(roots, 1e-9) ** 2
        self.scores = doubts.score(self._errors + doubts.unguessed_doubt, self._yeses)

    def answers_to_reach(self, aim: float) -> int:
        """How many answers bring the score to an aim, with nothing proven."""
        return int(self.answers[np.append(self.scores[:-1] >= aim, True).argmax()])

    def work_to_prove(self, aim: float, lowest: float) -> Work | None:
        """The least work after which the score is `aim`, and checks rule out less than `lowest`.

        None if too many cells are "can't tell" or disputed.
        """
        blank = self._doubts.blank
        ways = (self._cheapest(aim, lowest, filled) for filled in {0, blank})
        return min(filter(None, ways), key=lambda work: work.total, default=None)

    def _cheapest(self, aim: float, lowest: float, filled: int) -> Work | None:
        """With this many of the blank cells answered. Arrays are checks × answers."""
        doubts = self._doubts
        findings = self._findings
        unguessed = doubts.untold + doubts.blank - filled
        beside = min(doubts.unguessed_doubt, unguessed)
        most = max(doubts.guessed, FEWEST_CHECKS)
        checks = np.minimum(np.geomspace(FEWEST_CHECKS, most, STEPS).round()[:, None], self._left)
        kept = 1 - checks / np.maximum(self._left, 1)
        exposure = findings.exposure + checks * self._exposure_each + 1e-9
        old_share = findings.exposure / exposure
        estimate = (
            old_share * findings.most_unless_skipped * self._shares + (1 - old_share) * self._errors
        )
        room = doubts.errors_allowed(lowest, self._yeses) - unguessed - findings.unreached
        weight = np.maximum(kept, 1e-9) / exposure
        is_proven = (room > kept * estimate) & is_ruled_out(room, kept * estimate, weight)
        scores = doubts.score(kept * self._errors + beside, self._yeses)
        works = (is_proven | (room + findings.unreached >= self._left - checks)) & (scores >= aim)
        if not works.any():
            return None
        turning = min(TURNING_COST, findings.checks) * (self.answers > 0) * (checks > 0)
        # Where the cost is the same, questions come first, as they teach more.
        costs = np.where(works, self.answers + turning + 1.01 * checks, np.inf)
        best = np.unravel_index(costs.argmin(), costs.shape)
        return Work(int(self.answers[best[1]]) + filled, int(checks[best]), float(scores[best]))
