"""What an import does for fields with options, beyond the answers of single columns."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from annotator.common.arrays import Ints, block
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.formats.shared.named_values import NamedValue
from annotator.formats.shared.source import Entry, Source, SourceColumn
from annotator.formats.tables.item_columns import kept_texts
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.field import MOST_OPTIONS, Field, option_name
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.labels.records import NO, YES, How
from annotator.labels.tables import NONE, folded


def adopt_text_columns(labels: Labels, source: Source) -> None:
    """Give a schema's source the values of earlier tables' text columns that it makes fields."""
    specs = (
        {folded(spec.name): spec for spec in source.schema.fields if spec.options}
        if source.schema
        else {}
    )
    if not specs:
        return
    rows = labels.items.live()
    adopted = {
        name: texts for name, texts in kept_texts(labels, rows).items() if folded(name) in specs
    }
    for row in rows.tolist() if adopted else ():
        kept = native(labels.items.extra[row], source.family)
        rest = {name: text for name, text in kept.items() if name not in adopted}
        source.entries.append(Entry(labels.items.id[row], native=rest))
    for name, texts in adopted.items():
        spec = specs[folded(name)]
        entries = list(range(len(rows)))
        choice = NamedValue(
            spec.name, "choice", list(spec.options or ()), entries=entries, values=list(texts)
        )
        try:
            source.columns[ATTRIBUTES] += choice.columns()
        except ValueError as error:
            raise AnnotatorError(f"{source.files[0]}: line {spec.line}: {error}.") from None


def _by_field(labels: Labels, columns: list[SourceColumn]) -> Iterator[tuple[Field, list[int]]]:
    """Each of the project's choices that the source gives, with the places of its columns."""
    places = defaultdict(list)
    for place, column in enumerate(columns):
        places[column.group].append(place)
    for name, own in places.items():
        if (field := labels.fields.find_choice(name)) and not field.is_category:
            yield field, own


def new_option_warnings(
    labels: Labels, columns: list[SourceColumn], targets: list[int]
) -> list[str]:
    """A value that is no option yet is added, but may be a slip of the pen."""
    warnings = []
    for field, places in _by_field(labels, columns):
        new = [columns[place] for place in places if targets[place] >= len(labels.attributes)]
        if len(field.options) + len(new) > MOST_OPTIONS:
            raise AnnotatorError(f"“{field.name}” would have more than {MOST_OPTIONS} options.")
        if names := [option_name(column.group, column.name) for column in new]:
            warnings.append(f"New options of “{field.name}”: {first_few(names, 20)}.")
    return warnings


def yielding_to_people(
    labels: Labels, columns: list[SourceColumn], targets: list[int], rows: Ints
) -> tuple[list[SourceColumn], list[str]]:
    """The columns without the entries for which a person chose another option, and a warning."""
    sheet = labels.sheets[ATTRIBUTES]
    known = np.flatnonzero((rows != NONE) & (rows < len(sheet.values)))
    columns = list(columns)
    clashes = []
    for field, places in _by_field(labels, columns):
        given = np.full(len(rows), NONE)
        for place in places:
            given[columns[place].entries[columns[place].values == YES]] = targets[place]
        personal = block(sheet.values, rows[known], field.terms) == YES
        personal &= block(sheet.hows, rows[known], field.terms) > How.IMPORTED
        agrees = (personal & (field.terms == given[known, None])).any(axis=1)
        clashing = known[personal.any(axis=1) & ~agrees & (given[known] != NONE)]
        clashes += [f"{name} ({field.name})" for name in labels.items.id[rows[clashing]]]
        for place in places if len(clashing) else ():
            columns[place] = columns[place].without(clashing)
    warning = (
        "The file disagrees with a person, whose choice stays, in "
        f"{counted(len(clashes), 'field')}: {first_few(clashes)}."
    )
    return columns, [warning] if clashes else []


def replace_earlier_choices(
    draft: Draft, columns: list[SourceColumn], targets: list[int]
) -> list[str]:
    """Say no to what other files chose, where the draft now chooses. Returns warnings."""
    sheet = draft.labels.sheets[ATTRIBUTES]
    records = defaultdict(list)
    for record in draft.edit.records:
        records[record.what, record.column].append(record)
    replaced = 0
    for field, places in _by_field(draft.labels, columns):
        chosen = np.zeros(draft.size("items"), bool)
        for record in (r for place in places for r in records[ATTRIBUTES, targets[place]]):
            chosen[record.rows[record.values == YES]] = True
        rows = np.flatnonzero(chosen[: len(sheet.values)])
        for term in field.terms.tolist():
            stale = rows[
                (sheet.values[rows, term] == YES) & (sheet.hows[rows, term] == How.IMPORTED)
            ]
            for record in records[ATTRIBUTES, term]:
                stale = np.setdiff1d(stale, record.rows)
            draft.answer(ATTRIBUTES, term, stale, NO, How.IMPORTED)
            replaced += len(stale)
    return (
        [f"It replaces {counted(replaced, 'choice')} that files gave earlier."] if replaced else []
    )
