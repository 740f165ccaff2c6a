"""Where answers say that a field does not apply."""

import numpy as np

from annotator.common.arrays import Bools, Ints, block
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN, YES


class Applicability:
    """The conditions, for some items. Each is looked at once, however long their chains are."""

    def __init__(self, labels: Labels, rows: Ints) -> None:
        self._labels = labels
        self._rows = rows
        self._ruled_out: dict[int, Bools] = {}

    def ruled_out(self, field: Field) -> Bools:
        """By item, whether an answer to another field fails one of this field's conditions."""
        fields = self._labels.fields
        for own in fields.after_controllers(field, self._ruled_out):
            found = np.zeros(len(self._rows), bool)
            for key, allowed in own.conditions:
                found |= self._ruled_out[key] | self._fails(fields[key], allowed)
            self._ruled_out[own.key] = found
        return self._ruled_out[field.key]

    def barred(self, attributes: Ints) -> Bools:
        """Items × attributes: `ruled_out` for each attribute's field."""
        barred = np.zeros((len(self._rows), len(attributes)), bool, order="F")
        for place, field in enumerate(map(self._labels.fields.get, attributes.tolist())):
            if field and field.conditions:
                barred[:, place] = self.ruled_out(field)
        return barred

    def _fails(self, controller: Field, allowed: Ints) -> Bools:
        if controller.is_category:
            values = controller.values_of(self._labels.items.category[self._rows])
            return (values != OPEN) & ~np.isin(values, allowed)
        said = block(self._labels.sheets[ATTRIBUTES].values, self._rows, controller.terms)
        if controller.is_choice:
            return (said == YES).any(axis=1) & ~(said[:, allowed] == YES).any(axis=1)
        return (said[:, 0] != OPEN) & ~np.isin(said[:, 0], allowed)
