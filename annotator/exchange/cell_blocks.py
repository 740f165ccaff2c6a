"""A block of the grid's cells as the text that spreadsheets copy and paste."""

import csv
import io

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.formats.files.delimited import escaped, unescaped
from annotator.formats.files.spellings import respelt, spelt_values
from annotator.labels.edits import field_answers
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.field import Field
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.field_cells import FieldCells

GUESS = "?"
"""Ends what is no answer, so that pasting it back gives none."""
MOST_CELLS = 1_000_000


def refuse_large_block(cells: int) -> None:
    if cells > MOST_CELLS:
        raise AnnotatorError(f"That is over {MOST_CELLS:,} cells. Export or import a table.")


def copied_text(cells: FieldCells) -> str:
    columns = []
    for place, field in enumerate(cells.fields):
        values = cells.on_show[:, place].clip(OPEN)
        names = np.array([*map(escaped, field.options), ""], object)[values]
        names[(values >= 0) & (cells.answers[:, place] == OPEN)] += GUESS
        columns.append(names)
    csv.writer(text := io.StringIO(), "excel-tab").writerows(zip(*columns, strict=True))
    return text.getvalue()


def read_block(text: str) -> list[list[str]]:
    try:
        lines = list(csv.reader(io.StringIO(text, newline=""), "excel-tab"))
    except csv.Error:
        raise AnnotatorError("The clipboard holds no cells.") from None
    width = max(map(len, lines), default=0)
    refuse_large_block(width * len(lines))
    return [line + [""] * (width - len(line)) for line in lines] if width else []


def paste_block(draft: Draft, block: list[list[str]], rows: Ints, keys: Ints) -> None:
    """Answer rows × fields, of the block's own size. An empty cell or a guess changes nothing."""
    for key, texts in zip(keys.tolist(), zip(*block, strict=True), strict=True):
        field = draft.labels.fields[key]
        by_text = {text: _value(field, unescaped(text.strip())) for text in dict.fromkeys(texts)}
        values = np.array([by_text[text] for text in texts])
        field_answers.choose(draft, field, rows[values != OPEN], values[values != OPEN])
    draft.edit.title = f"paste {counted(len(rows) * len(keys), 'cell')}"


def _value(field: Field, text: str) -> int:
    if field.is_choice and (value := field.find(respelt(text, field.options))) is not None:
        return value
    if not text or text.endswith(GUESS):
        return OPEN
    if not field.is_choice and (spelt := int(spelt_values([text])[0])) in (NO, YES):
        return spelt
    raise AnnotatorError(f"Nothing is pasted, as “{text[:60]}” is no value of “{field.name}”.")
