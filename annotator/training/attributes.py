"""Trains the model of a project's fields: snapshot and features → problem → estimates."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, block, padded
from annotator.common.tasks import checkpoint
from annotator.common.wording import counted
from annotator.features.feature_set import FeatureSet
from annotator.features.plan import AnalysisPlan
from annotator.labels.estimates import Estimates, Likeness, Refit
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.base_models.other_models import TunedEncoder
from annotator.learn.clues.clue import Clue
from annotator.learn.kinds import fit_kinds
from annotator.learn.measures import Measures
from annotator.learn.memo import Memo
from annotator.learn.methods import field_models
from annotator.learn.preparation import Preparation
from annotator.learn.rough import rough_estimates
from annotator.learn.stacking.problem import Problem, Target
from annotator.training.earlier import earlier_on_items, started_from, unused_start
from annotator.training.inputs.auxiliary_labels import (
    AuxiliaryLabels,
    auxiliary_labels,
    has_categories,
)
from annotator.training.inputs.clues import clues_on, describe_clues
from annotator.training.inputs.item_features import ItemFeatures
from annotator.training.rules import finished, option_groups, with_tied
from annotator.training.sheet_layout import describe_basis, laid_on_sheet
from annotator.training.snapshot import Snapshot
from annotator.training.targets import attribute_targets, category_targets, keys_of, rows_of
from annotator.training.trained_sheet import TrainedSheet
from annotator.training.verdicts import said_values, with_field_verdicts


class TrainedAttributes(TrainedSheet):
    def __init__(self, feature_set: FeatureSet, snapshot: Snapshot, memo: Memo) -> None:
        self._snapshot = snapshot
        rows = snapshot.rows
        items, auxiliary = _inputs(feature_set, snapshot, memo)
        self.items = items
        self.auxiliary = auxiliary
        self.known = items.known
        earlier = earlier_on_items(feature_set, snapshot, items.known, memo)
        # The auxiliary labels are made anew whenever a category changes.
        category = memo.get("category", (auxiliary,), partial(category_targets, snapshot, rows))
        problem = Problem(
            auxiliary.inputs,
            attribute_targets(snapshot, rows, snapshot.columns) + category,
            items.name_vectors,
            tuned=items.tuned,
            earlier=earlier.as_other_model(snapshot) if earlier else None,
        )
        preparation = Preparation(items.reducer, auxiliary.model, items.aspect_axes)
        self.clues = clues_on(feature_set.plan.clues, snapshot.what, rows, memo)
        models = field_models(snapshot.settings.method, self.clues)
        super().__init__(models, problem, preparation, earlier, memo)
        self._seen = replace(snapshot, said=snapshot.said.copy(order="F"))

    def catch_up(self, snapshot: Snapshot) -> Refit:
        """Only the fields whose answers or options have changed are fitted again, and new ones."""
        rows = self._snapshot.rows
        old = self._seen
        said = snapshot.said
        seen = padded(old.said, said.shape, OPEN)
        changed = [
            column
            for column in snapshot.columns.tolist()
            if not np.array_equal(seen[:, column], said[:, column])
        ]
        changed += np.setdiff1d(snapshot.columns, old.columns).tolist()
        groups = [{tuple(terms) for terms in option_groups(own)} for own in (old, snapshot)]
        changed += [term for terms in groups[0] ^ groups[1] for term in terms]
        columns = with_tied(snapshot, np.intersect1d(changed, snapshot.columns).astype(np.int64))
        seen[:, columns] = said[:, columns]
        self._seen = replace(snapshot, said=seen)

        targets = attribute_targets(snapshot, rows, columns)
        is_same = np.array_equal(old.categories, snapshot.categories)
        if not is_same or list(old.senses) != list(snapshot.senses):
            targets += category_targets(snapshot, rows)
        self.pipeline.refit(replace(self.problem, targets=targets))
        own, category_chances = self.chances(snapshot, columns, targets)
        values = np.full((len(said), len(columns)), np.nan, np.float32, order="F")
        values[rows] = own
        return Refit(snapshot.revision, columns, values, category_chances)

    def chances(
        self, snapshot: Snapshot, columns: Ints, targets: Sequence[Target]
    ) -> tuple[Floats, Floats | None]:
        """The fit's rows × `columns`, obeying the rules; and the category's, if it is a target."""
        rows = self._snapshot.rows
        values = np.empty((len(rows), len(columns)), np.float32, order="F")
        of_categories = None
        for target in targets:
            checkpoint()
            terms = rows_of(target)
            chances = self.pipeline.chances(target)
            if target.is_category:
                shape = len(snapshot.categories), terms[-1] + 1
                of_categories = laid_on_sheet(shape, rows, terms, chances)
            else:
                values[:, np.searchsorted(columns, terms)] = chances
        return finished(snapshot, rows, columns, values), of_categories

    def tuned_fields(self) -> Ints:
        """The keys of the fields that the tuned encoder helps."""
        keys = [
            keys_of(target)[0]
            for target in self.problem.targets
            if any(isinstance(own, TunedEncoder) for own in self.pipeline.weights(target))
        ]
        return np.array(keys, np.int64)

    def has_clues(self) -> Bools:
        found = np.zeros(len(self.known), bool)
        for clue in self.clues:
            found |= np.diff(clue.matrix.indptr) > 0
        return found

    def said(self) -> list[Ints]:
        is_judged = self.known | (not self.known.any())
        values = (said_values(self._snapshot, target) for target in self.problem.targets)
        return [np.where(is_judged, own, OPEN) for own in values]

    def example_measures(self) -> Measures:
        places = np.argsort(~self.items.known, kind="stable")[:2]
        return self.items.measures.at(places, np.full(len(self.items.known), NONE))

    def looked_at(self) -> Bools:
        snapshot = self._snapshot
        if not len(snapshot.columns):
            return snapshot.categories[snapshot.rows] != NONE
        # Categories often come with the items, so they do not show that anybody has looked.
        return (block(snapshot.answers, snapshot.rows, snapshot.columns) != OPEN).any(axis=1)


def train_attributes(
    feature_set: FeatureSet, snapshot: Snapshot, memo: Memo
) -> tuple[TrainedAttributes, Estimates]:
    """Make a complete fit of the fields, and return it with its estimates."""
    trained = TrainedAttributes(feature_set, snapshot, memo)
    rows = snapshot.rows
    items = trained.items
    targets = trained.problem.targets
    values, of_categories = trained.chances(snapshot, snapshot.columns, targets)
    categories = snapshot.categories[rows]
    tuned = trained.tuned_fields()
    warnings = trained.auxiliary.warnings
    estimates = Estimates(
        snapshot.revision,
        laid_on_sheet(snapshot.said.shape, rows, snapshot.columns, values),
        np.empty((0, 0), np.float32) if of_categories is None else of_categories,
        basis=_basis(items, trained.auxiliary, len(tuned), trained.clues)
        + started_from(feature_set, trained.earlier is not None),
        settled=True,
        warnings=(*warnings, *_lost_tuning(feature_set.plan), *unused_start(feature_set)),
        likeness=memo.get(
            "kinds", (items, categories), lambda: _likeness(items, categories, memo).spread(rows)
        ),
        aspect_weights=trained.aspect_weights(snapshot.said.shape[1]),
        tuned_fields=tuned,
        inherited=trained.inherited,
        unfamiliar=rows[trained.unfamiliar(feature_set.plan, memo)],
    )
    is_seen = items.known
    if not is_seen.any():
        # A table with no pictures needs no features, and neither does a row with clues.
        is_seen = (feature_set.plan.item_image[rows] == NONE) | trained.has_clues()
    return trained, with_field_verdicts(estimates, snapshot, targets, is_seen)


def roughly(feature_set: FeatureSet, snapshot: Snapshot, memo: Memo) -> Estimates:
    """Something to show until the first complete fit, which uses the `memo` too."""
    rows = snapshot.rows
    columns = snapshot.columns
    targets = attribute_targets(snapshot, rows, columns)
    values = rough_estimates(_inputs(feature_set, snapshot, memo)[1].inputs, targets)
    order = np.argsort(np.concatenate([rows_of(target) for target in targets]))
    values = values if (np.diff(order) > 0).all() else values[:, order]
    sheet = laid_on_sheet(
        snapshot.said.shape, rows, columns, finished(snapshot, rows, columns, values)
    )
    return Estimates(snapshot.revision, sheet, basis="a first, rough look", is_rough=True)


def _inputs(
    feature_set: FeatureSet, snapshot: Snapshot, memo: Memo
) -> tuple[ItemFeatures, AuxiliaryLabels]:
    rows = snapshot.rows
    settings = snapshot.settings
    items = memo.get(
        "items",
        (feature_set, rows, settings.method),
        lambda: ItemFeatures.of(feature_set, snapshot),
    )
    auxiliary = memo.get(
        "auxiliary",
        (items, snapshot.categories[rows], snapshot.senses, settings.auxiliary, snapshot.learnable),
        lambda: auxiliary_labels(feature_set, snapshot, items),
    )
    checkpoint()
    return items, auxiliary


def _likeness(items: ItemFeatures, categories: Ints, memo: Memo) -> Likeness:
    # While the category is itself being asked, each answer would move an item out of its cluster,
    # and that cluster would for ever look unvisited.
    if has_categories(categories) and np.mean(categories != NONE) >= 0.5:
        return fit_kinds(items.features, categories, memo)
    return memo.get("looks", (items,), lambda: fit_kinds(items.features, None, memo))


def _basis(
    items: ItemFeatures, auxiliary: AuxiliaryLabels, tuned_count: int, clues: list[Clue]
) -> str:
    if not items.known.any():
        if clues:
            return f"no pictures{describe_clues(clues)}"
        return "category rates alone, until images are analysed"
    text = describe_basis(items.encoder, int(items.known.sum()), len(items.known), "items")
    if tuned_count:
        text += f", tuned for {counted(tuned_count, 'field')}"
    return text + (auxiliary.source and f", helped by {auxiliary.source}") + describe_clues(clues)


def _lost_tuning(plan: AnalysisPlan) -> list[str]:
    if not plan.tuning_name or plan.tuning():
        return []
    return [
        "The tuned encoder is not used: it is no longer in the cache, or was made for another "
        "encoder or other splits. Tune again, or switch it off."
    ]
