"""The long table of fields: `id,field,value`, in which a value may be an option's name."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.formats.files.context import ReadContext
from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.spellings import ABSENT, INVALID, respelt, spelt_values
from annotator.formats.files.text_table import TextTable
from annotator.formats.files.typed_tables import write_table
from annotator.formats.shared.named_values import UNSAID, choice_columns
from annotator.formats.shared.source import SecondLook, Source, SourceColumn
from annotator.formats.tables.item_columns import checked_answers
from annotator.formats.tables.long_rows import LongRows
from annotator.labels.fields.field import CATEGORY_FIELD, CATEGORY_NAME, Field
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.tables import NONE, folded
from annotator.labels.views.outgoing.field_table import FieldTable

TO_CHECK = "answer to check"
OWN_HEADERS = ("value", "options", "source", "confidence", TO_CHECK)


def read_field_rows(table: TextTable, context: ReadContext) -> Source:
    """Read answers to the project's fields. Fields and options that it lacks come as new ones."""
    name_column = table.find("field")
    value_column = table.find("value")
    assert name_column is not None and value_column is not None
    rows = LongRows(table, name_column, OWN_HEADERS, context.accept_estimates)
    fields = _fields_named(table, rows.skipped, context.fields)
    spelt = spelt_values(table.columns[value_column])
    spelt[rows.skipped | (spelt == ABSENT)] = OPEN
    names = table.texts("field")
    is_choice = np.array([bool(name) and fields[name].is_choice for name in names], bool)
    yes_or_no = np.where(is_choice, np.int8(OPEN), spelt)
    values = checked_answers(table, value_column, yes_or_no, context.minus_one).astype(np.int16)
    for row in np.flatnonzero(is_choice & ~rows.skipped).tolist():
        values[row] = _option(table.columns[value_column][row], fields[names[row]], spelt[row])
    to_check = table.texts(TO_CHECK)
    for name, said in rows.by_name(ATTRIBUTES, values).items():
        field = fields[name]
        known = context.fields.get(field.key)
        # A value that is no option yet must meet the same check as any other.
        again = {
            entry: row
            for entry, row in said.items()
            if to_check[row] and known and values[row] < len(known.options)
        }
        first = {entry: row for entry, row in said.items() if entry not in again}
        _add(rows.source, field, np.array(list(first), int), values[list(first.values())])
        rows.source.second_looks += [
            SecondLook(entry, field.key, _earlier(table, row, field), int(values[row]))
            for entry, row in again.items()
            if values[row] != OPEN
        ]
    return rows.source


def _fields_named(table: TextTable, skipped: Bools, known: FieldSet) -> dict[str, Field]:
    """By its spelling in the table, each field with the options that the table adds to it."""
    texts = defaultdict[str, dict[str, None]](dict)
    names = table.texts("field")
    for name, text, is_skipped in zip(names, table.texts("value"), skipped, strict=True):
        texts[folded(name)]["" if is_skipped else text] = None
    fields = {}
    for name in filter(None, dict.fromkeys(names)):
        given = [text for text in texts[folded(name)] if folded(text) not in UNSAID]
        field = known.find_choice(name) or known.find(name)
        if not field:
            key = CATEGORY_FIELD if folded(name) == CATEGORY_NAME else NONE
            field = Field(key, name, (), np.arange(0), INVALID in spelt_values(given))
        if field.is_choice:
            new = {folded(t): t for t in given if field.find(respelt(t, field.options)) is None}
            field = replace(field, options=(*field.options, *new.values()))
        fields[name] = field
    return fields


def _option(text: str, field: Field, otherwise: int) -> int:
    """A cell's value. An option's name comes first, even if it is `NA` or `?`."""
    value = field.find(text)
    if value is None and folded(text) not in UNSAID:
        value = field.find(respelt(text, field.options))
    return otherwise if value is None else value


def _earlier(table: TextTable, row: int, field: Field) -> int:
    """The answer that a row has shown, to be checked."""
    column = table.find(TO_CHECK)
    assert column is not None
    spelt = spelt_values([table.columns[column][row]])[0]
    if not field.is_choice and spelt in (NO, YES):
        return int(spelt)
    return _option(table.columns[column][row], field, OPEN)


def _add(source: Source, field: Field, entries: Ints, values: Ints) -> None:
    if field.is_category:
        source.unsure_categories += entries[values == CANNOT_TELL].tolist()
        for entry, value in zip(entries[values >= 0], values[values >= 0], strict=True):
            source.entries[entry].category = field.options[value]
    elif field.is_choice:
        source.columns[ATTRIBUTES] += choice_columns(field.name, field.options, entries, values)
    else:
        source.columns[ATTRIBUTES].append(SourceColumn(field.name, entries, values.astype(np.int8)))


def field_questions(labels: Labels, keys: Ints) -> TableColumns:
    """The columns that ask for the values of these fields."""
    options = {
        field.key: ";".join(field.options) if field.is_choice else "yes;no"
        for field in labels.fields
    }
    return [
        ("field", np.array([labels.fields[key].name for key in keys.tolist()], object)),
        ("value", np.full(len(keys), "", object)),
        ("options", np.array([options[key] for key in keys.tolist()], object)),
    ]


def answers_to_check(labels: Labels, keys: Ints, answers: Ints) -> TableColumns:
    """The column that shows the earlier answer of each question that has one."""
    texts = np.full(len(keys), "", object)
    for place in np.flatnonzero(answers != OPEN):
        texts[place] = labels.fields[int(keys[place])].options[answers[place]]
    return [(TO_CHECK, texts)]


def write_field_rows(path: Path, table: FieldTable) -> None:
    places, rows = np.nonzero(table.values.T >= 0)
    names = np.array([field.name for field in table.fields], object)
    spellings = [field.options if field.is_choice else ("0", "1") for field in table.fields]
    starts = np.cumsum([0, *map(len, spellings)])
    values = np.array([*chain(*spellings)], object)[starts[places] + table.values[rows, places]]
    origins = np.array(["estimate", "rule", "answer"], object)
    write_table(
        path,
        [
            ("id", table.labels.items.id[table.rows[rows]]),
            ("field", names[places]),
            ("value", values),
            ("source", origins[table.ruled[rows, places] + 2 * table.answered[rows, places]]),
            ("confidence", table.confidence[rows, places].astype(np.float32)),
        ],
    )
