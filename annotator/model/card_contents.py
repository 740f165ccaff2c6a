"""What a model's card says of each column, and of its quality."""

import numpy as np

from annotator.common.arrays import Ints, block
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import CATEGORY_FIELD, Field
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN, YES
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.summary import FIGURES, summarise
from annotator.learn.pooling import telling_answers
from annotator.store.models.card import ModelColumn, Quality
from annotator.training.choices import category_values, field_values
from annotator.training.pooling.inherited import InheritedFields
from annotator.training.pooling.pooled_fields import Term
from annotator.training.snapshot import Snapshot


def columns_of(
    labels: Labels,
    snapshot: Snapshot,
    terms: list[Term],
    inherited: InheritedFields | None,
    learnt: Ints,
) -> list[ModelColumn]:
    examples = _own_examples(labels, snapshot)
    earlier = inherited.earlier if inherited else None
    columns = []
    for vocabulary, row in terms:
        table = labels.terms(vocabulary)
        key = CATEGORY_FIELD if vocabulary == "categories" else row
        field = labels.fields.get(key) if snapshot.what.has_items else None
        count = examples[field.key if field else row]
        if earlier and (vocabulary, row) in earlier.places:
            count += earlier.columns[earlier.places[vocabulary, row]].examples
        name = field.name if field else table.name[row]
        is_option = field and field.is_choice
        option = field.options[field.values_of(np.array(row))] if field and is_option else None
        columns.append(ModelColumn(name, option, float(table.threshold[row]), count, key in learnt))
    return columns


def _own_examples(labels: Labels, snapshot: Snapshot) -> dict[int, int]:
    """`ModelColumn.examples` by the key of each field or tag, for this project's answers alone."""
    if snapshot.what.has_items:
        return {field.key: _field_examples(field, snapshot) for field in labels.fields}
    yeses = (block(snapshot.answers, snapshot.rows, snapshot.columns) == YES).sum(axis=0)
    return dict(zip(snapshot.columns.tolist(), yeses.tolist(), strict=True))


def _field_examples(field: Field, snapshot: Snapshot) -> int:
    if field.is_category:
        return telling_answers(category_values(snapshot, snapshot.rows))
    values = field_values(block(snapshot.answers, snapshot.rows, field.terms))
    # Yeses alone are learnt from too, by comparing them with all other items.
    only_yeses = not field.is_choice and np.isin(values, (YES, OPEN)).all()
    return int((values == YES).sum()) if only_yeses else telling_answers(values)


def held_out_quality(labels: Labels, what: SheetKind, estimates: Estimates) -> list[Quality]:
    found = []
    for key, row in SheetSlice.whole(labels, what, estimates).by_value("card", summarise).items():
        figures = dict(zip(FIGURES, row.tolist(), strict=True))
        scores = (figures[name] for name in ("accuracy", "commonest", "AP"))
        rounded = (None if np.isnan(score) else round(score, 1) for score in scores)
        found.append(Quality(labels.value_name(what, key), int(figures["answered"]), *rounded))
    return found
