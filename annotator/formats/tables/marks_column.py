"""The column that marks a wide table's estimates, and repeats them so that changes can be told.

A row's cell is a JSON object, such as `{"colour": "red", "striped": 0, "tags": ["sea", "sky"]}`.
"""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from annotator.common.arrays import Array, Bools, Texts
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.own_fields import ESTIMATED

ESTIMATED_CELLS = f"{ESTIMATED} cells"


def _spelt(value: str | float) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else f"{value:.6g}"


class MarksColumn:
    """Makes its cells only as they are written, since they take more room than the table."""

    dtype = np.dtype(object)

    def __init__(self, length: int) -> None:
        self._length = length
        self._parts: list[tuple[str, Array, Callable[[slice], Bools], Callable[[Any], str]]] = []

    def add(
        self,
        header: str,
        values: Array,
        guessed: Callable[[slice], Bools],
        spell: Callable[[Any], str] = _spelt,
    ) -> None:
        """Mark a column of texts or numbers. `guessed` says which of some rows are estimates."""
        self._parts.append((json.dumps(header, ensure_ascii=False), values, guessed, spell))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, rows: slice) -> Texts:
        count = len(range(self._length)[rows])
        pieces = np.full((count, len(self._parts)), "", object)
        for place, (name, values, guessed, spell) in enumerate(self._parts):
            chosen = guessed(rows)
            distinct, index = np.unique(values[rows][chosen], return_inverse=True)
            texts = [f"{name}: {spell(value)}, " for value in distinct.tolist()]
            pieces[chosen, place] = np.array(texts, object)[index]
        return np.array([f"{{{''.join(row)[:-2]}}}" for row in pieces.tolist()], object)


def mark_tags(marks: MarksColumn, header: str, export: ExportJob) -> None:
    """Mark the estimated ones among the tags that each item's cell lists."""
    tags = export.tags
    if tags.holds_estimates:
        names = map(export.estimated_tag_names, range(len(tags.rows)))
        texts = export.by_item([json.dumps(own, ensure_ascii=False) for own in names], "[]")
        marks.add(header, texts, (texts != "[]").__getitem__, str)
