"""What an import does for fields with options, beyond the answers of single columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from annotator.common.arrays import Ints, block
from annotator.common.errors import AnnotatorError
from annotator.exchange.importing.answers.disagreements import Clashes
from annotator.formats.shared.named_values import NamedValue
from annotator.formats.shared.source import Entry, Source, SourceColumn
from annotator.formats.tables.item_columns import kept_texts
from annotator.formats.tables.wide import WIDE
from annotator.formats.tables.wide_reader import BLANK
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.field import MOST_OPTIONS, Field, option_name
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.labels.records import DISPUTED, NO, YES, How
from annotator.labels.tables import NONE, folded


def adopt_text_columns(labels: Labels, source: Source) -> None:
    """Give a source the values of earlier tables' text columns that it makes choices."""
    specs = source.schema.fields if source.schema else []
    choices = {folded(own.name): (own.name, list(own.options)) for own in specs if own.options}
    for column in source.columns[ATTRIBUTES] if source.format == WIDE.name else ():
        if column.group and not labels.fields.find(column.group):
            _, options = choices.setdefault(folded(column.group), (column.group, []))
            options.append(option_name(column.group, column.name))
    rows = labels.items.live()
    texts = kept_texts(labels, rows) if choices else {}
    if not (adopted := {name: own for name, own in texts.items() if folded(name) in choices}):
        return
    entries = list(range(len(source.entries), len(source.entries) + len(rows)))
    for row in rows.tolist():
        kept = native(labels.items.extra[row], source.family)
        rest = {name: text for name, text in kept.items() if name not in adopted}
        author = "" if source.schema else labels.items.source[row]
        source.entries.append(Entry(labels.items.id[row], native=rest, author=author))
    for header, own in adopted.items():
        name, options = choices[folded(header)]
        try:
            columns = NamedValue(name, "choice", options, entries=entries, values=[*own]).columns()
        except ValueError as error:
            raise AnnotatorError(f"{source.files[0]}: {error}.") from None
        for column in columns:
            source.put(ATTRIBUTES, column)


def blank_fields(labels: Labels) -> dict[str, int]:
    """By folded name, the yes/no fields that came from an empty column, and are still empty."""
    return {
        name: row
        for name, row in labels.attributes.by_name().items()
        if native(labels.attributes.extra[row], WIDE.native_key).get(BLANK)
        and not labels.sheets[ATTRIBUTES].records(row)
    }


def _by_field(labels: Labels, columns: list[SourceColumn]) -> Iterator[tuple[Field, list[int]]]:
    """Each of the project's choices that the source gives, with the places of its columns."""
    places = defaultdict(list)
    for place, column in enumerate(columns):
        places[column.group].append(place)
    for name, own in places.items():
        if (field := labels.fields.find_choice(name)) and not field.is_category:
            yield field, own


def refuse_too_many_options(
    labels: Labels, columns: list[SourceColumn], targets: list[int]
) -> None:
    for field, places in _by_field(labels, columns):
        new = sum(targets[place] >= len(labels.attributes) for place in places)
        if len(field.options) + new > MOST_OPTIONS:
            raise AnnotatorError(f"“{field.name}” would have more than {MOST_OPTIONS} options.")


def yielding_to_people(
    labels: Labels, columns: list[SourceColumn], targets: list[int], rows: Ints
) -> tuple[list[SourceColumn], Clashes]:
    """The columns without the entries for which a person chose another option, and those."""
    sheet = labels.sheets[ATTRIBUTES]
    known = np.flatnonzero((rows != NONE) & (rows < len(sheet.values)))
    columns = list(columns)
    clashes = Clashes()
    for field, places in _by_field(labels, columns):
        given = np.full(len(rows), NONE)
        for place in places:
            given[columns[place].entries[columns[place].values == YES]] = targets[place]
        personal = block(sheet.values, rows[known], field.terms) == YES
        personal &= block(sheet.hows, rows[known], field.terms) > How.IMPORTED
        agrees = (personal & (field.terms == given[known, None])).any(axis=1)
        clashing = known[personal.any(axis=1) & ~agrees & (given[known] != NONE)]
        clashes.with_people |= {(name, field.name) for name in labels.items.id[rows[clashing]]}
        for place in places if len(clashing) else ():
            columns[place] = columns[place].without(clashing)
    return columns, clashes


def deny_earlier_choices(
    draft: Draft, columns: list[SourceColumn], targets: list[int], rows: Ints, overrule: bool
) -> None:
    """Say no to what files chose before, where the draft now chooses another option.

    With `overrule`, a choice that the file has made before counts too. `rows` are the entries'.
    """
    sheet = draft.labels.sheets[ATTRIBUTES]
    said = defaultdict[int, list[Ints]](list)
    chosen = defaultdict[int, list[Ints]](list)
    for record in draft.edit.records:
        if (record.what, record.author, record.how) == (
            ATTRIBUTES,
            draft.edit.author,
            How.IMPORTED,
        ):
            said[record.column].append(record.rows)
            chosen[record.column].append(record.rows[record.values == YES])
    for column, term in zip(columns, targets, strict=True) if overrule else ():
        chosen[term].append(rows[column.entries[column.values == YES]])
    for field, places in _by_field(draft.labels, columns):
        items = _joined(own for place in places for own in chosen[targets[place]])
        items = items[(items != NONE) & (items < len(sheet.values))]
        for term in field.terms.tolist():
            hows = sheet.hows[items, term]
            is_chosen = (sheet.values[items, term] == YES) & (hows == How.IMPORTED)
            stale = np.setdiff1d(
                items[is_chosen | (hows == DISPUTED)], _joined(said[term] + chosen[term])
            )
            draft.answer(ATTRIBUTES, term, stale, NO, How.IMPORTED)


def _joined(parts: Iterable[Ints]) -> Ints:
    return np.concatenate([np.arange(0), *parts])
