"""A job of tuning: the answers to tune on, copied out of a project's labels, and its progress."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.common.errors import AnnotatorError
from annotator.features.plan import encoder_of
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN
from annotator.labels.settings import CLASSIC, OWN_VECTORS, Settings
from annotator.labels.splits import learnt_splits
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import FieldCells
from annotator.store.cache.tunings import TunedField

FEWEST_ANSWERS = 100
# Their crops are held in memory, and the steps would not reach more of them.
MOST_ITEMS = 3000
HELD_OUT = 0.15


@dataclass(frozen=True, eq=False)
class TuningJob:
    """Some items and their answers. Held-out items are not among them."""

    items: Ints
    """The best-answered first."""
    values: Ints
    """Items × fields: a place among the options, or OPEN."""
    fields: list[TunedField]

    @classmethod
    def of(cls, labels: Labels, settings: Settings) -> "TuningJob":
        """Raises an error that says why, if the project cannot be tuned."""
        _refuse_settings(labels, settings)
        rows = labels.rows(ATTRIBUTES)
        rows = rows[labels.items.image[rows] != NONE]
        if splits := learnt_splits(labels, settings.learn_from):
            rows = rows[labels.in_splits(ATTRIBUTES, splits)[rows]]
        cells = FieldCells(labels, Estimates(), rows, labels.fields.keys)
        places = [place for place, answers in enumerate(cells.answers.T) if _can_teach(answers)]
        if not places:
            most = (cells.answers != OPEN).sum(axis=0).max(initial=0)
            raise AnnotatorError(
                f"Tuning needs a field with at least {FEWEST_ANSWERS} answers, not all the same, "
                f"on items that have pictures. The best-answered one has {most:,}."
            )
        values = cells.answers[:, places]
        taught = _taught(values != OPEN)
        items = rows[taught]
        fields = [
            _tuned_field(cells.fields[place], items[answers != OPEN])
            for place, answers in zip(places, values[taught].T, strict=True)
        ]
        return cls(items, values[taught], fields)


def _refuse_settings(labels: Labels, settings: Settings) -> None:
    if (encoder := encoder_of(labels, settings)) in (CLASSIC, OWN_VECTORS):
        used = "the classic features" if encoder == CLASSIC else "your own vectors"
        raise AnnotatorError(f"Only a pretrained encoder can be tuned. This project uses {used}.")
    if settings.method != "auto":
        raise AnnotatorError(
            f"Only the automatic method uses a tuned encoder. This project has “{settings.method}”."
        )


def _can_teach(answers: Ints) -> bool:
    given = answers[answers != OPEN]
    return len(given) >= FEWEST_ANSWERS and bool(np.ptp(given))


def _taught(answered: Bools) -> Ints:
    """The rows to tune on, the best-answered first. The rest will show whether it has helped."""
    counts = answered.sum(axis=1)
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(counts))
    kept = shuffled[round(HELD_OUT * len(shuffled)) :]
    return kept[np.argsort(-counts[kept], kind="stable")][:MOST_ITEMS]


def _tuned_field(field: Field, seen: Ints) -> TunedField:
    terms = field.terms.tolist()
    return TunedField(field.vocabulary, terms if field.is_choice else [NONE, *terms], seen.tolist())


class TuningProgress(NamedTuple):
    """How far tuning has come."""

    stage: str
    done: int = 0
    total: int = 0
