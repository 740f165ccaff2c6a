"""The fields and tags that were learnt when a person corrected their estimates in a file.

Corrections are just the cells that the model gets wrong, so they make it look worse than it is.
"""

from collections.abc import Mapping

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.natives import native

CORRECTED = "corrected"
"""The key under which a source keeps their names, by sheet."""


def learnt_names(labels: Labels, estimates: Mapping[SheetKind, Estimates]) -> list[str]:
    return [
        labels.value_name(what, key)
        for what, own in estimates.items()
        for key in np.intersect1d(labels.value_keys(what), own.learnt).tolist()
    ]


def corrected_keys(labels: Labels, what: SheetKind) -> Ints:
    extras = labels.sources.extra[labels.sources.live()]
    records = (native(extra, CORRECTED) for extra in extras if f'"{CORRECTED}":' in extra)
    names = {name for record in records for name in record.get(what, ())}
    keys = labels.value_keys(what).tolist() if names else []
    return np.array([key for key in keys if labels.value_name(what, key) in names], np.int64)
