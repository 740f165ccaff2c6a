"""Completes all the choices of some items, each with the help of the others.

First each choice is regressed on the features alone, which completes it. As in (5) and (9) of Liang
et al., the completed choices then serve as auxiliary labels in a second regression of each. Its
scores are mixed with the attribute blend's, which holds their transductive model.

Where the items have aspects, a choice's features are the leading columns of its own lens. What the
lens's kernel sees beyond the first regression is added to both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.aspects.field_lens import FieldLens, fit_lens
from annotator.learn.choices.regression import (
    MOST_EXAMPLES,
    Columns,
    OptionScores,
    as_chances,
    fit_options,
    fit_share,
    fit_sharpness,
)
from annotator.learn.memo import Memo

# The prior deviation of an auxiliary label's weight; that of all the features together is 1.
CONTEXT_SCALE = 0.27
MOST_CONTEXT = 128
# How far the principal components are evened out: fine detail lies in the small ones.
WHITENING = 0.25
BLEND_SHARE = 0.25
LENS_SHARE = 0.7


class ChoiceProblem(NamedTuple):
    """What is known of one choice, for n items."""

    values: Ints
    """Places among the options, or OPEN."""
    option_count: int
    offsets: Floats | None = None
    """n × options, added to the logits: what the options' names suggest."""
    blended: Floats | None = None
    """n × options: the attribute blend's estimates."""
    excluded_only: int = 0
    """Of how many items only noes are known. Only the blend learns from those."""


@dataclass(frozen=True)
class Stage:
    """One regression of one choice, and how its scores become chances."""

    scores: OptionScores
    sharpness: float
    share: float = 0.0
    """That of the lens in a first stage, and of the blend in a second."""
    lens: FieldLens | None = None

    def features(self, shared: Floats, aspects: AspectColumns | None) -> Floats:
        return self.lens.leading(aspects) if self.lens and aspects else shared


class _FirstFit(NamedTuple):
    """A choice completed from the features alone."""

    stage: Stage
    scales: Floats
    from_lens: Floats | float
    beliefs: Floats


@dataclass(frozen=True)
class ChoiceModel:
    """What was learnt of all the choices, as plain arrays."""

    first: tuple[Stage, ...]
    second: tuple[Stage, ...]
    context_columns: Ints
    """Which of all the choices' options are auxiliary labels."""
    context_mean: Floats

    def predict(
        self,
        features: Floats,
        choices: Sequence[ChoiceProblem],
        aspects: AspectColumns | None = None,
    ) -> list[Floats]:
        """Each choice's chances for other items. Values that are given help with the others."""
        beliefs = []
        from_lenses: list[Floats | float] = []
        for first, choice in zip(self.first, choices, strict=True):
            scores = first.scores.of([first.features(features, aspects)])
            seen = first.lens.scores(aspects) if first.lens and aspects else None
            from_lenses.append(_added(scores, seen, first.share))
            chances = as_chances(scores + from_lenses[-1], choice.offsets, first.sharpness)
            beliefs.append(_with_answers(chances, choice))
        context = _joined(beliefs, len(features))[:, self.context_columns] - self.context_mean
        found = []
        for place, (stage, choice) in enumerate(zip(self.second, choices, strict=True)):
            own = self.first[place].features(features, aspects)
            scores = stage.scores.of([own, context]) + from_lenses[place]
            scores += _added(scores, _summing_to_one(choice.blended), stage.share)
            found.append(as_chances(scores, choice.offsets, stage.sharpness))
        return found


