"""The learner's one order: base models, then the stacker, then the calibration.

A complete fit, the refit after a tick and a saved model all go through `_stack`.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from annotator.common.arrays import Floats, Ints, batches, kept_type
from annotator.common.aspects import ASPECTS
from annotator.common.tasks import checkpoint
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.learn.graphs.tracing import column_of
from annotator.learn.memo import Memo
from annotator.learn.stacking import stacker
from annotator.learn.stacking.base_model import BaseModel, Rows, Weight
from annotator.learn.stacking.calibration import Calibration, fit_calibration
from annotator.learn.stacking.problem import Inputs, Problem, Target, Terms
from annotator.learn.stacking.stacker import (
    CONSTANT,
    FIRST_LEAD,
    SCALE,
    ChangePrior,
    Sample,
    StackerRows,
)

# Chance in a few held-out answers must not flatten or reverse the ranking.
LEAST_SCALE = 0.25
# Answers cannot show the options that nobody has met, and surer chances would stop the search.
SCALE_OF_CHOICE = Weight(0, 0.1)
SCALE_OF_YES_NO = Weight(0, 0, 0.25)
CONSTANT_OF_YES_NO = Weight(0, 0, 1)
# A batch's arrays stay within the processor's cache, and a tick need not wait long for one.
CELLS_A_BATCH = 130_000


Priors: TypeAlias = list[Weight | None]
"""For each base model, its weight in one target; None if it does not serve that."""


class _Stacked(NamedTuple):
    """What the stacker and the calibration have learnt for one target."""

    changes: Floats
    calibration: Calibration
    rows: Ints = np.arange(0)
    left_out: Floats = np.zeros((0, 1), np.float32)
    """What to add to the logits of those rows, ascending, which it was fitted on."""


class Pipeline:
    """Fits on construction. Chances are rows × terms, and an answered row's are held out."""

    def __init__(self, models: Sequence[BaseModel], problem: Problem, memo: Memo) -> None:
        self._fitted = {target.terms: target for target in problem.targets}
        self._held_leads: dict[Terms, dict[int, Floats]] = {}
        self.models: list[BaseModel] = []
        for model in models:
            model.fit(problem, memo, self._consensus)
            self.models.append(model)
            checkpoint()
        self._stacked: dict[Terms, _Stacked] = {}
        self._unfitted = _Stacked(np.zeros(FIRST_LEAD + len(models)), Calibration())
        # Yes/no targets may have few yeses each, so they learn from each other. A choice does not.
        groups = [[target] for target in problem.targets if target.is_choice]
        groups.append([target for target in problem.targets if not target.is_choice])
        for targets in filter(None, groups):
            self._fit_stacker(targets)

    def refit(self, problem: Problem) -> None:
        """Let the quick base models follow newer answers. All else is held."""
        for terms in (target.terms for target in problem.targets):
            if terms in self._fitted and terms not in self._held_leads:
                self._held_leads[terms] = self._slow_leads(self._fitted[terms])
        for model in self.models:
            if not model.is_slow:
                model.refit(problem)

    def chances(self, target: Target, without: Container[BaseModel] = ()) -> Floats:
        """For the problem's rows."""
        stacked = self._stacked.get(target.terms, self._unfitted)
        priors = self._priors(target)
        changes = self._changes(target)[None]
        chances = np.empty(target.answers.shape, np.float32, order="F")
        for rows in _row_batches(target):
            logits = _changed(self._held_out_predictors(target, priors, rows, without), changes)
            if not without:
                own = slice(*np.searchsorted(stacked.rows, [rows.start, rows.stop]))
                logits[stacked.rows[own] - rows.start] += stacked.left_out[own]
            # Sums over a few options are far quicker when each option's numbers lie together.
            chances[rows] = _finished(stacked.calibration, np.asfortranarray(logits), target)
        return chances

    def predict(self, inputs: Inputs, targets: Sequence[Target]) -> Floats:
        """Other rows × the terms of all these targets."""
        blocks = defaultdict(list)
        for target in targets:
            # A model that lost its prior weight has still shaped the leads of those after it.
            used = tuple((self._weights_at(target) != 0) | (self._prior_weights(target) != 0))
            blocks[target.terms if target.is_choice else (), used].append(target)
        found = [self._predict_block(inputs, own, used) for (_, used), own in blocks.items()]
        terms = [term for own in blocks.values() for target in own for term in target.terms]
        places = {term: place for place, term in enumerate(terms)}
        order = np.array([places[term] for target in targets for term in target.terms])
        return np.hstack(found)[:, order]

    def weights(self, target: Target) -> dict[BaseModel, float]:
        """The base models that count for a target, each with its weight."""
        weights = zip(self.models, self._weights_at(target).tolist(), strict=True)
        return {model: weight for model, weight in weights if weight}

    def aspect_shares(self, target: Target) -> Floats:
        """How much a target's estimates rest on each of the `ASPECTS`; zero if that is unknown."""
        total = np.zeros(len(ASPECTS), np.float32)
        for model, weight in self.weights(target).items():
            if (shares := model.aspect_shares(target)) is not None:
                total += weight * shares
        return total / max(total.sum(), 1e-9)

    def _stack(
        self, means: Floats, zeros: Floats, ask: Callable[[int, Floats], Floats | None]
    ) -> dict[int, Floats]:
        """The stacker's predictors by their places in θ.

        `means` are targets × prior weights, and `ask` gives a base model's logits.
        """
        consensus = zeros
        predictors = {}
        for place in range(len(self.models)):
            if (logits := ask(place, consensus)) is not None:
                checkpoint()
                predictors[FIRST_LEAD + place] = lead = logits - consensus
                consensus = consensus + lead * means[:, place].astype(np.float32)
        return predictors | {SCALE: consensus}

    def _held_out_predictors(
        self, target: Target, priors: Priors, rows: Rows, without: Container[BaseModel] = ()
    ) -> dict[int, Floats]:
        held = self._held_leads.get(target.terms, {})

        def ask(place: int, before: Floats) -> Floats | None:
            model = self.models[place]
            if model in without:
                return None
            if FIRST_LEAD + place in held:
                return before + held[FIRST_LEAD + place][rows]
            if not priors[place]:
                return None
            return model.scores(target, rows, before).astype(np.float32, copy=False)

        zeros = np.zeros(target.answers[rows].shape, np.float32)
        return self._stack(_means(priors)[None], zeros, ask)

    def _slow_leads(self, target: Target) -> dict[int, Floats]:
        priors = self._priors(target)
        shape = target.answers.shape
        leads = {
            FIRST_LEAD + place: np.empty(shape, kept_type(shape[0]))
            for place, model in enumerate(self.models)
            if model.is_slow and priors[place]
        }
        for rows in _row_batches(target) if leads else ():
            predictors = self._held_out_predictors(target, priors, rows)
            for place, lead in leads.items():
                lead[rows] = predictors[place]
        return leads

    def _consensus(self, target: Target, rows: Rows) -> Floats:
        return self._held_out_predictors(target, self._priors(target), rows)[SCALE]

    def _predict_block(self, inputs: Inputs, targets: list[Target], used: Sequence[bool]) -> Floats:
        """The chances of one choice, or of yes/no targets that use the same base models."""

        def ask(place: int, before: Floats) -> Floats | None:
            return self.models[place].predict(inputs, targets, before) if used[place] else None

        width = sum(len(target.terms) for target in targets)
        zeros = column_of(0, inputs.features) + np.zeros(width, np.float32)
        changes = np.array([self._changes(target) for target in targets])
        means = np.array([self._prior_weights(target) for target in targets])
        logits = _changed(self._stack(means, zeros, ask), changes)
        return _finished(self._stacked[targets[0].terms].calibration, logits, targets[0])

    def _priors(self, target: Target) -> Priors:
        priors = [model.weight(target) for model in self.models]
        first = next(place for place, prior in enumerate(priors) if prior)
        priors[first] = Weight(1)
        return priors

    def _prior_weights(self, target: Target) -> Floats:
        return _means(self._priors(target))

    def _weights_at(self, target: Target) -> Floats:
        return self._prior_weights(target) + self._changes(target)[FIRST_LEAD:]

    def _changes(self, target: Target) -> Floats:
        """θ, within the bounds that the newest answers' priors give."""
        changes = self._stacked.get(target.terms, self._unfitted).changes
        _, lowest, highest = self._change_prior(target, is_shared=False)
        return changes.clip(lowest, highest)

    def _change_prior(self, target: Target, is_shared: bool) -> ChangePrior:
        priors = [SCALE_OF_YES_NO, CONSTANT_OF_YES_NO]
        if target.is_choice:
            priors = [SCALE_OF_CHOICE, Weight(0)]
        priors += [prior or Weight(0) for prior in self._priors(target)]
        means, own, shared = np.array(priors, float).T
        if target.is_choice:
            own = np.hypot(own, shared)
        is_free = (own > 0) | (shared > 0)
        lowest = -means * is_free
        highest = (1 - means) * is_free
        lowest[:FIRST_LEAD] = np.log(LEAST_SCALE), -np.inf
        highest[:FIRST_LEAD] = np.inf
        return ChangePrior(shared if is_shared else own, lowest, highest)

    def _examples(self, target: Target, sample: Sample) -> StackerRows:
        checkpoint()
        predictors = np.zeros((*sample.truth.shape, FIRST_LEAD + len(self.models)), np.float32)
        predictors[..., CONSTANT] = 1
        found = self._held_out_predictors(target, self._priors(target), sample.rows)
        for place, values in found.items():
            predictors[..., place] = values
        return StackerRows.of(sample, predictors)

    def _fit_stacker(self, targets: list[Target]) -> None:
        """First what the targets share, then each one's own changes, then their calibration."""
        samples = [Sample.of(target) for target in targets]
        examples = [self._examples(*pair) for pair in zip(targets, samples, strict=True)]
        shared = self._unfitted.changes
        if not targets[0].is_choice:
            priors = np.array([self._change_prior(target, is_shared=True) for target in targets])
            widest = ChangePrior(priors[:, 0].max(0), priors[:, 1].min(0), priors[:, 2].max(0))
            shared = stacker.fit_changes(StackerRows.joined(examples), widest)
        fitted = [
            self._fit_own_changes(*own, shared)
            for own in zip(targets, samples, examples, strict=True)
        ]
        calibration = fit_calibration(StackerRows.joined([own for _, own in fitted]), targets[0])
        for target, (stacked, _) in zip(targets, fitted, strict=True):
            self._stacked[target.terms] = stacked._replace(calibration=calibration)
        if not targets[0].is_choice:
            self._unfitted = _Stacked(shared, calibration)

    def _fit_own_changes(
        self, target: Target, sample: Sample, examples: StackerRows, shared: Floats
    ) -> tuple[_Stacked, StackerRows]:
        """Also returns the examples with their held-out logits."""
        checkpoint()
        deviations, lowest, highest = self._change_prior(target, is_shared=False)
        shared = shared.clip(lowest, highest)
        examples = examples.moved(shared)
        has_weight = lowest < shared
        deviations = deviations * (has_weight | stacker.is_borne_out(examples))
        prior = ChangePrior(deviations, lowest - shared, highest - shared)
        changes = stacker.fit_changes(examples, prior)
        examples = examples.moved(changes)
        left_out = stacker.left_out_shifts(examples, prior, sample.counts)
        stacked = _Stacked(shared + changes, Calibration(), sample.rows, left_out)
        return stacked, examples._replace(predictors=(examples.logits + left_out)[..., None])


def _row_batches(target: Target) -> list[slice]:
    return batches(len(target.answers), len(target.terms), CELLS_A_BATCH)


def _means(priors: Priors) -> Floats:
    return np.array([prior.mean if prior else 0.0 for prior in priors])


def _changed(predictors: dict[int, Floats], changes: Floats) -> Floats:
    """The stacker's logits. `changes` has a row of θ for each target."""
    changes = changes.astype(np.float32)
    logits = predictors[SCALE] + changes[:, CONSTANT]
    for place, values in predictors.items():
        if place != SCALE and changes[:, place].any():
            logits = logits + values * changes[:, place]
    return logits * np.exp(changes[:, SCALE])


def _finished(calibration: Calibration, logits: Floats, target: Target) -> Floats:
    return calibration.chances(logits, target.is_choice).clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)
