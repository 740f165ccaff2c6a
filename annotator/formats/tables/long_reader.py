"""Reads the long table, whose rows each give the value of one field, attribute or tag."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.formats.files.context import ReadContext
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.files.spellings import ABSENT, INVALID, respelt, spelt_values
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.format import Dataset
from annotator.formats.shared.named_values import UNSAID, choice_columns
from annotator.formats.shared.source import SecondLook, Source, SourceColumn
from annotator.formats.tables.item_columns import (
    ITEM_HEADERS,
    box_columns,
    checked_answers,
    read_entries,
)
from annotator.formats.tables.score_columns import score_columns
from annotator.labels.fields.field import CATEGORY_FIELD, CATEGORY_NAME, Field
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES, How
from annotator.labels.tables import NONE, folded

ANSWER_SOURCES = {"", "answer", *(how.name.lower() for how in How)}
ESTIMATE_SOURCES = {"estimate", "rule"}
MARKS = ("source", "confidence", "probability")
TO_CHECK = "answer to check"
FIELD_HEADERS = ("value", "options", "source", "confidence")
TERM_HEADERS = ("value", "source", "probability", "author", "time")


def _noun(table: TextTable) -> str:
    """The header of the column that names what each row is about; empty if there is none."""
    return next((own for own in ("attribute", "tag", "field") if table.find(own) is not None), "")


def is_long(file: ParsedFile) -> bool:
    table = file.table
    if table is None:
        return False
    if _noun(table) and table.find("value") is not None:
        return True
    # A table of questions that has lost a column is to be refused, rather than read as wide.
    second = list(map(folded, table.header[1:2]))
    return second == ["value"] or (second == ["field"] and table.find("options") is not None)


def read_long(dataset: Dataset) -> Source:
    """Fields and options that the project lacks come as new ones."""
    table = dataset.table()
    context = dataset.context
    noun = _noun(table)
    value_column = table.find("value")
    if not noun or value_column is None:
        needs = "a long table needs the columns “attribute” (or “tag”, or “field”) and “value”"
        advice = "If it has a row for each item, import it as the format “wide”"
        raise AnnotatorError(f"{table.path}: {needs}. {advice}.")
    what: SheetKind = TAGS if noun == "tag" else ATTRIBUTES
    by_field = noun == "field"
    source = Source(table.path.name, files=[table.path])
    marks = list(map(table.find, MARKS))
    source.headers = [folded(own) for at, own in enumerate(table.header) if own and at not in marks]
    skipped, is_estimate = _other_sources(table, source, context.accept_estimates)
    scored = {place: own for place, (_, own) in score_columns(table).items()}
    scores = next(iter(scored.values()), {})
    own_headers = noun, TO_CHECK, *(FIELD_HEADERS if by_field else TERM_HEADERS)
    _warn_of_unused(table, source, [*own_headers, *(folded(table.header[at]) for at in scored)])

    names = table.texts(noun)
    fields = _fields_named(table, names, skipped, context.fields if by_field else None)
    spelt = spelt_values(table.columns[value_column])
    spelt[skipped | (spelt == ABSENT)] = OPEN
    is_choice = np.array([fields[name].is_choice for name in names], bool)
    yes_or_no = np.where(is_choice, np.int8(OPEN), spelt)
    values = checked_answers(table, value_column, yes_or_no, context.minus_one).astype(np.int16)
    for row in np.flatnonzero(is_choice & ~skipped).tolist():
        values[row] = _option(table.columns[value_column][row], fields[names[row]], spelt[row])

    to_check = table.texts(TO_CHECK)
    by_name = _rows_by_name(table, source, what, noun, values, is_estimate, scores)
    if table.find("source") is not None:
        source.marks.name_sources = True
    for name, said in by_name.items():
        if scores:
            source.scores[folded(name)] = {e: scores[r] for e, r in said.items() if r in scores}
        field = fields[name]
        key, option_count = _in_project(context, what, field)
        # A value that is no option yet must meet the same check as any other.
        again = {
            entry: row
            for entry, row in said.items()
            if to_check[row] and option_count and values[row] < option_count
        }
        first = {entry: row for entry, row in said.items() if entry not in again}
        _add(source, what, field, np.array(list(first), int), values[list(first.values())])
        source.second_looks += [
            SecondLook(what, key, entry, _earlier(table, row, field), int(values[row]))
            for entry, row in again.items()
            if values[row] != OPEN
        ]
    return source


def _in_project(context: ReadContext, what: SheetKind, field: Field) -> tuple[int, int]:
    """The key of a field or tag, and how many values the project knows for it: 0 if it is new."""
    if what.has_items:
        known = context.fields.get(field.key)
        return field.key, len(known.options) if known else 0
    key = context.tags.get(folded(field.name), NONE)
    return key, 0 if key == NONE else len((NO, YES))


def _other_sources(table: TextTable, source: Source, accept: bool) -> tuple[Bools, Bools]:
    """The rows that hold no answer, and those of them that hold an estimate or follow a rule."""
    origins = [folded(text) for text in table.texts("source")]
    taken = ANSWER_SOURCES | ESTIMATE_SOURCES if accept else ANSWER_SOURCES
    skipped = np.array([text not in taken for text in origins], bool)
    if others := [text for text in origins if text not in ANSWER_SOURCES | ESTIMATE_SOURCES]:
        kinds = first_few(sorted(set(others)))
        count = counted(len(others), "row")
        source.warnings.append(f"{count} skipped, whose source is not an answer: {kinds}.")
    return skipped, skipped & np.array([text in ESTIMATE_SOURCES for text in origins], bool)


def _warn_of_unused(table: TextTable, source: Source, own_headers: Sequence[str]) -> None:
    known = {*map(table.find, (*ITEM_HEADERS, *own_headers, "crop")), *box_columns(table)[0]}
    unused = [
        name or f"column {index + 1}"
        for index, name in enumerate(table.header)
        if index not in known and any(table.columns[index])
    ]
    if unused:
        source.warnings.append(f"Not imported: {first_few(unused, 20)}.")


def _fields_named(
    table: TextTable, names: list[str], skipped: Bools, known: FieldSet | None
) -> dict[str, Field]:
    """By its spelling in the table, each field with the options that the table adds to it.

    Without `known` fields, the names are of attributes or tags, which take yes or no.
    """
    texts = defaultdict[str, dict[str, None]](dict)
    for name, text, is_skipped in zip(names, table.texts("value"), skipped, strict=True):
        texts[folded(name)]["" if is_skipped else text] = None
    fields = {}
    for name in dict.fromkeys(names):
        given = [text for text in texts[folded(name)] if folded(text) not in UNSAID]
        field = Field(NONE, name, (), np.arange(0), False)
        if name and known is not None:
            is_category = folded(name) == CATEGORY_NAME
            key = CATEGORY_FIELD if is_category else NONE
            new = replace(field, key=key, is_choice=is_category or INVALID in spelt_values(given))
            field = known.find_choice(name) or known.find(name) or new
        if field.is_choice:
            added = {folded(t): t for t in given if field.find(respelt(t, field.options)) is None}
            field = replace(field, options=(*field.options, *added.values()))
        fields[name] = field
    return fields


def _rows_by_name(
    table: TextTable,
    source: Source,
    what: SheetKind,
    noun: str,
    values: Ints,
    is_estimate: Bools,
    scores: dict[int, float],
) -> dict[str, dict[int, int]]:
    """By name and then by entry, the row that counts. Of scored ones that is the best, and others
    are refused if they contradict.

    The source gets its entries, and the marks of its estimates.
    """
    entries: dict[object, int] = {}
    spellings: dict[str, str] = {}
    rows: dict[str, dict[int, int]] = defaultdict(dict)
    texts = table.texts("value")
    for row, (entry, name) in enumerate(zip(read_entries(table), table.texts(noun), strict=True)):
        if not name:
            raise table.error(row, table.find(noun), "the name is empty")
        index = entries.setdefault((entry.id or entry.box, entry.image), len(entries))
        if index == len(source.entries):
            source.entries.append(entry)
            if entry.category and table.find("options") is not None:
                source.shown_categories[index] = entry.category
                entry.category = ""
        if is_estimate[row]:
            source.marks.add(what, name, index, texts[row])
        said = rows[spellings.setdefault(folded(name), name)]
        earlier = said.setdefault(index, row)
        if values[earlier] < NO or scores.get(row, 0) > scores.get(earlier, 1):
            said[index] = row
        elif row not in scores and values[row] >= NO and values[row] != values[earlier]:
            raise table.error(
                row, table.find("value"), f"it contradicts row {table.lines[earlier]}"
            )
    return rows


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


def _add(source: Source, what: SheetKind, field: Field, entries: Ints, values: Ints) -> None:
    if field.is_category:
        source.unsure_categories += entries[values == CANNOT_TELL].tolist()
        for entry, value in zip(entries[values >= 0], values[values >= 0], strict=True):
            source.entries[entry].category = field.options[value]
    elif field.is_choice:
        source.columns[what] += choice_columns(field.name, field.options, entries, values)
    else:
        source.columns[what].append(SourceColumn(field.name, entries, values.astype(np.int8)))