class ChoiceFit:
    """The choices' models, fitted on construction, with what a quick refit of one needs."""

    def __init__(
        self,
        features: Floats,
        choices: Sequence[ChoiceProblem],
        memo: Memo,
        aspects: AspectColumns | None = None,
    ) -> None:
        self._features = features
        self._aspects = aspects
        self._scales = memo.get("scales", (), lambda: _feature_scales(features))
        self._firsts = [
            memo.get(("first", place), choice[:3], partial(self._first, choice))
            for place, choice in enumerate(choices)
        ]
        # A lone choice has no others to learn from.
        helpers = self._firsts if len(choices) > 1 else []
        beliefs = _joined([first.beliefs for first in helpers], len(features))
        kept = np.sort(np.argsort(-beliefs.var(axis=0), kind="stable")[:MOST_CONTEXT])
        mean = beliefs[:, kept].mean(axis=0)
        self._context = beliefs[:, kept] - mean
        self._owners = np.repeat(np.arange(len(choices)), [c.option_count for c in choices])[kept]
        seconds = [
            memo.get(
                ("second", place), (self._context, *choice), partial(self._second, place, choice)
            )
            for place, choice in enumerate(choices)
        ]
        self._held = [added for _, added, _ in seconds]
        self.chances = [chances for _, _, chances in seconds]
        """For each choice, n × options. An answered item's are held out."""
        self.model = ChoiceModel(
            tuple(first.stage for first in self._firsts),
            tuple(stage for stage, _, _ in seconds),
            kept,
            mean,
        )

    def refit(self, place: int | None, choice: ChoiceProblem) -> Floats:
        """One choice's chances from newer answers, holding what all other models add.

        `place` is None for a choice that is new.
        """
        _, scores = fit_options(self._columns_for(place), choice.values, choice.option_count)
        if place is not None and np.shape(self._held[place]) == scores.shape:
            scores += self._held[place]
        return as_chances(
            scores, choice.offsets, fit_sharpness(scores, choice.offsets, choice.values)
        )

    def _columns_for(self, place: int | None) -> Columns:
        features = self._features
        scales = self._scales
        if place is not None:
            features = self._firsts[place].stage.features(features, self._aspects)
            scales = self._firsts[place].scales
        others = np.where(self._owners == place, 0, CONTEXT_SCALE)
        return Columns(
            (features, self._context), np.concatenate([scales, others], dtype=np.float32)
        )

    def _first(self, choice: ChoiceProblem) -> _FirstFit:
        checkpoint()
        features = self._features
        scales = self._scales
        lens = seen = None
        if self._aspects:
            lens, seen = fit_lens(self._aspects, choice.values, choice.option_count)
            features = lens.leading(self._aspects)
            scales = _feature_scales(features)
        model, scores = fit_options(
            Columns((features,), scales), choice.values, choice.option_count
        )
        share = 0.0 if seen is None else fit_share(scores, seen, choice.values, LENS_SHARE)
        from_lens = _added(scores, seen, share)
        scores += from_lens
        sharpness = fit_sharpness(scores, choice.offsets, choice.values)
        beliefs = _with_answers(as_chances(scores, choice.offsets, sharpness), choice)
        return _FirstFit(Stage(model, sharpness, share, lens), scales, from_lens, beliefs)

    def _second(self, place: int, choice: ChoiceProblem) -> tuple[Stage, Floats | float, Floats]:
        """The stage, what the lens and the blend add to its scores, and the chances."""
        checkpoint()
        model, scores = fit_options(self._columns_for(place), choice.values, choice.option_count)
        from_lens = self._firsts[place].from_lens
        scores += from_lens
        blended = _summing_to_one(choice.blended)
        share = 0.0
        if blended is not None:
            # Never more than usual: the blend leans on categories, which open items often lack.
            share = min(BLEND_SHARE, fit_share(scores, blended, choice.values, BLEND_SHARE))
        informed = choice.excluded_only + int((choice.values != OPEN).sum())
        share += (1 - share) * choice.excluded_only / max(informed, 1)
        from_blend = _added(scores, blended, share)
        scores += from_blend
        sharpness = fit_sharpness(scores, choice.offsets, choice.values)
        chances = as_chances(scores, choice.offsets, sharpness)
        return Stage(model, sharpness, share), from_lens + from_blend, chances


def _feature_scales(features: Floats) -> Floats:
    deviations = features[:: len(features) // MOST_EXAMPLES + 1].std(axis=0) + 1e-6
    scales = deviations**-WHITENING
    return np.divide(scales, np.linalg.norm(scales * deviations) + 1e-6)


def _added(scores: Floats, others: Floats | None, share: float) -> Floats | float:
    """What moves some scores a share of the way to another model's."""
    return 0.0 if others is None else np.float32(share) * (others - scores)


def _summing_to_one(blended: Floats | None) -> Floats | None:
    return None if blended is None else blended / (blended.sum(axis=1, keepdims=True) + 1e-30)


def _with_answers(chances: Floats, choice: ChoiceProblem) -> Floats:
    answered = choice.values != OPEN
    chances[answered] = choice.values[answered, None] == np.arange(choice.option_count)
    return chances


def _joined(blocks: list[Floats], count: int) -> Floats:
    return np.hstack([np.zeros((count, 0), np.float32), *blocks])
