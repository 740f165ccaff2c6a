"""How people spell yes, no and numbers."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.tables import folded

ABSENT = -3
MINUS_ONE = -4
INVALID = -5
CANNOT_TELL_SPELLINGS = ("can't tell", "can’t tell", "cant tell", "cannot tell")
# As people write them, and as spreadsheets translate TRUE and FALSE.
FOREIGN_YES = (
    "ja oui sí sì si sim tak да 是 はい wahr vrai verdadero vero verdadeiro waar prawda истина"
)
FOREIGN_NO = "nein non nee nej não nie нет 否 いいえ falsch faux falso onwaar fałsz ложь"
_SPELLINGS = {
    **dict.fromkeys(("1", "yes", "y", "true", "x", "✓", "✔"), YES),
    **dict.fromkeys(("0", "no", "n", "false", "✗"), NO),
    **dict.fromkeys(FOREIGN_YES.split(), YES),
    **dict.fromkeys(FOREIGN_NO.split(), NO),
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


def same_value(first: str, second: str) -> bool:
    """Whether two cells say the same, though a spreadsheet may have respelt one."""
    if folded(first) == folded(second) or number(first) == number(second):
        return True
    meanings = spelt_values([first, second])
    return bool(meanings[0] == meanings[1] >= NO)


def respelt(text: str, options: Collection[str]) -> str:
    """The option that a spreadsheet has turned into this text, as `1` into `1.0`; else the text."""
    if folded(text) in map(folded, options):
        return text
    fitting = [option for option in options if same_value(option, text)]
    return fitting[0] if len(fitting) == 1 else text


def spelt_values(texts: Sequence[str]) -> Ints:
    """YES, NO, OPEN, CANNOT_TELL, ABSENT, MINUS_ONE or INVALID for each text."""
    numbers: dict[float, int] = {1: YES, 0: NO, -1: MINUS_ONE}
    meaning = {
        text: _SPELLINGS.get(text.strip().casefold(), numbers.get(number(text), INVALID))
        for text in set(texts)
    }
    return np.fromiter(map(meaning.__getitem__, texts), np.int8, len(texts))
