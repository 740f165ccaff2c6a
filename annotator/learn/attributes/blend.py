"""The default for attributes: the transductive model and a kernel logistic one, mixed in logits.

`fit_parts` fits the two models, their `Mixing`, the `Couplings` between an item's answers and
`Absence`. `blend` adds them up and calibrates the sum.

The logistic regressions learn from every answer. All that joins attributes is fitted on a core of
the best-answered items, which in most projects is all of them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from annotator.common.arrays import Floats, Ints, batches
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN
from annotator.learn.attributes.absence import Absence
from annotator.learn.attributes.couplings import Couplings
from annotator.learn.attributes.design import kernel_design
from annotator.learn.attributes.mixing import Evidence, Mixing, fit_mixing
from annotator.learn.attributes.per_attribute import LogisticFit, LogisticModel
from annotator.learn.attributes.problem import Completion, ItemInputs, Problem
from annotator.learn.attributes.transductive import TransductiveFit, TransductiveModel
from annotator.learn.logistic import PlattScale, fit_scale
from annotator.learn.memo import Memo

CORE = 20_000


@dataclass(frozen=True)
class BlendModel:
    """The fitted blend, which scores items that have no answers."""

    logistic: LogisticModel
    transductive: TransductiveModel
    mixing: Mixing
    absence: Floats
    """kinds × L shifts. An item of no known kind gets none."""
    scale: PlattScale

    def predict(self, items: ItemInputs) -> Floats:
        own = self.logistic.logits(items)
        unanswered = np.full(own.shape, OPEN, np.int8)
        evidence = Evidence(own, self.transductive.logits(items), items.auxiliary, unanswered)
        logits = self.mixing.logits(evidence, surprises=np.zeros_like(own))
        if items.kinds is not None:
            known = (items.kinds >= 0) & (items.kinds < len(self.absence))
            logits[known] += self.absence[items.kinds[known]]
        return expit(self.scale.apply(logits))


@dataclass(frozen=True)
class BlendParts:
    """The fitted parts that `blend` adds up."""

    core: Ints | slice
    logistic: LogisticFit
    transductive: TransductiveModel
    evidence: Evidence
    """The evidence for the core's items."""
    mixing: Mixing
    couplings: Couplings | None
    absence: Absence | None


def fit_parts(problem: Problem, memo: Memo) -> BlendParts:
    items = problem.items
    design = memo.get("design", (), lambda: kernel_design(items))
    logistic = LogisticFit(problem.answers, design, memo)

    core = best_answered_rows(problem.answers)
    small = Problem(items.take(core), problem.answers[core], problem.ties)
    transductive = TransductiveFit(small, memo.within("core", core))
    evidence = Evidence(
        logistic.logits(core), transductive.logits(), small.items.auxiliary, small.answers
    )
    untied = problem.tie_numbers != problem.tie_numbers[:, None]
    mixing = fit_mixing(evidence, untied)
    checkpoint()

    surprises = mixing.surprises(evidence)
    checkpoint()
    couplings = Couplings(small.answers, mixing.logits(evidence, surprises), surprises, untied)
    absence = None if items.kinds is None else Absence(problem.answers, items.kinds, items.features)
    return BlendParts(core, logistic, transductive.model, evidence, mixing, couplings, absence)


def blend(problem: Problem, parts: BlendParts) -> Completion:
    """Add up the parts' logits and calibrate the sum.

    The steps work in place and in batches, as a large matrix leaves no room for copies.
    """
    answers = problem.answers
    logits = parts.logistic.logits()
    checkpoint()
    rest = _added_to_own(problem, parts, logits)

    kinds = parts.absence.kind_count if parts.absence else 0
    absence = np.zeros((kinds, answers.shape[1]), np.float32)
    for columns in batches(answers.shape[1], len(answers), 250_000):
        checkpoint()
        logits[:, columns], absence[:, columns] = _summed(
            parts, logits[:, columns], rest[:, columns], answers[:, columns]
        )

    answered = answers[parts.core] != OPEN
    scale = fit_scale(logits[parts.core][answered], answers[parts.core][answered], 1.0, 0.0)
    for columns in batches(answers.shape[1], len(answers)):
        checkpoint()
        logits[:, columns] = expit(scale.apply(logits[:, columns]))

    def refit_column(place: int, newer: Ints) -> Floats:
        """Fit one attribute's own regression again, holding what the rest adds to it."""
        own = parts.logistic.refit_logits(place, newer)[:, None]
        held = rest[:, place, None] if place < rest.shape[1] else parts.mixing.weights[-1]
        summed, _ = _summed(parts, own, held, newer[:, None])
        return expit(scale.apply(summed))[:, 0]

    model = BlendModel(parts.logistic.model, parts.transductive, parts.mixing, absence, scale)
    return Completion(model, logits, refit_column)


def best_answered_rows(answers: Ints) -> Ints | slice:
    if len(answers) <= CORE:
        return slice(None)
    counts = (answers != OPEN).sum(axis=1, dtype=np.int16)
    ranks = counts + np.random.default_rng(0).random(len(counts))
    return np.sort(np.argpartition(ranks, -CORE)[-CORE:])


def _added_to_own(problem: Problem, parts: BlendParts, own: Floats) -> Floats:
    """What everything but absence adds to each attribute's own regression."""

    def added(evidence: Evidence) -> Floats:
        surprises = parts.mixing.surprises(evidence)
        checkpoint()
        logits = parts.mixing.logits(evidence, surprises)
        checkpoint()
        rest = logits - parts.mixing.weights[0] * evidence.logistic
        return rest + surprises @ parts.couplings.weights if parts.couplings else rest

    # It is kept until the next fit, and past the core a thousandth of a logit is not worth memory.
    rest = np.empty_like(own, own.dtype if isinstance(parts.core, slice) else np.float16)
    for rows in [] if isinstance(parts.core, slice) else batches(len(own), own.shape[1], 200_000):
        items = problem.items.take(rows)
        other = parts.transductive.logits(items)
        rest[rows] = added(Evidence(own[rows], other, items.auxiliary, problem.answers[rows]))
        checkpoint()
    rest[parts.core] = added(parts.evidence) + (parts.couplings.held_out if parts.couplings else 0)
    return rest


def _summed(parts: BlendParts, own: Floats, rest: Floats, answers: Ints) -> tuple[Floats, Floats]:
    """Some attributes' logits before calibration, and their shifts by kind."""
    logits = np.float32(parts.mixing.weights[0]) * own + rest
    if not parts.absence:
        return logits, np.zeros((0, logits.shape[1]), np.float32)
    by_cell, by_kind = parts.absence.shifts(answers, expit(logits))
    return logits + by_cell, by_kind
