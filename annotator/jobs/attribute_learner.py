"""Runs the attribute models on a project's arrays."""

from dataclasses import dataclass

import numpy as np

from annotator.jobs.auxiliary_labels import AuxiliaryLabels, auxiliary_labels
from annotator.jobs.catalogue import Catalogue, has_categories
from annotator.jobs.gathering import Gatherer, similarity
from annotator.jobs.placing import basis, checked, placed
from annotator.jobs.preparing import item_features
from annotator.jobs.ruling import obey_rules, taught, with_tied
from annotator.jobs.snapshot import Snapshot
from annotator.labels.arrays import Bools, Floats, Ints, block, padded
from annotator.labels.edit import Vocabulary
from annotator.labels.estimates import Estimates, Likeness, Refit
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.attributes.completer import Completer
from annotator.learn.attributes.problem import Problem
from annotator.learn.likeness import likeness_of
from annotator.learn.memo import Memo
from annotator.learn.names import category_prior, hinted_attributes, standardised
from annotator.learn.pause import Pause


@dataclass(frozen=True, eq=False)
class ItemFeatures:
    """What the pictures, and a text encoder's reading of names, say of a snapshot's rows."""

    encoder: str
    known: Bools
    features: Floats
    boxes: Floats
    hints: Floats | None
    """By attribute row."""
    categories: Floats | None
    """A prior over the snapshot's categories."""

    @classmethod
    def of(
        cls, gatherer: Gatherer, catalogue: Catalogue, snapshot: Snapshot, pause: Pause
    ) -> "ItemFeatures":
        rows = snapshot.rows
        described = gatherer.best_items(catalogue, pause)
        known = described.known[rows]

        def cosines(vocabulary: Vocabulary, terms: Ints) -> Floats | None:
            texts = gatherer.phrases(catalogue, vocabulary, terms)
            if texts is None or not known.any() or described.encoder != catalogue.encoder:
                return None
            return similarity(described.vectors[rows], texts)

        hints = cosines("attributes", np.arange(snapshot.said.shape[1]))
        prior = cosines("categories", np.array(list(snapshot.senses)))
        return cls(
            described.encoder,
            known,
            item_features(described, rows, pause),
            catalogue.item_boxes[rows],
            None if hints is None else standardised(hints, known),
            None if prior is None else category_prior(prior, known),
        )


class FittedAttributes:
    def __init__(self, completer: Completer, snapshot: Snapshot, hints: Floats | None) -> None:
        self._completer = completer
        self._hints = hints
        self._rows = snapshot.rows
        self._places = {column: place for place, column in enumerate(snapshot.columns.tolist())}
        self._seen = snapshot.said.copy(order="F")

    def catch_up(self, snapshot: Snapshot) -> Refit:
        """Only the attributes whose answers have changed, and new ones."""
        said = snapshot.said
        rows = self._rows
        seen = self._seen = padded(self._seen, said.shape, OPEN)
        changed = [
            column
            for column in snapshot.columns.tolist()
            if column not in self._places or not np.array_equal(seen[:, column], said[:, column])
        ]
        columns = with_tied(snapshot, np.array(changed, np.int64))
        seen[:, columns] = said[:, columns]
        answers = taught(snapshot, rows, columns)
        probabilities = np.empty(answers.shape, np.float32, order="F")
        for index, column in enumerate(columns.tolist()):
            place = self._places.setdefault(column, len(self._places))
            probabilities[:, index] = self._completer.column(place, answers[:, index])
        values = np.full((len(said), len(columns)), np.nan, np.float32, order="F")
        values[rows] = self.finished(snapshot, columns, probabilities)
        return Refit(snapshot.revision, columns, values)

    def finished(self, snapshot: Snapshot, columns: Ints, probabilities: Floats) -> Floats:
        """With what the names say, and obeying the rules."""
        answers = block(snapshot.answers, self._rows, columns)
        if self._hints is not None:
            hints = padded(self._hints, (len(answers), snapshot.said.shape[1]), 0)[:, columns]
            probabilities = hinted_attributes(probabilities, hints, answers)
        obey_rules(snapshot, self._rows, columns, checked(probabilities, answers))
        return probabilities


def fit_attributes(
    gatherer: Gatherer,
    catalogue: Catalogue,
    snapshot: Snapshot,
    items: ItemFeatures,
    pause: Pause,
    memo: Memo,
) -> tuple[FittedAttributes, Estimates]:
    rows = snapshot.rows
    columns = snapshot.columns
    categories = snapshot.categories[snapshot.rows]
    auxiliary = memo.get(
        "auxiliary",
        (items, categories, snapshot.senses, snapshot.settings.auxiliary),
        lambda: auxiliary_labels(
            gatherer, catalogue, snapshot, items.features, items.categories, pause
        ),
    )

    def likeness() -> tuple[Ints, Likeness]:
        found = likeness_of(items.features, categories if has_categories(categories) else None)
        return found.kinds, found.spread(rows)

    pause()
    kinds, alike = memo.get("likeness", (items.features, categories, rows), likeness)
    pause()
    ties = snapshot.logic.ties(snapshot.said.shape[1])[columns]
    answers = taught(snapshot, rows, columns)
    problem = Problem(items.features, answers, auxiliary.z, items.boxes, kinds, ties)
    completer = Completer(
        problem, snapshot.settings.method, pause, memo.within("model", snapshot.settings.method)
    )
    fitted = FittedAttributes(completer, snapshot, items.hints)
    values = fitted.finished(snapshot, columns, completer.probabilities(pause))
    pause()
    suggested, sureness = memo.get(
        "suggestions",
        (
            items,
            auxiliary.categories.z,
            auxiliary.categories.names,
            snapshot.rejections,
            len(snapshot.categories),
        ),
        lambda: _suggestions(snapshot, auxiliary, items.known),
    )
    return fitted, Estimates(
        snapshot.revision,
        placed(snapshot.said.shape, rows, columns, values),
        suggested,
        basis=_basis(items, auxiliary),
        settled=True,
        warnings=auxiliary.warnings,
        likeness=alike,
        sureness=sureness,
    )


def _basis(items: ItemFeatures, auxiliary: AuxiliaryLabels) -> str:
    if not items.known.any():
        return "category rates alone, until images are analysed"
    text = basis(items.encoder, int(items.known.sum()), len(items.known), "items")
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
