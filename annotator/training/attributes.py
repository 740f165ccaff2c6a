"""Trains the attribute models on a project: snapshot and features → problem → estimates."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from annotator.common.arrays import Floats, Ints, block, padded
from annotator.common.aspects import ASPECTS
from annotator.common.tasks import checkpoint
from annotator.common.wording import counted
from annotator.features.feature_set import FeatureSet
from annotator.features.plan import AnalysisPlan
from annotator.labels.estimates import Estimates, Likeness, Refit
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.attributes.item_model import ItemModel
from annotator.learn.attributes.methods import complete
from annotator.learn.attributes.problem import ItemInputs, Problem
from annotator.learn.attributes.rough import rough_estimates
from annotator.learn.kinds import KindFinder, fit_kinds
from annotator.learn.memo import Memo
from annotator.learn.name_priors import (
    attribute_hint_weights,
    hinted_attributes,
)
from annotator.training.auxiliary_labels import AuxiliaryLabels, auxiliary_labels, has_categories
from annotator.training.choices import (
    TrainedChoices,
    blended_columns,
    modelled_groups,
    option_groups,
)
from annotator.training.corrections import TrainedCorrections
from annotator.training.item_features import ItemFeatures
from annotator.training.pooling.earlier import earlier_on_items, started_from, unused_start
from annotator.training.pooling.inherited import InheritedFields
from annotator.training.pooling.pooled_fields import OwnEstimates, PooledFields, tuned_shares
from annotator.training.rules import finished, training_answers, with_tied
from annotator.training.sheet_layout import describe_basis, laid_on_sheet
from annotator.training.snapshot import Snapshot
from annotator.training.verdicts.learnt import with_field_verdicts
from annotator.training.verdicts.unfamiliar import unfamiliar_among_items


class TrainedAttributes:
    """A complete fit's model, and quick refits of single fields until the next one."""

    def __init__(
        self,
        model: ItemModel,
        refit_column: Callable[[int, Ints], Floats],
        snapshot: Snapshot,
        items: ItemFeatures,
        choices: TrainedChoices,
        corrections: TrainedCorrections,
        tuned: PooledFields,
        inherited: InheritedFields | None,
    ) -> None:
        self.model = model
        """The fitted model, whose columns are the snapshot's."""
        self._refit_column = refit_column
        self._choices = choices
        self._corrections = corrections
        self.tuned = tuned
        self.inherited = inherited
        self.items = items
        self._pools = [tuned, *(inherited.pools if inherited else [])]
        self._hints = items.hints
        self._rows = snapshot.rows
        self._places = {c: place for place, c in enumerate(blended_columns(snapshot).tolist())}
        self._fitted = set(snapshot.columns.tolist())
        self._groups = {tuple(terms) for terms in option_groups(snapshot)}
        self._seen = snapshot.said.copy(order="F")

    def catch_up(self, snapshot: Snapshot) -> Refit:
        """Quickly refit only the fields whose answers or options have changed, and new ones."""
        said = snapshot.said
        seen = self._seen = padded(self._seen, said.shape, OPEN)
        groups = {tuple(terms) for terms in option_groups(snapshot)}
        changed = [
            column
            for column in snapshot.columns.tolist()
            if column not in self._fitted or not np.array_equal(seen[:, column], said[:, column])
        ]
        changed += [terms[0] for terms in groups - self._groups]
        columns = with_tied(snapshot, np.array(changed, np.int64))
        seen[:, columns] = said[:, columns]
        self._fitted.update(columns.tolist())
        self._groups = groups
        answers = training_answers(snapshot, self._rows, columns)
        probabilities = np.zeros(answers.shape, np.float32, order="F")
        modelled = [terms for terms in modelled_groups(snapshot) if terms[0] in columns]
        options = {term for terms in modelled for term in terms.tolist()}
        for index, column in enumerate(columns.tolist()):
            if column not in options:
                place = self._places.setdefault(column, len(self._places))
                probabilities[:, index] = self._refit_column(place, answers[:, index])
        self._corrections.correct(columns, probabilities)
        probabilities = _hinted(snapshot, self._rows, columns, probabilities, self._hints)
        for terms in modelled:
            places = np.searchsorted(columns, terms)
            probabilities[:, places] = self._choices.refit_options(terms, answers[:, places])
        for pool in self._pools:
            pool.pool(snapshot, columns, probabilities)
        values = np.full((len(said), len(columns)), np.nan, np.float32, order="F")
        values[self._rows] = finished(snapshot, self._rows, columns, probabilities)
        category_chances = self._choices.refit_category(snapshot)
        if category_chances is not None:
            for pool in self._pools:
                pool.pool_category(snapshot, category_chances)
        return Refit(snapshot.revision, columns, values, category_chances)


