"""How people spell yes, no and numbers."""

import math
from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES

ABSENT = -3
MINUS_ONE = -4
INVALID = -5
CANNOT_TELL_SPELLINGS = ("can't tell", "can’t tell", "cant tell", "cannot tell")
_SPELLINGS = {
    **dict.fromkeys(("1", "yes", "y", "true", "x", "✓", "✔"), YES),
    **dict.fromkeys(("0", "no", "n", "false", "✗"), NO),
    **dict.fromkeys(("?", "na", "n/a", "#n/a", "nan", "null", "none"), OPEN),
    **dict.fromkeys(CANNOT_TELL_SPELLINGS, CANNOT_TELL),
    "": ABSENT,
}


def number(text: str) -> float:
    """The number that a text spells, or NaN if it is not one. A comma is a decimal comma."""
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def spelt_values(texts: Sequence[str]) -> Ints:
    """YES, NO, OPEN, CANNOT_TELL, ABSENT, MINUS_ONE or INVALID for each text."""
    numbers: dict[float, int] = {1: YES, 0: NO, -1: MINUS_ONE}
    meaning = {
        text: _SPELLINGS.get(text.strip().casefold(), numbers.get(number(text), INVALID))
        for text in set(texts)
    }
    return np.fromiter(map(meaning.__getitem__, texts), np.int8, len(texts))
