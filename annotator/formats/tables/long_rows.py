"""What long tables share, whether a row names an attribute, a tag or a field."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.wording import counted, first_few
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.source import Source
from annotator.formats.tables.item_columns import ITEM_HEADERS, box_columns, read_entries
from annotator.labels.kinds import SheetKind
from annotator.labels.records import NO, How
from annotator.labels.tables import folded

ANSWER_SOURCES = {"", "answer", *(how.name.lower() for how in How)}


ESTIMATE_SOURCES = {"estimate", "rule"}


class LongRows:
    """A long table's entries, and which of its rows speaks for each cell."""

    def __init__(
        self, table: TextTable, name_column: int, own_headers: Sequence[str], accept: bool
    ) -> None:
        """`own_headers` are further columns that need no warning. `accept` takes estimates too."""
        self._table = table
        self._name_column = name_column
        self.source = Source(table.path.name, files=[table.path])
        marks = table.find("source"), table.find("confidence"), table.find("probability")
        self.source.headers = [
            folded(own) for place, own in enumerate(table.header) if own and place not in marks
        ]
        origins = [folded(text) for text in table.texts("source")]
        taken = ANSWER_SOURCES | ESTIMATE_SOURCES if accept else ANSWER_SOURCES
        self.skipped = np.array([text not in taken for text in origins], bool)
        """The rows that hold no answer, but an estimate or what follows from a rule."""
        if others := [text for text in origins if text not in taken | ESTIMATE_SOURCES]:
            kinds = first_few(sorted(set(others)))
            count = counted(len(others), "row")
            self.source.warnings.append(f"{count} skipped, whose source is not an answer: {kinds}.")
        self._is_estimate = [text in ESTIMATE_SOURCES - taken for text in origins]
        self._warn_of_unused(own_headers)

    def by_name(self, what: SheetKind, values: Ints) -> dict[str, dict[int, int]]:
        """By name and then by entry, the row that counts. Refuses rows that contradict."""
        table = self._table
        entries: dict[object, int] = {}
        spellings: dict[str, str] = {}
        rows: dict[str, dict[int, int]] = defaultdict(dict)
        texts = table.texts("value")
        names = map(str.strip, table.columns[self._name_column])
        for row, (entry, name) in enumerate(zip(read_entries(table), names, strict=True)):
            if not name:
                raise table.error(row, self._name_column, "the name is empty")
            index = entries.setdefault((entry.id or entry.box, entry.image), len(entries))
            if index == len(self.source.entries):
                self.source.entries.append(entry)
            if self._is_estimate[row]:
                self.source.marks.add(what, name, index, texts[row])
            said = rows[spellings.setdefault(folded(name), name)]
            earlier = said.setdefault(index, row)
            if values[earlier] < NO:
                said[index] = row
            elif values[row] >= NO and values[row] != values[earlier]:
                raise table.error(
                    row, table.find("value"), f"it contradicts row {table.lines[earlier]}"
                )
        return rows

    def _warn_of_unused(self, own_headers: Sequence[str]) -> None:
        table = self._table
        known = {
            *map(table.find, (*ITEM_HEADERS, *own_headers, "crop")),
            self._name_column,
            *box_columns(table)[0],
        }
        unused = [
            name or f"column {index + 1}"
            for index, name in enumerate(table.header)
            if index not in known and any(table.columns[index])
        ]
        if unused:
            self.source.warnings.append(f"Not imported: {first_few(unused, 20)}.")
