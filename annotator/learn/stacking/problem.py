"""What a learner is given: some rows' inputs, and the answers for each field or tag."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import NO, OPEN, YES
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.measures import Judgement, Measures
from annotator.learn.memo import Memo
from annotator.learn.tags.visual_words import DescribedRegions

Terms = tuple[Any, ...]
# With this many noes for each yes, a tag that was left out no longer counts as a no.
NOES_PER_YES = 5
# With more yeses for each no than this, the answers are taken not to be a fair sample.
YESES_PER_NO = 8


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the base models are told of n rows, answers aside."""

    features: Floats
    """n × d from `PrincipalAxes`; d may be 0."""
    auxiliary: Floats
    """n × L̂ in [0, 1]: Z in Liang et al."""
    aspects: AspectColumns | None = None
    category_prior: Floats | None = None
    """n × categories: their chances, going by their names alone."""
    measures: Measures = dict[str, Floats]().__getitem__
    memo: Memo = field(default_factory=Memo)
    """For whatever a base model derives from these rows."""


@dataclass(frozen=True, eq=False)
class Target:
    """One field or tag, with its answers for n rows."""

    terms: Terms
    """What its options are known by. A yes/no field or a tag has one term, for yes."""
    answers: Ints
    """n × terms of YES, NO and OPEN. A row of a choice may have noes alone."""
    tie: int
    """Shared by targets that a rule ties together. One's answer would give the other's away."""
    is_category: bool = False
    """The category is among the auxiliary labels, so it must not be learnt from those."""
    silent_noes: Floats | None = None
    """For a tag, how far each open cell counts as a no, from 0 to 1."""

    @property
    def is_choice(self) -> bool:
        return len(self.terms) > 1

    @property
    def option_count(self) -> int:
        return max(len(self.terms), 2)

    @cached_property
    def values(self) -> Ints:
        """Each row's option, or OPEN."""
        return field_values(self.answers)

    @cached_property
    def answered(self) -> int:
        return int((self.values != OPEN).sum())

    @cached_property
    def answered_in_part(self) -> int:
        """How many rows have an answer, or at least an option that is ruled out."""
        return int(np.count_nonzero((self.answers != OPEN).any(axis=1)))

    def examples_among(self, values: Ints) -> int:
        """How many of some answers teach: those that are not the commonest, or else the yeses."""
        counts_yeses = self.silent_noes is not None or self.lack_of_noes == 1
        return int((values == YES).sum()) if counts_yeses else unusual_count(values)

    def one_hot(self, rows: Ints) -> Floats:
        """The values of some rows, as rows × terms of 0 and 1. An open row has zeros."""
        options = np.arange(self.option_count)[-len(self.terms) :]
        return (self.values[rows, None] == options).astype(np.float32)

    @cached_property
    def lack_of_noes(self) -> float:
        """1 for a yes/no field with only yeses, falling to 0 at one no for every eight."""
        if self.is_choice or not (yeses := np.count_nonzero(self.answers == YES)):
            return 0
        return max(0, 1 - YESES_PER_NO * np.count_nonzero(self.answers == NO) / yeses)


class OtherModel(NamedTuple):
    """A model that was fitted elsewhere, and has seen none of the answers that it is judged on."""

    judge: Callable[[Measures], Judgement]
    judgement: Judgement
    """Of the problem's rows; NaN where it has none."""
    places: Mapping[Any, int]
    """By term, its column."""
    examples: Sequence[int] = ()
    """For each column, how many unusual answers it was taught with."""


@dataclass(frozen=True)
class Problem:
    """All that there is to learn from. A source of knowledge that a project lacks is left out."""

    inputs: Inputs
    targets: Sequence[Target]
    """After a tick, just those fields whose answers have changed. Tags always come together."""
    name_vectors: Mapping[Any, Floats] = field(default_factory=dict)
    """By term, what a text encoder makes of its name."""
    regions: DescribedRegions | None = None
    """Given for tags, and only for them."""
    pins: Ints = field(default_factory=lambda: np.zeros((0, 2), int))
    """Rows of (region, place among the targets), where a person has shown a tag."""
    tuned: OtherModel | None = None
    earlier: OtherModel | None = None

    @cached_property
    def answers(self) -> Ints:
        """The answers of all the targets, side by side."""
        return np.hstack([target.answers for target in self.targets])

    @cached_property
    def cell_by_cell(self) -> float:
        """How far answers come a cell at a time, as questions ask them. For fields they always do.

        For tags it goes from 0 to 1 as noes on mostly open images outnumber all other answers.
        """
        if not self.regions:
            return 1.0
        answers = self.answers
        noes = np.count_nonzero(answers[(answers == OPEN).mean(axis=1) > 0.5] == NO)
        return float(np.clip(3 * noes / (np.count_nonzero(answers != OPEN) + 20) - 0.75, 0, 1))


def field_values(answers: Ints) -> Ints:
    """One field's values, from its answers for each term."""
    if answers.shape[1] == 1:
        return answers[:, 0]
    yes = answers == YES
    return np.where(yes.sum(axis=1) == 1, yes.argmax(axis=1), OPEN).astype(np.int16)


def unusual_count(values: Ints) -> int:
    """How many of a field's answers are not its commonest. Only those tell values apart."""
    counts = np.bincount(values[values >= 0], minlength=1)
    return int(counts.sum() - counts.max())


def yes_no_targets(answers: Ints) -> list[Target]:
    """A target for each column of a matrix, known by its place."""
    return [Target((place,), answers[:, place, None], place) for place in range(answers.shape[1])]


def tag_targets(answers: Ints, terms: Sequence[Hashable]) -> list[Target]:
    """A target for each column of images × tags."""
    silent = silent_noes(answers)
    return [
        Target((term,), answers[:, place, None], place, silent_noes=silent[:, place])
        for place, term in enumerate(terms)
    ]


def silent_noes(answers: Ints) -> Floats:
    """For images × tags, how far each open cell of an answered image counts as a no.

    People who give only yeses leave out what does not apply. Those who also give noes do not.
    """
    yeses = int((answers == YES).sum())
    weight = max(0.0, 1 - np.count_nonzero(answers == NO) / (NOES_PER_YES * max(yeses, 1)))
    is_open: Bools = answers == OPEN
    return np.float32(weight) * (is_open & ~is_open.all(axis=1, keepdims=True))
