"""One choice field of some items as people see it: one value each."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Array, Bools, Floats, Ints
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE, Estimates
from annotator.labels.fields.field import NOT_APPLICABLE, Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import DISPUTED, NO, OPEN, UNSURE, YES, How
from annotator.labels.tables import NONE
from annotator.labels.views.cells import LEAST_CHANCE, Cells

TIE = 1e-4


class OptionAnswers(NamedTuple):
    """What has been said of a choice, before any estimate."""

    answers: Ints
    hows: Ints
    possible: Bools
    """Items × options: those that neither an answer nor a rule excludes."""
    broken: Bools
    barred: Bools
    """Where the field does not apply."""


class ChoiceCells:
    """It has the arrays of `Cells`, with one value for each item."""

    def __init__(self, labels: Labels, estimates: Estimates, rows: Ints, field: Field) -> None:
        self._options: Cells | None = None
        if field.is_category:
            said = _category_answers(labels, rows, field)
            self.estimates = estimates.of_categories(rows, field.terms)
        else:
            self._options = Cells(labels, ATTRIBUTES, estimates, rows, field.terms)
            said = _option_answers(labels, self._options)
            self.estimates = self._options.estimates
        """Items × options. Those of an answered item are held out."""
        self.answers = said.answers.astype(np.int16)
        self.hows = said.hows.astype(np.int8)
        self.possible = said.possible
        self.broken = said.broken
        self._thresholds = labels.terms(field.vocabulary).threshold[field.terms].astype(np.float32)
        self._implied = not field.is_category and any(
            tied.has_implications and field.key in tied.columns
            for tied in labels.rule_set.tied_sets
        )
        decided = (self.possible.sum(axis=1) == 1) & (self.hows != DISPUTED)
        by_rule = np.where(decided, self.possible.argmax(axis=1), OPEN)
        by_rule[said.barred] = NOT_APPLICABLE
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
        if self._options and self._implied:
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


def _option_answers(labels: Labels, cells: Cells) -> OptionAnswers:
    """Of several yeses, a settlement beats a person's and a person's a file's. A tie is open."""
    yes = cells.answers == YES
    ranks = yes * (1 + (cells.hows > How.IMPORTED) + (cells.hows == How.SETTLED)).astype(np.int8)
    best = yes & (ranks == ranks.max(axis=1, keepdims=True))
    contested = cells.hows == DISPUTED
    disputed = np.asarray(contested.any(axis=1))
    if len(tied := np.flatnonzero(best.sum(axis=1) > 1)):
        disputed[tied] |= _by_several_authors(labels, cells.rows[tied], cells.columns, best[tied])
    answers = np.where((best.sum(axis=1) == 1) & ~disputed, best.argmax(axis=1), OPEN)

    possible = np.where(best.any(axis=1, keepdims=True), best | contested, cells.known != NO)
    none_left = ~possible.any(axis=1)
    possible[none_left] = True
    hows = np.where(answers == OPEN, 0, _picked(cells.hows, answers))
    hows[(answers == OPEN) & ~(possible & (cells.hows != UNSURE)).any(axis=1)] = UNSURE
    hows[disputed] = DISPUTED
    broken = ((cells.broken & yes).any(axis=1) | (yes.sum(axis=1) > 1)) & ~disputed
    return OptionAnswers(answers, hows, possible, broken, np.asarray(cells.barred.all(axis=1)))


def _by_several_authors(labels: Labels, rows: Ints, terms: Ints, yes: Bools) -> Bools:
    """Whether a merge has brought different people's yeses together, for each of the rows."""
    authors: list[set[str]] = [set() for _ in rows]
    for place in np.flatnonzero(yes.any(axis=0)):
        given = np.flatnonzero(yes[:, place])
        names = labels.sheets[ATTRIBUTES].merged_authors(terms[place], rows[given])
        for index, name in zip(given, names, strict=True):
            authors[index].add(name)
    return np.array([len(names) > 1 for names in authors])


def _category_answers(labels: Labels, rows: Ints, field: Field) -> OptionAnswers:
    answers = field.values_of(labels.items.category[rows])
    hows = np.where(answers == OPEN, 0, labels.items.category_how[rows])
    rejections = labels.rejections
    possible = ~_marks(rows, field, rejections.item, rejections.category, rejections.live())
    possible[~possible.any(axis=1)] = True

    said = labels.category_answers
    standing = said.contending()
    unsure = said.item[standing[said.category[standing] == NONE]]
    hows[(answers == OPEN) & np.isin(rows, unsure)] = UNSURE
    given = _marks(rows, field, said.item, said.category, standing)
    disputed = given.sum(axis=1) > 1
    answers[disputed] = OPEN
    hows[disputed] = DISPUTED
    possible[disputed] = given[disputed]
    never = np.zeros(len(rows), bool)
    return OptionAnswers(answers, hows, possible, never, never)


def _marks(rows: Ints, field: Field, items: Ints, categories: Ints, listed: Ints) -> Bools:
    """`rows` × the categories: true for the `listed` pairs of item and category."""
    marks = np.zeros((len(rows), len(field.terms)), bool)
    values = field.values_of(categories[listed])
    wanted = (values != OPEN) & np.isin(items[listed], rows)
    if wanted.any():
        order = np.argsort(rows)
        marks[order[np.searchsorted(rows[order], items[listed[wanted]])], values[wanted]] = True
    return marks
