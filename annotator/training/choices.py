"""Trains the models of a project's choices: its fields with options, and its category."""

import numpy as np

from annotator.common.arrays import Floats, Ints, padded
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.labels.records import NO, OPEN, YES
from annotator.learn.attributes.auxiliary import CategoryLabels
from annotator.learn.choices.predictor import ChoicePredictor
from annotator.learn.choices.stacking import ChoiceFit, ChoiceProblem
from annotator.learn.memo import Memo
from annotator.learn.name_priors import OPTION_WEIGHT, category_hints, option_hint_weights
from annotator.training.item_features import ItemFeatures
from annotator.training.sheet_layout import laid_on_sheet
from annotator.training.snapshot import Snapshot

# A choice with more options stays out of the attribute blend, which fits each of them apart.
MOST_BLENDED = 32


def option_groups(snapshot: Snapshot) -> list[Ints]:
    """The attribute rows of each choice's options, in an order that no reordering changes."""
    tied_sets = snapshot.rule_set.tied_sets
    groups = [np.sort(tied.columns[members]) for tied in tied_sets for members in tied.groups]
    return sorted(groups, key=lambda terms: terms[0])


def modelled_groups(snapshot: Snapshot) -> list[Ints]:
    """The choices that have a model of their own. A method chosen by name does all the work."""
    return option_groups(snapshot) if snapshot.settings.method == "auto" else []


def blended_columns(snapshot: Snapshot) -> Ints:
    """The attributes that the chosen method is fitted to."""
    large = [terms for terms in modelled_groups(snapshot) if len(terms) > MOST_BLENDED]
    return np.setdiff1d(snapshot.columns, np.concatenate([np.arange(0), *large]))


def field_values(answers: Ints) -> Ints:
    """One field's values, from the answers for its attributes."""
    if answers.shape[1] == 1:
        return answers[:, 0]
    yes = answers == YES
    return np.where(yes.sum(axis=1) == 1, yes.argmax(axis=1), OPEN)


def category_values(snapshot: Snapshot, rows: Ints) -> Ints:
    """For each of some items, the place of the category to learn from, or OPEN."""
    terms = np.array(list(snapshot.senses), np.int64)
    places = np.full(max(terms[-1], snapshot.categories.max(initial=0)) + 2, OPEN, np.int16)
    places[terms] = np.arange(len(terms))
    values = places[snapshot.categories[rows]]
    if snapshot.learnable is not None:
        values[~snapshot.learnable[rows]] = OPEN
    return values


class TrainedChoices:
    """A complete fit of the choices, and quick refits of single ones until the next."""

    def __init__(
        self,
        snapshot: Snapshot,
        items: ItemFeatures,
        prior: CategoryLabels | None,
        answers: Ints,
        blended: Floats,
        memo: Memo,
    ) -> None:
        """`answers` are for the snapshot's columns, and `blended` for `blended_columns`."""
        self._rows = snapshot.rows
        self._hints = items.hints
        self._prior = prior
        self.groups = modelled_groups(snapshot)
        in_blend = blended_columns(snapshot)
        problems = []
        for terms in self.groups:
            problem = self._problem(terms, answers[:, np.searchsorted(snapshot.columns, terms)])
            if terms[0] in in_blend:
                problem = problem._replace(blended=blended[:, np.searchsorted(in_blend, terms)])
            problems.append(problem)
        self.categories = np.array(list(snapshot.senses), np.int64)
        self._seen = self._category_problem(snapshot)
        self._has_category = self._seen is not None
        problems += [self._seen] if self._seen else []
        memo = memo.within("choices", items.features, items.aspects)
        self._fit = ChoiceFit(items.features, problems, memo, items.aspects)
        self._problems = problems

    def predictor(self, snapshot: Snapshot) -> ChoicePredictor:
        """The fitted models, for items outside the project."""
        places = tuple(np.searchsorted(snapshot.columns, terms) for terms in self.groups)
        weights = tuple(option_hint_weights(p.values, p.option_count) for p in self._problems)
        categories = self.categories if self._has_category else None
        blended = np.isin(snapshot.columns, blended_columns(snapshot))
        return ChoicePredictor(self._fit.model, places, categories, weights, blended)

    def write_options(self, columns: Ints, probabilities: Floats) -> None:
        """Put the options' chances into rows × `columns`."""
        for terms, chances in zip(self.groups, self._fit.chances, strict=False):
            probabilities[:, np.searchsorted(columns, terms)] = chances

    def write_aspect_weights(self, weights: Floats) -> None:
        """Fill in the choices' rows of `Estimates.aspect_weights`."""
        for rows, stage in zip([*self.groups, np.array([-1])], self._fit.model.first, strict=False):
            if stage.lens:
                weights[rows] = stage.lens.weights

    def category_chances(self, snapshot: Snapshot) -> Floats:
        """Items × categories, by the project's row numbers."""
        if not self._has_category:
            return np.empty((0, 0), np.float32)
        return self._laid_out(snapshot, self._fit.chances[-1])

    def refit_options(self, terms: Ints, answers: Ints) -> Floats:
        """One choice's chances from newer answers, rows × `terms`."""
        # By any option that it has kept, since options come and go.
        places = (place for place, old in enumerate(self.groups) if np.isin(old, terms).any())
        return self._fit.refit(next(places, None), self._problem(terms, answers))

    def refit_category(self, snapshot: Snapshot) -> Floats | None:
        """New `category_chances`, or None if no category has changed."""
        old = self._seen
        new = self._seen = self._category_problem(snapshot)
        same_options = old and new and old.option_count == new.option_count
        if not new or (old and same_options and np.array_equal(old.values, new.values)):
            return None
        chances = self._fit.refit(len(self.groups) if self._has_category else None, new)
        return self._laid_out(snapshot, chances)

    def _laid_out(self, snapshot: Snapshot, chances: Floats) -> Floats:
        terms = np.array(list(snapshot.senses))
        shape = len(snapshot.categories), terms[-1] + 1
        return laid_on_sheet(
            shape, self._rows, terms, chances.clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)
        )

    def _problem(self, terms: Ints, answers: Ints) -> ChoiceProblem:
        values = field_values(answers)
        no_yes = (answers != YES).all(axis=1)
        excluded_only = np.count_nonzero(no_yes & (answers == NO).any(axis=1))
        offsets = None
        if self._hints is not None:
            hints = padded(self._hints, (len(values), max(self._hints.shape[1], terms[-1] + 1)), 0)
            offsets = OPTION_WEIGHT * hints[:, terms] * option_hint_weights(values, len(terms))
        return ChoiceProblem(values, len(terms), offsets, excluded_only=int(excluded_only))

    def _category_problem(self, snapshot: Snapshot) -> ChoiceProblem | None:
        terms = np.array(list(snapshot.senses), np.int64)
        if len(terms) < 2:
            return None
        values = category_values(snapshot, self._rows)
        offsets = None
        if prior := self._prior:
            offsets = np.zeros((len(values), len(terms)), np.float32)
            named = np.isin(prior.names, terms)
            offsets[:, np.searchsorted(terms, prior.names[named])] = category_hints(
                prior.z[:, named]
            )
            offsets *= option_hint_weights(values, len(terms))
        return ChoiceProblem(values, len(terms), offsets)
