"""One choice field of some items as people see it: one value each."""

from functools import cached_property

import numpy as np

from annotator.common.arrays import Array, Bools, Floats, Ints
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE, Estimates
from annotator.labels.fields.field import NOT_APPLICABLE, Field
from annotator.labels.labels import Labels
from annotator.labels.records import DISPUTED, NO, OPEN, UNSURE, YES
from annotator.labels.views.cells import LEAST_CHANCE, Cells
from annotator.labels.views.conditions import Applicability

TIE = 1e-4


class ChoiceCells:
    """It has the arrays of `Cells`, with one value for each item."""

    def __init__(
        self,
        labels: Labels,
        estimates: Estimates,
        rows: Ints,
        field: Field,
        applicability: Applicability | None = None,
    ) -> None:
        options = Cells(labels, field.vocabulary, estimates, rows, field.terms, applicability)
        self._options = options
        self._thresholds = labels.terms(field.vocabulary).threshold[field.terms].astype(np.float32)
        self.estimates = options.estimates
        """Items × options. Those of an answered item are held out."""
        yes = options.answers == YES
        yeses = yes.sum(axis=1)
        self.answers = np.where(yeses == 1, yes.argmax(axis=1), OPEN).astype(np.int16)
        self.broken = (options.broken & yes).any(axis=1) | (yeses > 1)

        contested = options.hows == DISPUTED
        given = yes | contested
        is_narrowed = (yeses > 0) | (contested.sum(axis=1) > 1)
        self.possible = np.where(is_narrowed[:, None], given, (options.known != NO) | contested)
        """Items × options: those that neither an answer nor a rule excludes."""
        self.possible[~self.possible.any(axis=1)] = True
        self.hows = np.where(yeses == 1, _picked(options.hows, self.answers), np.int8(0))
        self.hows[(yeses == 0) & ~(self.possible & (options.hows != UNSURE)).any(axis=1)] = UNSURE
        self.hows[contested.any(axis=1)] = DISPUTED

        decided = (self.possible.sum(axis=1) == 1) & (self.hows != DISPUTED)
        by_rule = np.where(decided, self.possible.argmax(axis=1), OPEN)
        by_rule[options.barred.all(axis=1)] = NOT_APPLICABLE
        self.known = np.where(self.answers == OPEN, by_rule, self.answers).astype(np.int16)

    @cached_property
    def chances(self) -> Floats:
        """Items × options, summing to one over the possible options; NaN without an estimate."""
        # An option that is newer than the estimates gets next to nothing.
        weights = np.fmax(self.estimates, np.float32(LOWEST_ESTIMATE)) * self.possible
        weights[np.isnan(self.estimates).all(axis=1)] = np.nan
        known = self.known >= 0
        weights[known] = self.known[known, None] == np.arange(weights.shape[1])
        return weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def completed(self) -> Ints:
        """What is known, or else the likeliest option; OPEN only where there is no estimate."""
        scores = np.where(self.possible, self.chances - self._thresholds, -np.inf)
        if self._options.has_implications:
            scores += 2 * (self._options.completed == YES)
        guesses = np.where(np.isnan(self.chances[:, 0]), OPEN, scores.argmax(axis=1))
        return np.where(self.known == OPEN, guesses, self.known).astype(np.int16)

    @cached_property
    def confidence(self) -> Floats:
        """The chance that the completed value is right."""
        chances = _picked(self.chances, self.completed)
        return np.where(self.known == OPEN, np.minimum(chances, HIGHEST_ESTIMATE), np.float32(1))

    @cached_property
    def has_guess(self) -> Bools:
        """Whether the estimate prefers some options to others, as it cannot before any answer."""
        lowest = np.where(self.possible, self.chances, 1).min(axis=1)
        return self.chances.max(axis=1) > lowest + TIE

    @property
    def shown_chance(self) -> Floats:
        """The percentage that stands beside a guessed option; NaN if there is no real guess."""
        return np.where(self.has_guess, self.confidence, np.float32(np.nan))

    @property
    def held_out(self) -> Ints:
        """The option that the model likes best without seeing the answer; OPEN if there is none."""
        best = np.nan_to_num(self.estimates).argmax(axis=1)
        return np.where(np.isnan(self.estimates).all(axis=1), OPEN, best)

    @property
    def margin(self) -> Floats:
        """By how much the likeliest option leads the next."""
        best = np.partition(self.chances, -2, axis=1)[:, -2:]
        return best[:, 1] - best[:, 0]

    @property
    def surprise(self) -> Floats:
        """For an answer, how many times as likely its held-out estimates make an average other."""
        own = _picked(self.estimates, self.answers)
        others = (np.nansum(self.estimates, axis=1) - own) / (self.estimates.shape[1] - 1)
        return others / np.maximum(own, LEAST_CHANCE)


def _picked(by_option: Array, values: Ints) -> Array:
    return by_option[np.arange(len(values)), np.maximum(values, 0)]
