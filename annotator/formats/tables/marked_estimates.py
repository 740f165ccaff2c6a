"""Takes the estimates out of a wide table, and leaves the values that a person has changed."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotator.formats.files.spellings import number, same_value
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.source import EstimateMarks
from annotator.formats.tables.lists import split_cell
from annotator.formats.tables.marks_column import ESTIMATED_CELLS
from annotator.labels.kinds import TAGS
from annotator.labels.records import YES
from annotator.labels.tables import folded
from annotator.labels.views.outgoing.matrix import CONFIDENCE, UNFAMILIAR

# We write more, so a confidence of 1 among such short numbers may have been rounded up.
ROUNDED_DECIMALS = 4
# A column that repeats this share of the estimates of a missing one is that column, renamed.
RENAMED_SHARE = 0.7

RowMarks = dict[int, str | float | list[str] | None]
"""By row, the estimate or the estimated tags that were written; None if the table does not say."""


@dataclass
class MarkedEstimates:
    table: TextTable
    """With its estimates made unknown."""
    places: list[int]
    """The columns that marked them."""
    skipped: dict[int, dict[int, str]]
    """By column and row, the estimates. Tags are among the `marks` already."""
    marks: EstimateMarks
    """Without the fields' values, as those go by what each column is."""


def marked_estimates(table: TextTable, accept: bool) -> MarkedEstimates:
    """With `accept`, only the columns of marks are found, and the estimates stay."""
    confidences = _confidence_columns(table)
    listing = table.find(ESTIMATED_CELLS)
    remark = _remark_column(table, is_marked=bool(confidences) or listing is not None)
    places = [place for place in (listing, *confidences.values(), remark) if place is not None]
    found = MarkedEstimates(table, places, {}, EstimateMarks())
    if accept:
        return found
    by_column = _listed(table, found.marks)
    _add_confidences(table, confidences, remark is not None, by_column, found.marks)
    found.marks.are_lost = remark is not None and listing is None and not found.marks.confirmed
    columns = list(table.columns)
    for place, marked in by_column.items():
        texts = columns[place] = list(columns[place])
        skipped = found.skipped[place] = {}
        is_text = place in (table.find("category"), table.find("tags"))
        for row, written in marked.items():
            if isinstance(written, list) or (written is None and place == table.find("tags")):
                texts[row], guessed = _split_tags(texts[row], written)
                for name in guessed:
                    found.marks.add(TAGS, name, row, YES)
                for name in {folded(str(own)) for own in written or ()} - {*map(folded, guessed)}:
                    found.marks.struck.setdefault(name, set()).add(row)
            elif texts[row].strip() and _is_unchanged(texts[row], written):
                skipped[row] = texts[row].strip()
                # Not just empty, since an empty cell may be imported as a no.
                texts[row] = "" if is_text else "?"
            elif texts[row].strip():
                found.marks.changed += 1
    found.table = replace(table, columns=columns)
    return found


def _is_unchanged(text: str, written: object) -> bool:
    if written is None or text == str(written) or same_value(text, str(written)):
        return True
    # A spreadsheet may round a probability, even to 0 or 1.
    return isinstance(written, float) and abs(number(text) - written) <= 0.5


def _split_tags(text: str, written: list[str] | None) -> tuple[str, list[str]]:
    """A cell's tags that are answers, and those that are estimates."""
    if written is None:
        return "", split_cell(text, ";")
    guessed = set(map(folded, map(str, written)))
    names = [
        own
        for name in split_cell(text, ";")
        # A person may have added a tag after a comma.
        for own in ([name] if folded(name) in guessed else _split_at_commas(name, guessed))
    ]
    answers = "".join(f"{name};" for name in names if folded(name) not in guessed)
    return answers, [name for name in names if folded(name) in guessed]


def _split_at_commas(name: str, guessed: set[str]) -> list[str]:
    parts = split_cell(name, ",")
    return parts if guessed.intersection(map(folded, parts)) else [name]


def _listed(table: TextTable, marks: EstimateMarks) -> dict[int, RowMarks]:
    """By column, what the column of marks says. A list of names has no values."""
    by_name: dict[str, RowMarks] = defaultdict(dict)
    for row, text in enumerate(table.texts(ESTIMATED_CELLS)):
        if not text:
            continue
        try:
            # Someone may have replaced every comma in the file by another separator.
            listed = json.loads(re.sub(r'(?<=[\d"\]])[;|\t] (?=")', ", ", text))
            for name in listed:
                by_name[name][row] = listed[name] if isinstance(listed, dict) else None
        except (ValueError, TypeError):
            problem = "these marks have been changed, so its estimates cannot be told"
            raise table.error(row, table.find(ESTIMATED_CELLS), problem) from None
        marks.complete.add(row)
        marks.repeat_values |= isinstance(listed, dict)
    places = {name: _place_of(table, name, by_name) for name in by_name}
    return {place: by_name[name] for name, place in places.items() if place is not None}


def _place_of(table: TextTable, name: str, by_name: dict[str, RowMarks]) -> int | None:
    """The column that a mark names, also if it was renamed; None if it was deleted."""
    if name in table.header:
        # A field may be called like a column that describes the items, and comes after it.
        return len(table.header) - 1 - table.header[::-1].index(name)
    if (place := table.find(folded(name), exact=True)) is not None:
        return place
    marked = by_name[name]
    for place, texts in enumerate(table.columns):
        if table.header[place] not in by_name:
            repeats = sum(same_value(texts[row], str(own)) for row, own in marked.items())
            if repeats >= RENAMED_SHARE * len(marked):
                return place
    return None


def _add_confidences(
    table: TextTable,
    confidences: dict[int, int],
    is_applied: bool,
    by_column: dict[int, RowMarks],
    marks: EstimateMarks,
) -> None:
    """A confidence under 1 marks an estimate. Clearing it, and not all others, confirms that."""
    is_rounded = is_applied and _is_rounded([table.columns[own] for own in confidences.values()])
    for place, own in confidences.items():
        texts = [text.strip() for text in table.columns[own]]
        if not any(texts):
            continue
        marked = by_column.setdefault(place, {})
        for row, text in enumerate(texts):
            if not text and table.columns[place][row].strip():
                marked.pop(row, None)
                marks.confirmed.setdefault(folded(table.header[place]), set()).add(row)
            elif text and row not in marks.complete and (is_rounded or number(text) != 1):
                marked[row] = None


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


def _remark_column(table: TextTable, is_marked: bool) -> int | None:
    """An applied model's remark on each row, which is no field."""
    place = table.find(UNFAMILIAR, exact=True)
    listing = table.find(ESTIMATED_CELLS)
    # The marks follow all the fields, and stand before the remark.
    is_field = table.find(UNFAMILIAR + CONFIDENCE, exact=True) is not None
    is_field |= place is not None and listing is not None and place < listing
    is_ours = table.header[:2] == ["id", "image"] and place == len(table.header) - 1
    return place if (is_marked or is_ours) and not is_field else None


def _is_rounded(columns: list[Sequence[str]]) -> bool:
    chances = {chance for texts in columns for text in set(texts) if (chance := number(text)) < 1}
    return all(round(chance, ROUNDED_DECIMALS) == chance for chance in chances)
