"""Fits any attribute method, and keeps it safe while an attribute has hardly any noes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Self

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.settings import Method
from annotator.learn.attributes.blend import blend, fit_parts
from annotator.learn.attributes.design import category_prior_map, linear_design
from annotator.learn.attributes.per_attribute import LogisticFit
from annotator.learn.attributes.problem import AttributeModel, Completion, ItemInputs, Problem
from annotator.learn.attributes.transductive import TransductiveFit
from annotator.learn.memo import Memo
from annotator.learn.only_yes import OnlyYesModel, fit_only_yes, lopsidedness, only_yes_design

CONCAT_SCALE = 3.0


def _default(problem: Problem, memo: Memo) -> Completion:
    return blend(problem, fit_parts(problem, memo))


def _transductive(problem: Problem, memo: Memo) -> Completion:
    return TransductiveFit(problem, memo).completion()


def _linear(auxiliary_scale: float, problem: Problem, memo: Memo) -> Completion:
    design = memo.get("design", (), lambda: linear_design(problem.items, auxiliary_scale))
    return LogisticFit(problem.answers, design, memo).completion()


METHODS: dict[Method, Callable[[Problem, Memo], Completion]] = {
    "auto": _default,
    "transductive": _transductive,
    "concat": partial(_linear, CONCAT_SCALE),
    "br": partial(_linear, 0),
}


@dataclass(frozen=True)
class OnlyYesColumns:
    """How items become the columns of the models for yeses alone."""

    auxiliary_map: Floats
    auxiliary_mean: Floats

    @classmethod
    def fit(cls, items: ItemInputs) -> Self:
        auxiliary_map = category_prior_map(items)
        return cls(auxiliary_map, (items.auxiliary @ auxiliary_map).mean(axis=0))

    def of(self, items: ItemInputs) -> Floats:
        z = items.auxiliary @ self.auxiliary_map
        return only_yes_design(items.features, z - self.auxiliary_mean)


@dataclass(frozen=True)
class WithOnlyYes:
    """A method's model, of which some attributes lean on a model for yeses alone."""

    main: AttributeModel
    columns: OnlyYesColumns
    only_yes: dict[int, tuple[float, OnlyYesModel]]
    """By attribute, that model and its share."""

    def predict(self, items: ItemInputs) -> Floats:
        probabilities = self.main.predict(items)
        design = self.columns.of(items)
        for column, (share, model) in self.only_yes.items():
            probabilities[:, column] += share * (model.predict(design) - probabilities[:, column])
        return probabilities


def complete(problem: Problem, method: Method = "auto", memo: Memo | None = None) -> Completion:
    """Fit a method to a problem, and estimate every cell.

    With the `memo` of an earlier fit by this method, only what has changed is fitted.
    """
    items = problem.items
    memo = (memo or Memo()).within("items", items.features, items.auxiliary, items.boxes)
    model, probabilities, refit_main = METHODS[method](problem, memo)
    probabilities = probabilities.astype(np.float32, copy=False)

    # Made on first use, since most projects never need them.
    columns = cache(lambda: OnlyYesColumns.fit(items))
    design = cache(lambda: columns().of(items))

    def fit_alone(answers: Ints) -> tuple[OnlyYesModel, Floats]:
        return fit_only_yes(design(), answers)

    only_yes = {}
    for column, answers in enumerate(problem.answers.T):
        if share := lopsidedness(answers):
            fit = partial(fit_alone, answers)
            alone, estimates = memo.get(("yeses", column), (answers.tobytes(),), fit)
            probabilities[:, column] += share * (estimates - probabilities[:, column])
            only_yes[column] = float(share), alone
            checkpoint()

    def refit_column(place: int, answers: Ints) -> Floats:
        estimates = refit_main(place, answers)
        if share := lopsidedness(answers):
            estimates += share * (fit_alone(answers)[1] - estimates)
        return estimates

    if only_yes:
        model = WithOnlyYes(model, columns(), only_yes)
    return Completion(model, probabilities, refit_column)
