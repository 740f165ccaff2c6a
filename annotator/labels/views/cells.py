"""Part of a sheet as people see it: answers, then what follows from rules, then estimates."""

from functools import cached_property

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.conditions import Applicability

# Keeps a surprise finite.
LEAST_CHANCE = 1e-6


class Cells:
    """Some rows and columns of a sheet, with their answers, what rules imply, and estimates.

    It is a copy, so later edits do not change it. Every array is rows × columns.
    """

    def __init__(
        self,
        labels: Labels,
        what: Vocabulary,
        estimates: Estimates,
        rows: Ints,
        columns: Ints,
        applicability: Applicability | None = None,
    ) -> None:
        self.rows = rows
        self.columns = columns
        rule_set = labels.rules_of(what)
        self._tied_sets = rule_set.tied_to(columns)
        # Attributes that rules tie to the wanted ones are carried along, after them.
        related = np.concatenate([columns, *(tied.columns for tied in self._tied_sets)])
        wide = related[np.sort(np.unique(related, return_index=True)[1])]
        order = np.argsort(wide)
        self._places = [
            order[np.searchsorted(wide[order], tied.columns)] for tied in self._tied_sets
        ]
        self._wanted = np.s_[:, : len(columns)]
        self._answers, self._hows = labels.sheet(what).block(rows, wide)
        if what == "categories":
            self.estimates = self._estimates = estimates.of_categories(rows, wide)
        else:
            self._estimates = estimates.at(rows, wide)
            self.estimates = estimates.shown(self._estimates[self._wanted], rows, columns)
        self._barred = rule_set.barred(
            rows if rule_set.bars is None else labels.items.category[rows], wide
        )
        if what == ATTRIBUTES and labels.fields.has_conditions:
            self._barred |= (applicability or Applicability(labels, rows)).barred(wide)
        self.barred = self._barred[self._wanted]
        """Where the attribute does not apply to the item."""
        self.answers = self._answers[self._wanted]
        self._thresholds = estimates.thresholds(labels.terms(what), wide)
        self.thresholds = self._thresholds[: len(columns)]
        self.hows = self._hows[self._wanted]

    @property
    def has_implications(self) -> bool:
        return any(tied.has_implications for tied in self._tied_sets)

    @cached_property
    def said(self) -> tuple[Ints, Ints]:
        """The answers and their hows, with a choice counting as a no for the other options."""
        answers = self._answers
        hows = self._hows
        for tied, places in zip(self._tied_sets, self._places, strict=True):
            for options in (places[members] for members in tied.groups):
                if answers is self._answers:
                    answers = answers.copy()
                    hows = hows.copy()
                chosen = (hows[:, options] * (answers[:, options] == YES)).max(
                    axis=1, keepdims=True
                )
                passed_over = (chosen > 0) & (answers[:, options] == OPEN)
                answers[:, options] = np.where(passed_over, NO, answers[:, options])
                hows[:, options] = np.where(passed_over, chosen, hows[:, options])
        return answers[self._wanted], hows[self._wanted]

    @cached_property
    def known(self) -> Ints:
        """Answers and what follows from them; OPEN for the rest."""
        if not self._tied_sets and not self._barred.any():
            return self.answers
        known = np.where(self._barred & (self._answers == OPEN), np.int8(NO), self._answers)
        for tied, places in zip(self._tied_sets, self._places, strict=True):
            known[:, places] = tied.follow(self._answers[:, places], self._barred[:, places])[0]
        return known[self._wanted]

    @cached_property
    def broken(self) -> Bools:
        """The answers that break a rule."""
        broken = self._barred & (self._answers == YES)
        for tied, places in zip(self._tied_sets, self._places, strict=True):
            broken[:, places] |= tied.broken(self._answers[:, places], self._barred[:, places])
        return broken[self._wanted]

    @cached_property
    def free(self) -> Bools:
        """The cells that neither an answer nor a rule decides."""
        return self.known == OPEN

    @property
    def ruled(self) -> Bools:
        """The unanswered cells that a rule decides."""
        return (self.answers == OPEN) & ~self.free

    @property
    def askable(self) -> Bools:
        """The free cells that are neither disputed nor marked "can't tell"."""
        return self.free & (self.hows >= 0)

    @cached_property
    def beliefs(self) -> Floats:
        """Each cell's chance of yes: 1 or 0 where known, else the estimate, else NaN."""
        return np.where(self.free, self.estimates, self.known)

    @cached_property
    def completed(self) -> Ints:
        """Each cell as yes or no, obeying the rules; OPEN only where there is no estimate."""
        guesses = (self._estimates >= self._thresholds).astype(np.int8)
        for tied, places in zip(self._tied_sets, self._places, strict=True):
            # Shifted so that each attribute's threshold lies at one half.
            estimates = np.nan_to_num(self._estimates[:, places] - self._thresholds[places] + 0.5)
            answers = self._answers[:, places]
            barred = self._barred[:, places]
            guesses[:, places] = tied.complete(answers, estimates, barred)[0]
        return np.where(self.free & ~np.isnan(self.estimates), guesses[self._wanted], self.known)

    @property
    def doubt(self) -> Floats:
        """The chance that a completed cell is wrong; NaN where there is no estimate."""
        return np.abs(self.completed - self.beliefs)

    @property
    def confidence(self) -> Floats:
        """The chance that a completed cell is right."""
        return 1 - self.doubt

    @property
    def shown_chance(self) -> Floats:
        """The percentage that stands in an open cell."""
        return self.estimates

    @property
    def margin(self) -> Floats:
        """By how much the likelier value leads; NaN where there is no estimate."""
        return np.abs(2 * self.beliefs - 1)

    @property
    def surprise(self) -> Floats:
        """For an answer, how many times as likely its held-out estimate makes the opposite."""
        against = np.abs(self.answers - self.estimates)
        return against / np.maximum(1 - against, LEAST_CHANCE)
