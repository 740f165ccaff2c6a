"""What each batch still needs. Uses numpy alone."""

from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Ints, batches
from annotator.common.tasks import checkpoint
from annotator.common.wording import counted
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.labels.views.batches import batch_names, unfamiliar_items
from annotator.labels.views.field_cells import value_cells

BATCH_HEADINGS = ("Batch", "Items", "Answered", "Expected wrong", "Unfamiliar")


class BatchNeeds(NamedTuple):
    """Values are those of fields or, in a project that has none, of tags."""

    name: str
    items: int
    values: int
    answered: int
    expected_wrong: float
    """NaN while some value has no estimate."""
    unfamiliar: int

    @property
    def texts(self) -> list[str]:
        """A row under `BATCH_HEADINGS`."""
        answered, wrong = (
            "" if np.isnan(n) or not self.values else f"{n:,.0f} ({100 * n / self.values:.1f} %)"
            for n in (self.answered, self.expected_wrong)
        )
        return [self.name, f"{self.items:,}", answered, wrong, f"{self.unfamiliar:,}"]

    @property
    def sentence(self) -> str:
        text = f"The batch “{self.name}” has {counted(self.items, 'item')}"
        if self.values and not np.isnan(self.expected_wrong):
            share = 100 * self.expected_wrong / self.values
            text += f", with {self.expected_wrong:,.0f} values ({share:.1f} %) expected wrong"
        if not self.unfamiliar:
            return f"{text}."
        verb = "is" if self.unfamiliar == 1 else "are"
        return (
            f"{text}. {self.unfamiliar:,} {verb} unlike anything answered, and will be asked first."
        )


def batch_needs(labels: Labels, estimates: dict[SheetKind, Estimates]) -> list[BatchNeeds]:
    """For each batch, the oldest first."""
    included = labels.items.included()
    owners = labels.items.batch[included]
    return [
        _needs(labels, estimates, name, included[owners == name]) for name in batch_names(labels)
    ]


def _needs(
    labels: Labels, estimates: dict[SheetKind, Estimates], name: str, items: Ints
) -> BatchNeeds:
    what = ATTRIBUTES if len(labels.fields) else TAGS
    rows = items if what.has_items else np.setdiff1d(labels.items.image[items], NONE)
    keys = labels.value_keys(what)
    answered = 0
    wrong = 0.0
    for part in batches(len(rows), len(labels.terms(what)) + len(labels.categories)):
        checkpoint()
        cells = value_cells(labels, what, estimates[what], rows[part], keys)
        answered += int((cells.answers != OPEN).sum())
        wrong += float(cells.doubt.sum(dtype=float))
    unfamiliar = int(unfamiliar_items(labels, estimates, items).sum())
    return BatchNeeds(name, len(items), len(rows) * len(keys), answered, wrong, unfamiliar)
