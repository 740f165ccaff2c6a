"""Trains the attribute models on a project: snapshot and features → problem → estimates."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, block, padded
from annotator.common.tasks import checkpoint
from annotator.features.feature_set import FeatureSet
from annotator.features.plan import has_categories
from annotator.labels.estimates import Estimates, Likeness, Refit
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.attributes.item_model import ItemModel
from annotator.learn.attributes.methods import complete
from annotator.learn.attributes.problem import ItemInputs, Problem
from annotator.learn.kinds import KindFinder, fit_kinds
from annotator.learn.memo import Memo
from annotator.learn.name_priors import (
    NameHints,
    attribute_hint_weights,
    category_prior,
    hinted_attributes,
)
from annotator.learn.projections import Reducer
from annotator.training.auxiliary_labels import AuxiliaryLabels, auxiliary_labels
from annotator.training.model_inputs import item_features
from annotator.training.rules import obey_rules, training_answers, with_tied
from annotator.training.sheet_layout import checked_estimates, describe_basis, laid_on_sheet
from annotator.training.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class ItemFeatures:
    """What the pictures, and a text encoder's reading of names, say of a snapshot's rows."""

    encoder: str
    known: Bools
    reducer: Reducer
    features: Floats
    boxes: Floats
    name_hints: NameHints | None = None
    hints: Floats | None = None
    """rows × attribute rows."""
    category_texts: Floats | None = None
    category_prior: Floats | None = None
    """rows × the snapshot's categories."""

    @classmethod
    def of(cls, feature_set: FeatureSet, snapshot: Snapshot) -> "ItemFeatures":
        rows = snapshot.rows
        described = feature_set.items()
        known = described.known[rows]
        reducer, features = item_features(described, rows)
        items = cls(described.encoder, known, reducer, features, feature_set.plan.item_boxes[rows])
        if not known.any() or described.encoder != feature_set.plan.encoder:
            return items
        texts = feature_set.phrases(ATTRIBUTES, np.arange(snapshot.said.shape[1]))
        if texts is not None:
            hints = NameHints.fit(texts, described.vectors[rows[known]])
            items = replace(items, name_hints=hints, hints=hints.of(described.vectors[rows]))
        texts = feature_set.phrases("categories", np.array(list(snapshot.senses)))
        if texts is not None:
            prior = category_prior(described.vectors[rows], texts)
            items = replace(items, category_texts=texts, category_prior=prior)
        return items


class TrainedAttributes:
    """A complete fit's model, and quick refits of single attributes until the next one."""

    def __init__(
        self,
        model: ItemModel,
        refit_column: Callable[[int, Ints], Floats],
        snapshot: Snapshot,
        items: ItemFeatures,
    ) -> None:
        self.model = model
        """The fitted model, whose columns are the snapshot's."""
        self._refit_column = refit_column
        self._hints = items.hints
        self._rows = snapshot.rows
        self._places = {column: place for place, column in enumerate(snapshot.columns.tolist())}
        self._seen = snapshot.said.copy(order="F")

    def catch_up(self, snapshot: Snapshot) -> Refit:
        """Quickly refit only the attributes whose answers have changed, and new ones."""
        said = snapshot.said
        seen = self._seen = padded(self._seen, said.shape, OPEN)
        changed = [
            column
            for column in snapshot.columns.tolist()
            if column not in self._places or not np.array_equal(seen[:, column], said[:, column])
        ]
        columns = with_tied(snapshot, np.array(changed, np.int64))
        seen[:, columns] = said[:, columns]
        answers = training_answers(snapshot, self._rows, columns)
        probabilities = np.empty(answers.shape, np.float32, order="F")
        for index, column in enumerate(columns.tolist()):
            place = self._places.setdefault(column, len(self._places))
            probabilities[:, index] = self._refit_column(place, answers[:, index])
        values = np.full((len(said), len(columns)), np.nan, np.float32, order="F")
        values[self._rows] = _finished(snapshot, self._rows, columns, probabilities, self._hints)
        return Refit(snapshot.revision, columns, values)


