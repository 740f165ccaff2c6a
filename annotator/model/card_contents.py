"""What a model's card says of each column, and of its quality."""

import numpy as np

from annotator.labels.estimates import EVEN, Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.summary import FIGURES, summarise
from annotator.store.models.card import CardQuality, ModelColumn
from annotator.training.targets import keys_of
from annotator.training.trained_sheet import TrainedSheet


def columns_of(labels: Labels, trained: TrainedSheet, estimates: Estimates) -> list[ModelColumn]:
    earlier = trained.earlier
    # A model file has no hints to go by.
    needing_hints = trained.needing(lambda clue: not clue.is_detail)
    needing_clues = trained.needing(lambda clue: True)
    columns = []
    for target in trained.problem.targets:
        key = keys_of(target)[0]
        field = labels.fields.get(key) if target.silent_noes is None else None
        own = target.examples_among(target.values)
        for vocabulary, row in target.terms:
            table = labels.terms(vocabulary)
            count = own
            if earlier and (vocabulary, row) in earlier.places:
                count += earlier.columns[earlier.places[vocabulary, row]].examples
            name = field.name if field else table.name[row]
            is_option = field and field.is_choice
            option = field.options[field.values_of(np.array(row))] if field and is_option else None
            threshold = float(table.threshold[row])
            is_learnt = key in estimates.learnt and target.terms not in needing_hints
            needs_details = is_learnt and target.terms in needing_clues
            cut = EVEN if is_option else float(estimates.thresholds(table, np.array([row]))[0])
            columns.append(
                ModelColumn(name, option, threshold, count, is_learnt, needs_details, cut)
            )
    return columns


def held_out_quality(labels: Labels, what: SheetKind, estimates: Estimates) -> list[CardQuality]:
    found = []
    for key, row in SheetSlice.whole(labels, what, estimates).by_value("card", summarise).items():
        figures = dict(zip(FIGURES, row.tolist(), strict=True))
        scores = (figures[name] for name in ("accuracy", "commonest", "AP"))
        rounded = (None if np.isnan(score) else round(score, 1) for score in scores)
        found.append(CardQuality(labels.value_name(what, key), int(figures["answered"]), *rounded))
    return found
