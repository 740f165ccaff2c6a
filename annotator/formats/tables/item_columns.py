"""What wide and long tables share: the columns that describe an item, and its answers."""

import math
import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from annotator.common.arrays import Box, Ints, Texts
from annotator.common.wording import first_few
from annotator.formats.files.context import AmbiguousMinusOne, MinusOne
from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.spellings import INVALID, MINUS_ONE, number, spelt_values
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.source import Entry
from annotator.labels.fields.details import details_in
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.labels.records import NO, OPEN
from annotator.labels.tables import BOX_FIELDS, folded

ITEM_HEADERS = ("id", "image", "category", "split", "note")
LAYOUT = "columns"
"""The key under which a table's headers are kept, each with its role if it describes items."""
CORNERS = ("x", "y", "xmax", "ymax")


def checked_answers(
    table: TextTable, column: int, values: Ints, minus_one: MinusOne | None
) -> Ints:
    """A column's answers, with -1 resolved to no or open. Refuses what is not an answer."""
    if invalid := np.flatnonzero(values == INVALID).tolist():
        text, *others = dict.fromkeys(table.columns[column][row].strip()[:40] for row in invalid)
        problem = f"“{text}” is not 1, 0, yes, no, can't tell or empty"
        if 0 < number(text) < 1:
            problem += ". Probabilities are estimates, not answers. "
            problem += "Import the file as hints, or this column as a detail"
        else:
            problem += f", nor is {first_few([f'“{own}”' for own in others], 50)}" * bool(others)
            problem += ". Correct it or, if the column has options, import a schema with them first"
        raise table.error(invalid[0], column, problem)
    minus = values == MINUS_ONE
    if minus_one == "open":
        return np.where(minus, np.int8(OPEN), values)
    zeros = np.flatnonzero(values == NO).tolist() if minus.any() or minus_one else []
    zeros = [row for row in zeros if number(table.columns[column][row]) == 0]
    if zeros and not minus_one:
        problem = "the column has both 0 and -1. Either may mean no, and the other unknown"
        raise AmbiguousMinusOne(str(table.error(int(minus.argmax()), column, problem)))
    values = np.where(minus, np.int8(NO), values)
    values[zeros] = OPEN
    return values


def refuse_both_zero_and_minus_one(table: TextTable, answers: dict[int, Ints]) -> None:
    """`answers` are the spelt values of the yes/no columns, by place."""
    minus = [column for column, values in answers.items() if MINUS_ONE in values]
    if minus and any(number(text) == 0 for c in answers for text in set(table.columns[c])):
        problem = "the table has both 0 and -1. Either may mean no, and the other unknown"
        row = int((answers[minus[0]] == MINUS_ONE).argmax())
        raise AmbiguousMinusOne(str(table.error(row, minus[0], problem)))


def box_columns(table: TextTable) -> tuple[list[int], bool]:
    """The places of a table's box columns, and whether they hold corners.

    There are four or none, since sizes alone are the image's.
    """
    exact = [table.find(name, exact=True) for name in BOX_FIELDS]
    corners, sizes = ([table.find(n) for n in names] for names in (CORNERS, BOX_FIELDS))
    for places in (exact, corners, sizes):
        found = [place for place in places if place is not None]
        # "top", "left" and the like may be attributes.
        if len(found) == 4 and (
            places is exact or any(INVALID in spelt_values(table.columns[p]) for p in found)
        ):
            return found, places is corners
    return [], False


def read_entries(table: TextTable) -> list[Entry]:
    """Read an entry from each row of a table."""
    columns, corners = box_columns(table)
    table = _without_thousands(table, columns)
    splits = _split_names(table)
    entries = []
    rows = zip(*map(table.texts, ITEM_HEADERS), strict=True)
    for row, (name, image, category, split, note) in enumerate(rows):
        if not name and not image:
            column = table.find("id") if table.find("id") is not None else table.find("image")
            raise table.error(row, column, "the row has neither an id nor an image")
        box = _read_box(table, row, columns, corners)
        entries.append(Entry(name, image, box, category, splits.get(split, split), note))
    return entries


def _split_names(table: TextTable) -> dict[str, str]:
    """CelebA numbers its partitions."""
    place = table.find("split")
    is_numbered = place is not None and folded(table.header[place]) == "partition"
    names = {"0": "train", "1": "val", "2": "test"}
    return names if is_numbered and set(table.texts("split")) <= {"", *names} else {}


def _without_thousands(table: TextTable, columns: list[int]) -> TextTable:
    """The table without the commas in these columns, if they are no decimal commas."""
    texts = {text.strip() for column in columns for text in set(table.columns[column])}
    grouped = {text for text in texts if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)}
    if not grouped or any("," in text for text in texts - grouped):
        return table
    if not any("." in text for text in texts):
        text = min(grouped)
        column = next(c for c in columns if text in map(str.strip, table.columns[c]))
        row = [cell.strip() for cell in table.columns[column]].index(text)
        raise table.error(row, column, f"the comma in “{text}” may mark decimals or thousands")
    cells = enumerate(table.columns)
    plain = [[t.replace(",", "") for t in own] if place in columns else own for place, own in cells]
    return replace(table, columns=plain)


def _read_box(table: TextTable, row: int, columns: list[int], corners: bool) -> Box | None:
    texts = [table.columns[column][row].strip() for column in columns]
    if not any(texts):
        return None
    values = [number(text) for text in texts]
    for index, text in enumerate(texts):
        if math.isnan(values[index]):
            problem = f"“{text[:40]}” is not a number" if text else "the box lacks this number"
            raise table.error(row, columns[index], problem)
        if corners and index >= 2:
            values[index] = round(values[index] - values[index - 2], 9)
        if index >= 2 and values[index] < 0:
            raise table.error(row, columns[index], f"a size cannot be negative ({values[index]:g})")
    return values[0], values[1], values[2], values[3]


def item_columns(labels: Labels, items: Ints) -> TableColumns:
    """The columns that describe items in an export: id, image, box and category."""
    return [
        ("id", labels.items.id[items]),
        ("image", labels.image_names(items)),
        *zip(BOX_FIELDS, labels.items.boxes()[items].T, strict=True),
        ("category", labels.category_names(items)),
    ]


def kept_texts(labels: Labels, items: Ints, despite: Collection[str] = ()) -> dict[str, Texts]:
    """By header, the columns of imported tables that were kept as text.

    An attribute of the same name hides one, unless its folded name is in `despite`.
    """
    taken = labels.attributes.by_name().keys() - set(despite)
    kept = details_in(labels.items.extra[items])
    return {name: texts for name, texts in kept.items() if folded(name) not in taken}


def imported_headers(labels: Labels) -> list[set[str]]:
    """The folded headers of each wide table that was imported."""
    layouts = (native(extra, "table").get(LAYOUT) for extra in labels.sources.extra)
    return [{folded(header) for header, _ in layout} for layout in layouts if layout]
