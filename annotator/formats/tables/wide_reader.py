"""Reads the wide table: a row for each item, and a column for each field or attribute."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.formats.files.context import ReadContext
from annotator.formats.files.spellings import ABSENT, INVALID, MINUS_ONE, number, spelt_values
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.format import Dataset
from annotator.formats.shared.named_values import (
    NOT_LABELS,
    UNSAID,
    NamedValue,
    could_be_options,
    few_values,
)
from annotator.formats.shared.source import Source, SourceColumn
from annotator.formats.tables import lists
from annotator.formats.tables.folder_column import join_folders
from annotator.formats.tables.item_columns import (
    LAYOUT,
    checked_answers,
    read_entries,
    refuse_both_zero_and_minus_one,
)
from annotator.formats.tables.marked_estimates import MarkedEstimates, marked_estimates
from annotator.formats.tables.roles import ColumnRoles, column_roles
from annotator.formats.tables.score_columns import (
    PREDICTION_HEADERS,
    ScoreColumns,
    score_columns,
    shares_in,
)
from annotator.labels.fields.field import CATEGORY_FIELD, CATEGORY_NAME
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.records import NO, YES
from annotator.labels.tables import folded

REPEATS = 10
# Most counts are 0 or 1, so that a 2 would pass for a slip in a yes/no field.
COUNTS = re.compile(r"count$|^(n|no|num|number|quantity|qty)([ _.]|$)")
BLANK = "blank"
"""In the record of a yes/no field that came from an empty column, and may yet prove a choice."""
EXPORTED_ROLES = {"words": "tags", "field": "", "text": "", "author": ""}
"""What a column is to an export, where that differs."""


def read_wide(dataset: Dataset) -> Source:
    table = dataset.table()
    context = dataset.context
    estimates = marked_estimates(table, context.accept_estimates)
    table = estimates.table
    scores = _scores(table, context)
    marks = [*estimates.places, *scores]
    headers = [folded(own) for place, own in enumerate(table.header) if own and place not in marks]
    all_tags = headers[0] == "image" and len(headers) > 1 and set(headers[1:]) <= set(context.tags)
    what: SheetKind = context.what or (TAGS if all_tags else ATTRIBUTES)
    columns = column_roles(table, what, context, marks)
    roles = columns.by_place
    source = Source(table.path.name, entries=read_entries(columns.described), files=[table.path])
    for place in join_folders(table, source.entries) if "image" in roles.values() else ():
        roles.setdefault(place, "text")
    _name_authors(table, source, roles)
    source.headers = headers
    source.marks = estimates.marks
    for scored, own in scores.values():
        name = "" if scored is None else folded(table.header[scored])
        source.scores[CATEGORY_NAME if scored == table.find("category") and name else name] = own
    for place, texts in estimates.skipped.items():
        name = CATEGORY_NAME if roles.get(place) == "category" else table.header[place]
        source.marks.values[what, name] |= texts
    if "tags" in roles.values():
        source.tag_lists = list(range(len(source.entries)))
    if 0 < max((max(entry.box) for entry in source.entries if entry.box), default=0) < 1:
        raise AnnotatorError(
            f"{table.path}: every box is under a pixel. Give boxes in pixels, not in shares of the "
            "image."
        )
    _refuse_repeated_rows(table, source)
    for entry in source.entries[1:][-1:]:
        if folded(entry.id or entry.image).rstrip(":") in ("total", "totals", "sum"):
            raise table.error(-1, None, "this looks like a row of totals. Delete it")
    _read_lists(table, source, what, columns)
    if what.has_items:
        context = _declare_estimated_options(source, estimates, roles, context)
    _read_columns(table, source, what, roles | dict.fromkeys(marks, "mark"), context)
    if what.has_items:
        source.header = {
            LAYOUT: [
                [name, EXPORTED_ROLES.get(role := roles.get(place, ""), role)]
                for place, name in enumerate(table.header)
                if name and place not in marks and roles.get(place) not in ("list", "ignore")
            ]
        }
    return source


def _scores(table: TextTable, context: ReadContext) -> ScoreColumns:
    """A `score` beside no label is some other measure, and so a detail."""
    known = {*context.groups, *context.yes_no_fields, *PREDICTION_HEADERS}
    has_labels = table.find("category") is not None or not known.isdisjoint(
        map(folded, table.header)
    )
    found = score_columns(table).items()
    is_scored = has_labels or context.are_hints
    return {place: own for place, own in found if own[0] is not None or is_scored}


def _declare_estimated_options(
    source: Source, estimates: MarkedEstimates, roles: dict[int, str], context: ReadContext
) -> ReadContext:
    """Estimates are no answers, but they show which categories and options there are."""
    groups = dict(context.groups)
    for place, texts in estimates.skipped.items():
        names = [name for name in dict.fromkeys(texts.values()) if folded(name) not in UNSAID]
        if roles.get(place) == "category":
            is_new = not context.fields.get(CATEGORY_FIELD)
            source.terms |= {("categories", name): {} for name in names if is_new}
        elif roles.get(place, "field") == "field" and _are_options(names):
            groups.setdefault(folded(estimates.table.header[place]), names)
    return replace(context, groups=groups)


def _are_options(names: list[str]) -> bool:
    return INVALID in spelt_values(names) and not all(0 <= number(name) <= 1 for name in names)


def _read_columns(
    table: TextTable, source: Source, what: SheetKind, roles: dict[int, str], context: ReadContext
) -> None:
    """Read the fields and texts, and say what each column was taken for."""
    seen = set()
    unnamed = []
    extras = {}
    answers = {}
    for index, (name, texts) in enumerate(zip(table.header, table.columns, strict=True)):
        role = roles.get(index, "")
        if not name:
            unnamed += [index + 1] if any(texts) else []
        if not name or role == "mark":
            continue
        if role in ("", "field", "text", "author"):
            if folded(name) in seen:
                raise AnnotatorError(f"{table.path}, column {index + 1}: a second column “{name}”.")
            seen.add(folded(name))
        options = context.groups.get(folded(name)) if what.has_items else None
        if context.are_hints and not role and (chances := shares_in(texts)):
            source.chances[name] = chances
            role = "field"
        elif role in ("", "field"):
            values = spelt_values(texts)
            is_other = _holds_other_data(texts, values) or (role and INVALID in values)
            is_other = is_other or _has_third_option(texts, values)
            is_other = is_other or (INVALID in values and bool(COUNTS.search(folded(name))))
            # A slip in a known yes/no field must not make another field of its name.
            is_other = is_other and not (what.has_items and folded(name) in context.yes_no_fields)
            are_options = could_be_options if context.are_hints else few_values
            is_choice = role or (are_options(texts) and not NOT_LABELS.fullmatch(folded(name)))
            role = "field"
            if options is None and not is_other:
                answers[index] = values
                source.columns[what].append(_yes_or_no(table, index, values, context))
                is_new = what.has_items and folded(name) not in context.attributes
                if is_new and (values == ABSENT).all():
                    source.terms[what, name] = {BLANK: True}
            elif options is not None or (what.has_items and is_choice):
                source.columns[what] += _choice(table, index, options or [])
            else:
                role = "text"
        if role in ("text", "author"):
            extras[name] = texts
        source.roles[name] = role
    if not context.minus_one:
        refuse_both_zero_and_minus_one(table, answers)
    if unnamed:
        source.warnings.append(f"Skipped for having no header: column {first_few(unnamed, 20)}.")
    if extras:
        for entry, row_ in zip(source.entries, zip(*extras.values(), strict=True), strict=True):
            entry.native = dict(zip(extras, map(str.strip, row_), strict=True))


def _yes_or_no(table: TextTable, column: int, values: Ints, context: ReadContext) -> SourceColumn:
    values = checked_answers(table, column, values, context.minus_one)
    listed = np.flatnonzero(values != ABSENT)
    return SourceColumn(table.header[column], listed, values[listed], values[listed] == NO)


def _name_authors(table: TextTable, source: Source, roles: dict[int, str]) -> None:
    for place in (place for place, role in roles.items() if role == "author"):
        for entry, text in zip(source.entries, map(str.strip, table.columns[place]), strict=True):
            entry.author = f"{table.header[place]} {text}" if text.isdecimal() else text


def _read_lists(table: TextTable, source: Source, what: SheetKind, roles: ColumnRoles) -> None:
    """A list says yes to its names, and nothing of the others, unless it says that it is empty."""
    names: dict[tuple[SheetKind, str], str] = {}
    said: dict[tuple[SheetKind, str], dict[int, int]] = defaultdict(dict)
    for place, separator in roles.separators.items():
        sheet = what if roles.by_place[place] == "list" else TAGS
        unsaid = UNSAID | lists.NOTHING if roles.by_place[place] == "list" else set()
        split = {text: lists.split_cell(text, separator) for text in set(table.columns[place])}
        own = set()
        for row, text in enumerate(table.columns[place]):
            for name in (name for name in split[text] if folded(name) not in unsaid):
                own.add(key := (sheet, folded(name)))
                names.setdefault(key, name.replace(";", ",") if sheet is TAGS else name)
                said[key][row] = YES
        texts = enumerate(table.columns[place])
        empty = [row for row, text in texts if folded(text) in unsaid & lists.NOTHING]
        for key in own:
            said[key] = dict.fromkeys(empty, NO) | said[key]
    for key, name in names.items():
        source.columns[key[0]].append(SourceColumn.of(name, said[key]))


def _choice(table: TextTable, column: int, options: list[str]) -> list[SourceColumn]:
    texts = list(table.columns[column])
    choice = NamedValue(
        table.header[column], "choice", options, entries=list(range(len(texts))), values=texts
    )
    try:
        return choice.columns()
    except ValueError as error:
        raise AnnotatorError(f"{table.path}: {error}.") from None


def _holds_other_data(texts: Sequence[str], values: Ints) -> bool:
    """Tells choices, comments or sizes from an attribute with slips or with probabilities."""
    invalid = [number(texts[row]) for row in np.flatnonzero(values == INVALID).tolist()]
    valid = int(((values >= NO) | (values == MINUS_ONE)).sum())
    if len(invalid) <= valid or (len(values) == 1 and not invalid[0] > 1):
        return False
    # A measure such as a pixel's size repeats, and probabilities seldom do.
    repeats = not valid and len(set(invalid)) * REPEATS <= len(invalid)
    return repeats or not all(abs(value) <= 1 for value in invalid)


def _has_third_option(texts: Sequence[str], values: Ints) -> bool:
    """Tells `yes`, `no` and `maybe` from a yes/no field with slips, which are seldom repeated."""
    others = Counter(folded(texts[row]) for row in np.flatnonzero(values == INVALID).tolist())
    return bool(others) and all(
        count > 1 and text.isalpha() and not get_close_matches(text, ("yes", "no", "true", "false"))
        for text, count in others.items()
    )


def _refuse_repeated_rows(table: TextTable, source: Source) -> None:
    first: dict[tuple[str, str, str], int] = {}
    for row, entry in enumerate(source.entries):
        key = entry.id, entry.image, entry.author
        if (entry.id or not entry.box) and first.setdefault(key, row) != row:
            line = table.lines[first[key]]
            column = table.find("id" if entry.id else "image")
            raise table.error(row, column, f"“{entry.id or entry.image}” is on row {line} already")
