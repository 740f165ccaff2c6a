"""Batches: the items that each import added, and which of them are unlike anything answered."""

from itertools import count

import numpy as np

from annotator.common.arrays import Bools, Ints, among, block
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE


def batch_names(labels: Labels) -> list[str]:
    """The batches that still have items, the oldest first."""
    return list(filter(None, dict.fromkeys(labels.items.batch[labels.items.live()])))


def new_batch_name(labels: Labels, source: str) -> str:
    """The source's name or, if that is taken, the name with a number."""
    taken = set(batch_names(labels))
    names = (source if number == 1 else f"{source} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)


def batch_rows(labels: Labels, name: str) -> dict[SheetKind, Ints]:
    """The items of a batch, and their images. Refuses a name that is no batch."""
    if name not in (known := batch_names(labels)):
        listed = first_few(known, 12) or "none"
        raise AnnotatorError(f"There is no batch “{name}”. The batches are: {listed}.")
    items = np.flatnonzero((labels.items.batch == name) & ~labels.items.removed)
    return {
        SheetKind.ATTRIBUTES: items,
        SheetKind.TAGS: np.setdiff1d(labels.items.image[items], NONE),
    }


def unfamiliar_rows(labels: Labels, what: SheetKind, estimates: Estimates, rows: Ints) -> Bools:
    """Whether each row is unlike anything answered, and has had no answer since it was judged."""
    said = labels.sheets[what].values
    found = among(rows, estimates.unfamiliar, len(said))
    answers = block(said, rows[found], labels.terms(what).live())
    found[found] = (answers == OPEN).all(axis=1)
    return found


def unfamiliar_items(labels: Labels, estimates: dict[SheetKind, Estimates], items: Ints) -> Bools:
    """The same for items. In a project without fields, they go by their images' tags."""
    what = SheetKind.ATTRIBUTES if len(labels.fields) else SheetKind.TAGS
    rows = items if what.has_items else labels.items.image[items]
    return unfamiliar_rows(labels, what, estimates[what], rows)
