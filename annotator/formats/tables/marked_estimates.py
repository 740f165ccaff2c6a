"""Keeps the estimates in a wide table from being read as answers."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from annotator.common.wording import counted
from annotator.formats.files.spellings import number
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.named_values import (
    skipped_estimates,
)
from annotator.formats.tables.item_columns import (
    ESTIMATED_CELLS,
)
from annotator.labels.tables import folded
from annotator.labels.views.field_table import CONFIDENCE, UNFAMILIAR

# We write more, so a confidence of 1 among such short numbers may have been rounded up.
ROUNDED_DECIMALS = 4


@dataclass
class MarkedEstimates:
    table: TextTable
    """With its estimates made unknown."""
    marks: list[int] = field(default_factory=list)
    """The columns that marked them."""
    skipped: dict[int, list[str]] = field(default_factory=dict)
    """By column, the estimates."""
    has_confidences: bool = False
    lost_marks: bool = False
    """Whether a model was applied to make the table, and its confidences have been deleted."""

    @property
    def warnings(self) -> list[str]:
        count = sum(map(len, self.skipped.values()))
        if not (count and self.has_confidences):
            return skipped_estimates(count)
        return [
            f"{counted(count, 'value')} skipped as estimated. To import one that you have checked, "
            "clear its confidence."
        ]


def marked_estimates(table: TextTable) -> MarkedEstimates:
    listed = _listed_rows(table)
    confidences = _confidence_columns(table)
    remark = _remark_column(table)
    is_rounded = remark is not None and _is_rounded(
        [table.columns[c] for c in confidences.values()]
    )
    columns = list(table.columns)
    skipped = {}
    for place, name in enumerate(table.header):
        rows = listed[name]
        if place in confidences:
            texts = enumerate(columns[confidences[place]])
            rows |= {
                row for row, text in texts if text.strip() and (is_rounded or number(text) != 1)
            }
        if rows:
            skipped[place] = [columns[place][row] for row in sorted(rows)]
            # Not just empty, since an empty cell may be imported as a no.
            unknown = "" if place in (table.find("category"), table.find("tags")) else "?"
            columns[place] = [
                unknown if row in rows else text for row, text in enumerate(columns[place])
            ]
    marks = [table.find(ESTIMATED_CELLS), *confidences.values(), remark if confidences else None]
    return MarkedEstimates(
        replace(table, columns=columns),
        [mark for mark in marks if mark is not None],
        skipped,
        bool(confidences),
        lost_marks=remark == len(columns) - 1 and not confidences and _begins_as_ours(table),
    )


def _listed_rows(table: TextTable) -> dict[str, set[int]]:
    """By column name, the rows that list it as estimated."""
    listed = defaultdict(set)
    for row, text in enumerate(table.texts(ESTIMATED_CELLS)):
        for name in json.loads(text) if re.fullmatch(r'\[("([^"\\]|\\.)*",? ?)*\]', text) else ():
            listed[name].add(row)
    return listed


def _confidence_columns(table: TextTable) -> dict[int, int]:
    """By a column's place, that of its confidences."""
    found = {}
    for place, name in enumerate(table.header):
        mark = table.find(folded(name + CONFIDENCE), exact=True) if name else None
        texts = set(table.columns[place + 1]) if mark == place + 1 else None
        fitting = [0 <= number(text) <= 1 for text in texts or () if text.strip()]
        if texts is not None and 2 * sum(fitting) >= len(fitting):
            found[place] = place + 1
    return found


def _remark_column(table: TextTable) -> int | None:
    """An applied model's remark on each row, which is no field."""
    is_field = table.find(UNFAMILIAR + CONFIDENCE, exact=True) is not None
    return None if is_field else table.find(UNFAMILIAR, exact=True)


def _is_rounded(columns: list[Sequence[str]]) -> bool:
    chances = {chance for texts in columns for text in set(texts) if (chance := number(text)) < 1}
    return all(round(chance, ROUNDED_DECIMALS) == chance for chance in chances)


def _begins_as_ours(table: TextTable) -> bool:
    return table.header[:2] == ["id", "image"] and ESTIMATED_CELLS not in table.header
