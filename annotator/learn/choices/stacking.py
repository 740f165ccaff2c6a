"""Completes all the choices of some items, each with the help of the others.

First each choice is regressed on the features alone, which completes it. As in (5) and (9) of Liang
et al., the completed choices then serve as auxiliary labels in a second regression of each. Its
scores are mixed with the attribute blend's, which holds their transductive model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN
from annotator.learn.choices.regression import (
    MOST_EXAMPLES,
    Columns,
    OptionScores,
    as_chances,
    fit_options,
    fit_sharpness,
)
from annotator.learn.memo import Memo

# The prior deviation of an auxiliary label's weight; that of all the features together is 1.
CONTEXT_SCALE = 0.27
MOST_CONTEXT = 128
# How far the principal components are evened out: fine detail lies in the small ones.
WHITENING = 0.25
BLEND_SHARE = 0.25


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
    blend_share: float = 0.0


@dataclass(frozen=True)
class ChoiceModel:
    """What was learnt of all the choices, as plain arrays."""

    first: tuple[Stage, ...]
    second: tuple[Stage, ...]
    context_columns: Ints
    """Which of all the choices' options are auxiliary labels."""
    context_mean: Floats

    def predict(self, features: Floats, choices: Sequence[ChoiceProblem]) -> list[Floats]:
        """Each choice's chances for other items. Values that are given help with the others."""
        beliefs = [
            _with_answers(
                as_chances(stage.scores.of([features]), choice.offsets, stage.sharpness), choice
            )
            for stage, choice in zip(self.first, choices[: len(self.first)], strict=True)
        ]
        context = _joined(beliefs, len(features))[:, self.context_columns] - self.context_mean
        found = []
        for stage, choice in zip(self.second, choices, strict=True):
            scores = stage.scores.of([features, context])
            scores += _added(scores, choice.blended, stage.blend_share)
            found.append(as_chances(scores, choice.offsets, stage.sharpness))
        return found


class ChoiceFit:
    """The choices' models, fitted on construction, with what a quick refit of one needs."""

    def __init__(self, features: Floats, choices: Sequence[ChoiceProblem], memo: Memo) -> None:
        self._features = features
        self._scales = memo.get("scales", (), lambda: _feature_scales(features))
        # A lone choice has no others to learn from.
        helpers = choices if len(choices) > 1 else ()
        firsts = [
            memo.get(("first", place), choice[:3], partial(self._first, choice))
            for place, choice in enumerate(helpers)
        ]
        beliefs = _joined([belief for _, belief in firsts], len(features))
        kept = np.sort(np.argsort(-beliefs.var(axis=0), kind="stable")[:MOST_CONTEXT])
        mean = beliefs[:, kept].mean(axis=0)
        self._context = beliefs[:, kept] - mean
        self._owners = np.repeat(np.arange(len(helpers)), [c.option_count for c in helpers])[kept]
        seconds = [
            memo.get(
                ("second", place), (self._context, *choice), partial(self._second, place, choice)
            )
            for place, choice in enumerate(choices)
        ]
        self._stages = [stage for stage, _, _ in seconds]
        self._from_blend = [added for _, added, _ in seconds]
        self.chances = [chances for _, _, chances in seconds]
        """For each choice, n × options. An answered item's are held out."""
        self.model = ChoiceModel(
            tuple(stage for stage, _ in firsts), tuple(self._stages), kept, mean
        )

    def refit(self, place: int | None, choice: ChoiceProblem) -> Floats:
        """One choice's chances from newer answers, holding what the others and the blend add.

        `place` is None for a choice that is new.
        """
        _, scores = fit_options(self._columns_for(place), choice.values, choice.option_count)
        if place is not None and np.shape(self._from_blend[place]) == scores.shape:
            scores += self._from_blend[place]
        return as_chances(
            scores, choice.offsets, fit_sharpness(scores, choice.offsets, choice.values)
        )

    def _columns_for(self, place: int | None) -> Columns:
        others = np.where(self._owners == place, 0, CONTEXT_SCALE)
        scales = np.concatenate([self._scales, others], dtype=np.float32)
        return Columns((self._features, self._context), scales)

    def _first(self, choice: ChoiceProblem) -> tuple[Stage, Floats]:
        checkpoint()
        model, scores = fit_options(
            Columns((self._features,), self._scales), choice.values, choice.option_count
        )
        sharpness = fit_sharpness(scores, choice.offsets, choice.values)
        beliefs = _with_answers(as_chances(scores, choice.offsets, sharpness), choice)
        return Stage(model, sharpness), beliefs

    def _second(self, place: int, choice: ChoiceProblem) -> tuple[Stage, Floats | float, Floats]:
        checkpoint()
        model, scores = fit_options(self._columns_for(place), choice.values, choice.option_count)
        informed = choice.excluded_only + int((choice.values != OPEN).sum())
        share = BLEND_SHARE + (1 - BLEND_SHARE) * choice.excluded_only / max(informed, 1)
        added = _added(scores, choice.blended, share)
        scores += added
        sharpness = fit_sharpness(scores, choice.offsets, choice.values)
        return Stage(model, sharpness, share), added, as_chances(scores, choice.offsets, sharpness)


def _feature_scales(features: Floats) -> Floats:
    deviations = features[:: len(features) // MOST_EXAMPLES + 1].std(axis=0) + 1e-6
    scales = deviations**-WHITENING
    return np.divide(scales, np.linalg.norm(scales * deviations) + 1e-6)


def _added(scores: Floats, blended: Floats | None, share: float) -> Floats | float:
    if blended is None:
        return 0.0
    return np.float32(share) * (blended / (blended.sum(axis=1, keepdims=True) + 1e-30) - scores)


def _with_answers(chances: Floats, choice: ChoiceProblem) -> Floats:
    answered = choice.values != OPEN
    chances[answered] = choice.values[answered, None] == np.arange(choice.option_count)
    return chances


def _joined(blocks: list[Floats], count: int) -> Floats:
    return np.hstack([np.zeros((count, 0), np.float32), *blocks])