def train_attributes(
    feature_set: FeatureSet, snapshot: Snapshot, memo: Memo
) -> tuple[TrainedAttributes, Estimates]:
    """Make a complete fit of the fields, and return it with its estimates."""
    rows = snapshot.rows
    columns = snapshot.columns
    categories = snapshot.categories[rows]
    method = snapshot.settings.method
    items, auxiliary = _inputs(feature_set, snapshot, memo)
    checkpoint()
    finder, kinds, likeness = memo.get(
        "kinds", (items.features, categories, rows), lambda: _kinds(items, categories, rows, memo)
    )
    checkpoint()

    answers = training_answers(snapshot, rows, columns)
    blended = np.isin(columns, blended_columns(snapshot))
    problem = Problem(
        ItemInputs(items.features, auxiliary.z, items.boxes, kinds),
        answers if blended.all() else answers[:, blended],
        snapshot.rule_set.ties(snapshot.said.shape[1])[columns[blended]],
    )
    completion = complete(problem, method, memo.within("model", method))
    values = completion.probabilities
    choices = TrainedChoices(snapshot, items, auxiliary.prior, answers, values, memo)
    if not blended.all():
        values = np.zeros(answers.shape, np.float32, order="F")
        values[:, blended] = completion.probabilities
    corrections = TrainedCorrections(snapshot, items.aspects, answers, values, memo)
    corrections.correct(columns, values)
    values = _hinted(snapshot, rows, columns, values, items.hints)
    choices.write_options(columns, values)
    category_chances = choices.category_chances(snapshot)
    own = OwnEstimates(answers, values, category_chances)
    tuned = PooledFields(snapshot, items.tuned, own, tuned_shares)
    tuned.pool_all(snapshot, own)
    earlier = earlier_on_items(feature_set, snapshot, memo)
    inherited = InheritedFields(snapshot, earlier, own) if earlier else None
    for pool in inherited.pools if inherited else []:
        pool.pool_all(snapshot, own)
    values = finished(snapshot, rows, columns, values)
    checkpoint()
    model = ItemModel(
        items.reducer,
        auxiliary.regression,
        finder,
        completion.model,
        auxiliary.semantic,
        items.category_texts,
        choices=choices.predictor(snapshot),
        aspects=items.aspect_axes,
        corrections=corrections.by_place,
    )
    if items.name_hints:
        weights = attribute_hint_weights(block(snapshot.answers, rows, columns))
        model = replace(model, hints=items.name_hints.only(columns), hint_weights=weights)
    aspect_weights = np.zeros((snapshot.said.shape[1] + 1, len(ASPECTS)), np.float32)
    choices.write_aspect_weights(aspect_weights)
    corrections.write_aspect_weights(aspect_weights)
    estimates = Estimates(
        snapshot.revision,
        laid_on_sheet(snapshot.said.shape, rows, columns, values),
        category_chances,
        basis=_basis(items, auxiliary, tuned) + started_from(feature_set, earlier is not None),
        settled=True,
        warnings=(*auxiliary.warnings, *_lost_tuning(feature_set.plan), *unused_start(feature_set)),
        likeness=likeness,
        aspect_weights=aspect_weights,
        tuned_fields=np.array(list(tuned.shares), np.int64),
        inherited=inherited.keys if inherited else np.arange(0),
        unfamiliar=unfamiliar_among_items(feature_set, snapshot, items, earlier, memo),
    )
    estimates = with_field_verdicts(estimates, snapshot, items, feature_set.plan)
    refit = completion.refit_column
    trained = TrainedAttributes(
        model, refit, snapshot, items, choices, corrections, tuned, inherited
    )
    return trained, estimates


def roughly(feature_set: FeatureSet, snapshot: Snapshot, memo: Memo) -> Estimates:
    """Something to show until the first complete fit, which uses the `memo` too."""
    rows = snapshot.rows
    columns = snapshot.columns
    items, auxiliary = _inputs(feature_set, snapshot, memo)
    answers = training_answers(snapshot, rows, columns)
    values = rough_estimates(Problem(ItemInputs(items.features, auxiliary.z), answers))
    values = finished(snapshot, rows, columns, values)
    sheet = laid_on_sheet(snapshot.said.shape, rows, columns, values)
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
        lambda: auxiliary_labels(feature_set, snapshot, items.features, items.category_prior),
    )
    return items, auxiliary


def _kinds(
    items: ItemFeatures, categories: Ints, rows: Ints, memo: Memo
) -> tuple[KindFinder, Ints | None, Likeness]:
    """The finder, each row's kind if it can be relied on, and the likeness by row number."""
    given = categories if has_categories(categories) else None
    finder, likeness = fit_kinds(items.features, given, memo)
    # While the category is itself being asked, each answer would move an item out of its cluster,
    # and that cluster would for ever look unvisited.
    if given is not None and np.mean(given != NONE) < 0.5:
        likeness = memo.get(
            "looks", (items.features,), lambda: fit_kinds(items.features, None, memo)
        )[1]
        return finder, None, likeness.spread(rows)
    return finder, likeness.kinds, likeness.spread(rows)


def _hinted(
    snapshot: Snapshot, rows: Ints, columns: Ints, probabilities: Floats, hints: Floats | None
) -> Floats:
    """A model's probabilities, with what the names say."""
    if hints is None:
        return probabilities
    hints = padded(hints, (len(rows), snapshot.said.shape[1]), 0)[:, columns]
    weights = attribute_hint_weights(block(snapshot.answers, rows, columns))
    return hinted_attributes(probabilities, hints, weights)


def _basis(items: ItemFeatures, auxiliary: AuxiliaryLabels, tuned: PooledFields) -> str:
    if not items.known.any():
        return "category rates alone, until images are analysed"
    text = describe_basis(items.encoder, int(items.known.sum()), len(items.known), "items")
    if tuned.shares:
        text += f", tuned for {counted(len(tuned.shares), 'field')}"
    return f"{text}, helped by {auxiliary.source}" if auxiliary.source else text


def _lost_tuning(plan: AnalysisPlan) -> list[str]:
    if not plan.tuning_name or plan.tuning():
        return []
    return [
        "The tuned encoder is not used: it is no longer in the cache, or was made for another "
        "encoder or other splits. Tune again, or switch it off."
    ]
