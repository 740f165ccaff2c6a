"""Chooses the examples from which to show where a tag or a field's value is."""

import numpy as np

from annotator.common.arrays import Box, Ints
from annotator.features.messages import EvidenceWanted
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import YES
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import value_cells

MOST_OF_EACH = 300
# People who type tags give no noes, so open rows make up this many others.
FEWEST_OTHERS = 100


def evidence_wanted(
    labels: Labels,
    what: SheetKind,
    key: int,
    image: int,
    value: int = YES,
    within: Box | None = None,
) -> EvidenceWanted:
    """The request for one value of a field or a tag."""
    rows = labels.rows(what)
    known = value_cells(labels, what, Estimates(), rows, np.array([key])).known[:, 0]
    others = _some(rows[(known >= 0) & (known != value)], MOST_OF_EACH)
    others = np.append(others, _some(rows[known < 0], FEWEST_OTHERS - len(others)))
    name = labels.value_name(what, key)
    if what.has_items and labels.fields[key].is_choice:
        name = f"{name}: {labels.fields[key].options[value]}"

    def places(some: Ints) -> tuple[tuple[int, Box | None], ...]:
        found = (labels.place(what, row) for row in some.tolist())
        return tuple(place for place in found if place[0] != NONE)

    examples = _some(rows[known == value], MOST_OF_EACH)
    return EvidenceWanted(image, name, places(examples), places(others), within)


def _some(rows: Ints, most: int) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, np.clip(most, 0, len(rows)), dtype=int)]
