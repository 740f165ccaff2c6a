"""Judges a completed matrix by a random sample of its guesses. Uses numpy alone."""

from dataclasses import dataclass, field
from time import localtime, strftime
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import NO, OPEN, UNSURE, YES, How
from annotator.labels.views.cells import Cells
from annotator.labels.views.choice_cells import ChoiceCells
from annotator.labels.views.field_cells import AnyCells, FieldCells

# Every cell needs some chance of being drawn, or confident errors would never be found.
LEAST_DOUBT = 0.002
DRAWS = 4000
OPTION = 2
"""Beside NO and YES, the third sort of guess."""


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
    """These two are of the yes/no fields or the tags."""
    wrong: Interval
    """How many values of the whole table are wrong."""


@dataclass(frozen=True)
class Audit:
    """A random sample of a matrix's guesses, for a person to check.

    It holds plain values, to be kept as JSON. Its order is random, so it may be cut short.
    """

    what: SheetKind
    time: float
    rows: list[int]
    columns: list[int]
    """The keys of fields, or tags."""
    guesses: list[int]
    """Yes or no; for a choice, the option's term, which outlasts a change of their order."""
    chances: list[float]
    """Each sampled cell's probability of being in the sample."""
    yeses: int
    """The number of yeses in the whole completed matrix, answers included."""
    unseen: list[float]
    """For guessed noes, yeses and options: the typical sampling weight of an error."""
    choices: list[bool] = field(default_factory=list)
    """Whether each sampled cell is of a choice; empty if none is."""
    has_yes_no: bool = True

    @classmethod
    def draw(
        cls,
        cells: AnyCells,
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
        guesses = cells.completed[rows, columns].astype(np.int64)
        is_choice = np.zeros(len(cells.columns), bool)
        for place, choice in enumerate(cells.fields if isinstance(cells, FieldCells) else ()):
            if choice.is_choice:
                is_choice[place] = True
                guesses[columns == place] = choice.terms[guesses[columns == place]]
        sides = np.where(is_choice[columns], OPTION, guesses)
        chances = _chances(np.sqrt(doubt), size)
        # Systematic sampling of a shuffled list gives those chances and an exact size.
        order = random.permutation(len(rows))
        passed = np.floor(np.cumsum(chances[order]) + random.random())
        taken = random.permutation(order[np.diff(passed, prepend=0) > 0])
        unseen = [
            float(doubt[side].sum() / max(share * doubt[side] @ chances[side], 1e-12))
            for side in (sides == NO, sides == YES, sides == OPTION)
        ]
        return cls(
            what,
            time,
            rows=cells.rows[rows[taken]].tolist(),
            columns=cells.columns[columns[taken]].tolist(),
            guesses=guesses[taken].tolist(),
            chances=(share * chances[taken]).tolist(),
            yeses=round(int(((cells.completed == YES) & ~is_choice).sum()) / share),
            unseen=unseen,
            choices=is_choice[columns[taken]].tolist() if is_choice.any() else [],
            has_yes_no=not is_choice.all(),
        )

    def report(self, verdict: AuditResult) -> str:
        """The verdict as text for a person to read."""
        when = strftime("%Y-%m-%d %H:%M", localtime(self.time))
        of = " of yes/no fields" if self.choices else ""
        shares = (
            f"Precision{of}: {_ranged(verdict.precision, '.1%')}\n"
            f"Recall{of}: {_ranged(verdict.recall, '.1%')}\n"
        )
        return (
            f"{shares if self.has_yes_no else ''}"
            f"Wrong cells: {_ranged(verdict.wrong, ',.0f')}\n\n"
            f"For the {self.what.value_noun}s as completed on {when}. "
            f"Of {len(self.rows):,} sampled cells, "
            f"{verdict.answered:,} were answered, and the guess was wrong in "
            f"{verdict.wrong_in_sample:,}. Doubtful cells are sampled more often and weigh less."
        )

    def waiting(self, labels: Labels) -> list[int]:
        """The places in the sample that are still to be answered."""
        return _unanswered(self._answers(labels)[1])

    def verdict(self, labels: Labels) -> AuditResult | None:
        """Judge the table as it stood at the draw; None until the sample has answers."""
        return self.judged(*self._answers(labels))

    def judged(self, answers: Ints, hows: Ints) -> AuditResult | None:
        """The verdict, given the sampled cells' answers, spelt like `guesses`, and their hows.

        The 95 % intervals come from a Bayesian bootstrap.
        """
        done = answers != OPEN
        # Cells further on that were answered outside the audit are no random part of the sample.
        done[min(_unanswered(hows), default=len(done)) :] = False
        if not done.any():
            return None
        wrong = done & (answers != self.guesses)
        sides = np.where(self.choices or False, OPTION, self.guesses)
        weights = 1 / (np.array(self.chances) * done.mean())
        random = np.random.default_rng(0)
        totals = []
        for side, unseen in enumerate(self.unseen):
            found = weights[wrong & (sides == side)]
            draws = len(found) + random.exponential(size=(DRAWS, len(found))) @ (found - 1)
            # Half an error more, as in Jeffreys' prior: finding none does not prove there are none.
            draws += max(unseen / done.mean() - 1, 0) * random.gamma(0.5, size=DRAWS)
            totals.append(np.append(found.sum(), draws))
        missed = totals[NO]
        false = np.minimum(totals[YES], self.yeses)
        right = self.yeses - false
        precision = (right + 1e-9) / (self.yeses + 1e-9)
        recall = (right + 1e-9) / (right + missed + 1e-9)
        every = missed + false + sum(totals[OPTION:])
        return AuditResult(
            int(done.sum()), int(wrong.sum()), *map(_interval, (precision, recall, every))
        )

    def _answers(self, labels: Labels) -> tuple[Ints, Ints]:
        """The sampled cells' answers and hows. A deleted field's count as "can't tell"."""
        answers = np.full(len(self.rows), OPEN)
        hows = np.full(len(self.rows), UNSURE)
        for key in set(self.columns):
            places = np.flatnonzero(np.equal(self.columns, key))
            rows = np.take(self.rows, places)
            choice = labels.fields.get(key)
            if self.choices and self.choices[places[0]]:
                if choice and choice.is_choice:
                    cells = ChoiceCells(labels, Estimates(), rows, choice)
                    answers[places] = np.append(choice.terms, OPEN)[cells.answers]
                    hows[places] = cells.hows
            elif not labels.terms(self.what).removed[key]:
                said = Cells(labels, self.what, Estimates(), rows, np.array([key])).said
                answers[places], hows[places] = (part[:, 0] for part in said)
        return answers, hows


def _unanswered(hows: Ints) -> list[int]:
    return np.flatnonzero((hows == 0) | (hows == How.CONFIRMED)).tolist()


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
