"""The long table of fields: `id,field,value`, in which a value may be an option's name."""

from itertools import chain
from pathlib import Path

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.formats.files.context import ReadContext
from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.spellings import ABSENT, spelt_values
from annotator.formats.files.text_table import TextTable
from annotator.formats.files.typed_tables import write_table
from annotator.formats.shared.named_values import UNSAID, choice_columns
from annotator.formats.shared.source import SecondLook, Source, SourceColumn
from annotator.formats.tables.item_columns import checked_answers
from annotator.formats.tables.long_rows import LongRows
from annotator.labels.fields.field import Field
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.tables import folded
from annotator.labels.views.field_table import FieldTable

TO_CHECK = "answer to check"
OWN_HEADERS = ("value", "options", "source", "confidence", TO_CHECK)


def read_field_rows(table: TextTable, context: ReadContext) -> Source:
    """Read answers to the project's fields. An unknown field or option is refused."""
    name_column = table.find("field")
    value_column = table.find("value")
    assert name_column is not None and value_column is not None
    rows = LongRows(table, name_column, OWN_HEADERS)
    fields = _fields_named(table, name_column, context.fields)
    spelt = spelt_values(table.columns[value_column])
    spelt[rows.skipped | (spelt == ABSENT)] = OPEN
    names = table.texts("field")
    is_choice = np.array([bool(name) and fields[name].is_choice for name in names], bool)
    yes_or_no = np.where(is_choice, np.int8(OPEN), spelt)
    values = checked_answers(table, value_column, yes_or_no, context.minus_one).astype(np.int16)
    for row in np.flatnonzero(is_choice & ~rows.skipped).tolist():
        values[row] = _option(table, row, value_column, fields[names[row]], spelt[row])
    to_check = table.texts(TO_CHECK)
    for name, said in rows.by_name(values).items():
        field = fields[name]
        first = {entry: row for entry, row in said.items() if not to_check[row]}
        _add(rows.source, field, np.array(list(first), int), values[list(first.values())])
        rows.source.second_looks += [
            SecondLook(entry, field.key, _earlier(table, row, field), int(values[row]))
            for entry, row in said.items()
            if to_check[row] and values[row] != OPEN
        ]
    return rows.source


def _fields_named(table: TextTable, column: int, known: FieldSet) -> dict[str, Field]:
    names = table.texts("field")
    fields: dict[str, Field] = {}
    for name in filter(None, dict.fromkeys(names)):
        if not (field := known.find_choice(name) or known.find(name)):
            advice = "Import its schema first"
            if not fields:
                advice += ". If this table has a row for each item, import it as the format “wide”"
            raise table.error(
                names.index(name), column, f"there is no field “{name[:40]}”. {advice}"
            )
        fields[name] = field
    return fields


def _option(table: TextTable, row: int, column: int, field: Field, spelt: int) -> int:
    """A cell's value. An option's name comes first, even if it is `NA` or `?`."""
    text = table.columns[column][row].strip()
    if field.find(text) is None and folded(text) in UNSAID:
        return spelt
    try:
        return field.value_named(text)
    except AnnotatorError as error:
        raise table.error(row, column, str(error).removesuffix(".")) from None


def _earlier(table: TextTable, row: int, field: Field) -> int:
    """The answer that a row has shown, to be checked."""
    column = table.find(TO_CHECK)
    assert column is not None
    spelt = spelt_values([table.columns[column][row]])[0]
    if not field.is_choice and spelt in (NO, YES):
        return int(spelt)
    return _option(table, row, column, field, OPEN)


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
