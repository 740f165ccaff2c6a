"""What wide and long tables share: the columns that describe an item, and how values are spelt."""

import math
from collections.abc import Sequence

import numpy as np

from annotator.formats.delimited import TextTable, guarded
from annotator.labels.answers import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.arrays import Box, Floats, Ints
from annotator.labels.labels import Labels
from annotator.labels.source import Entry
from annotator.labels.tables import BOX_FIELDS

ITEM_FIELDS = ("id", "image", *BOX_FIELDS, "category", "split")
ABSENT, INVALID = -3, -4

_SPELLINGS = {
    **dict.fromkeys(("1", "yes", "y", "true", "x", "✓", "✔"), YES),
    **dict.fromkeys(("0", "no", "n", "false", "✗"), NO),
    **dict.fromkeys(("?", "na", "n/a", "#n/a", "nan", "null", "none"), OPEN),
    **dict.fromkeys(("can't tell", "can’t tell", "cant tell", "cannot tell"), CANNOT_TELL),
    "": ABSENT,
}


def number(text: str) -> float:
    """NaN if it is not one. A comma is a decimal comma."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def spelt_values(texts: Sequence[str]) -> Ints:
    """YES, NO, OPEN, CANNOT_TELL, ABSENT or INVALID for each text."""
    numbers: dict[float, int] = {1: YES, 0: NO}
    meaning = {
        text: _SPELLINGS.get(text.strip().casefold(), numbers.get(number(text), INVALID))
        for text in set(texts)
    }
    return np.fromiter(map(meaning.__getitem__, texts), np.int8, len(texts))


def refuse_invalid(table: TextTable, column: int, values: Ints) -> None:
    for row in np.flatnonzero(values == INVALID)[:1]:
        text = table.columns[column][row].strip()
        hint = ". Probabilities are estimates, not answers" if 0 < number(text) < 1 else ""
        raise table.error(row, column, f"“{text[:40]}” is not 1, 0, yes, no or empty{hint}")


def box_columns(table: TextTable) -> list[int]:
    """All four or none: `width` and `height` alone are usually the image's size."""
    columns = [column for name in BOX_FIELDS if (column := table.find(name)) is not None]
    return columns if len(columns) == len(BOX_FIELDS) else []


def read_entries(table: TextTable) -> list[Entry]:
    """One for each row."""
    columns = box_columns(table)
    texts = [table.texts(name) for name in ("id", "image", "category", "split", "note")]
    entries = []
    for row, (name, image, category, split, note) in enumerate(zip(*texts, strict=True)):
        if not name and not image:
            column = table.find("id") if table.find("id") is not None else table.find("image")
            raise table.error(row, column, "the row has neither an id nor an image")
        entries.append(Entry(name, image, _read_box(table, row, columns), category, split, note))
    return entries


def _read_box(table: TextTable, row: int, columns: list[int]) -> Box | None:
    texts = [table.columns[column][row].strip() for column in columns]
    if not any(texts):
        return None
    x, y, width, height = values = [number(text) for text in texts]
    for index, (value, text) in enumerate(zip(values, texts, strict=True)):
        if math.isnan(value):
            problem = f"“{text[:40]}” is not a number" if text else "the box lacks this number"
            raise table.error(row, columns[index], problem)
        if index >= 2 and value < 0:
            raise table.error(row, columns[index], f"a size cannot be negative ({text})")
    return x, y, width, height


def item_columns(labels: Labels, items: Ints) -> list[list[str]]:
    """The texts under `ITEM_FIELDS`."""
    names = labels.items.id[items], labels.image_names(items)
    kinds = labels.category_names(items), labels.items.split[items]
    boxes = [number_texts(side, 12) for side in labels.items.boxes()[items].T]
    return [
        *(list(map(guarded, c)) for c in names),
        *boxes,
        *(list(map(guarded, c)) for c in kinds),
    ]


def number_texts(values: Floats, digits: int = 6) -> list[str]:
    """Empty for NaN."""
    distinct, index = np.unique(values, return_inverse=True)
    texts = ["" if math.isnan(value) else f"{value:.{digits}g}" for value in distinct.tolist()]
    return list(np.array(texts, object)[index])
