"""Where answers say that a field does not apply."""

import numpy as np

from annotator.common.arrays import Bools, Ints, block
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN, YES


def ruled_out(labels: Labels, field: Field, rows: Ints) -> Bools:
    """For some items, whether an answer to another field fails one of this field's conditions."""
    found = np.zeros(len(rows), bool)
    for key, allowed in field.conditions:
        controller = labels.fields[key]
        found |= ruled_out(labels, controller, rows)
        if controller.is_category:
            values = controller.values_of(labels.items.category[rows])
            found |= (values != OPEN) & ~np.isin(values, allowed)
            continue
        said = block(labels.sheets[ATTRIBUTES].values, rows, controller.terms)
        if controller.is_choice:
            found |= (said == YES).any(axis=1) & ~(said[:, allowed] == YES).any(axis=1)
        else:
            found |= (said[:, 0] != OPEN) & ~np.isin(said[:, 0], allowed)
    return found


def barred_by_conditions(labels: Labels, rows: Ints, attributes: Ints) -> Bools:
    """Items × attributes: `ruled_out` for each attribute's field."""
    barred = np.zeros((len(rows), len(attributes)), bool, order="F")
    for field in labels.fields:
        if field.conditions and (places := np.isin(attributes, field.terms)).any():
            barred[:, places] = ruled_out(labels, field, rows)[:, None]
    return barred