def train_attributes(
    feature_set: FeatureSet, snapshot: Snapshot, memo: Memo
) -> tuple[TrainedAttributes, Estimates]:
    """Make a complete fit of the attributes, and return it with its estimates."""
    rows = snapshot.rows
    columns = snapshot.columns
    categories = snapshot.categories[rows]
    items = memo.get("items", (feature_set, rows), lambda: ItemFeatures.of(feature_set, snapshot))
    auxiliary = memo.get(
        "auxiliary",
        (items, categories, snapshot.senses, snapshot.settings.auxiliary),
        lambda: auxiliary_labels(feature_set, snapshot, items.features, items.category_prior),
    )
    checkpoint()
    finder, kinds, likeness = memo.get(
        "kinds", (items.features, categories, rows), lambda: _kinds(items, categories, rows)
    )
    checkpoint()

    problem = Problem(
        ItemInputs(items.features, auxiliary.z, items.boxes, kinds),
        training_answers(snapshot, rows, columns),
        snapshot.rule_set.ties(snapshot.said.shape[1])[columns],
    )
    method = snapshot.settings.method
    completion = complete(problem, method, memo.within("model", method))
    values = _finished(snapshot, rows, columns, completion.probabilities, items.hints)
    checkpoint()

    guessed = auxiliary.categories
    suggested, sureness = memo.get(
        "suggestions",
        (items, guessed.z, guessed.names, snapshot.rejections, len(snapshot.categories)),
        lambda: _suggestions(snapshot, auxiliary, items.known),
    )
    model = ItemModel(
        items.reducer,
        auxiliary.regression,
        finder,
        completion.model,
        auxiliary.semantic,
        items.category_texts,
    )
    if items.name_hints:
        weights = attribute_hint_weights(block(snapshot.answers, rows, columns))
        model = replace(model, hints=items.name_hints.only(columns), hint_weights=weights)
    estimates = Estimates(
        snapshot.revision,
        laid_on_sheet(snapshot.said.shape, rows, columns, values),
        suggested,
        basis=_basis(items, auxiliary),
        settled=True,
        warnings=auxiliary.warnings,
        likeness=likeness,
        sureness=sureness,
    )
    return TrainedAttributes(model, completion.refit_column, snapshot, items), estimates


def _kinds(items: ItemFeatures, categories: Ints, rows: Ints) -> tuple[KindFinder, Ints, Likeness]:
    """The finder, each row's kind, and the likeness by the project's row numbers."""
    finder, likeness = fit_kinds(items.features, categories if has_categories(categories) else None)
    return finder, likeness.kinds, likeness.spread(rows)


def _finished(
    snapshot: Snapshot, rows: Ints, columns: Ints, probabilities: Floats, hints: Floats | None
) -> Floats:
    """A model's probabilities, with what the names say, and obeying the rules."""
    answers = block(snapshot.answers, rows, columns)
    if hints is not None:
        hints = padded(hints, (len(answers), snapshot.said.shape[1]), 0)[:, columns]
        probabilities = hinted_attributes(probabilities, hints, attribute_hint_weights(answers))
    obey_rules(snapshot, rows, columns, checked_estimates(probabilities, answers))
    return probabilities


def _basis(items: ItemFeatures, auxiliary: AuxiliaryLabels) -> str:
    if not items.known.any():
        return "category rates alone, until images are analysed"
    text = describe_basis(items.encoder, int(items.known.sum()), len(items.known), "items")
    return f"{text}, with {auxiliary.source}" if auxiliary.source else text


def _suggestions(
    snapshot: Snapshot, auxiliary: AuxiliaryLabels, informed: Bools
) -> tuple[Ints, Floats]:
    """By item row, the likeliest category and its probability."""
    count = len(snapshot.categories)
    rows = snapshot.rows
    suggested = np.full(count, NONE)
    sureness = np.zeros(count, np.float32)
    rejected = snapshot.rejections[np.isin(snapshot.rejections[:, 0], rows)]
    rejected[:, 0] = np.searchsorted(rows, rejected[:, 0])
    suggested[rows], sureness[rows] = auxiliary.categories.likeliest(rejected)
    suggested[rows[~informed]] = NONE
    return suggested, sureness
