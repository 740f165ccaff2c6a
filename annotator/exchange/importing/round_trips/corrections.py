"""Takes from an export that has come back only what a person has changed in it."""

from collections.abc import Mapping
from itertools import compress
from typing import Literal

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.common.tasks import checkpoint
from annotator.common.wording import counted, first_few
from annotator.exchange.importing.round_trips.comparison import OTHER, ComparedColumn, source_places
from annotator.exchange.importing.round_trips.origin import Origin
from annotator.exchange.written_cells import WrittenColumn
from annotator.formats.files.spellings import spelt_values
from annotator.formats.shared.named_values import NamedValue
from annotator.formats.shared.source import Source, SourceColumn
from annotator.formats.tables.item_columns import LAYOUT
from annotator.labels.edits import operations
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.field_answers import choose
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import NO, OPEN, YES, How
from annotator.labels.tables import NONE, folded
from annotator.labels.views.field_cells import FieldCells


def keep_only_changes(
    draft: Draft, source: Source, origin: Origin, rows: Mapping[SheetKind, Ints]
) -> int:
    """Empty the source's unchanged cells, and return how many estimates it has left as they were.

    `rows` are the entries' in the project. A changed estimate stays in the source, as an answer.
    """
    unchanged = source.marks.count
    restored = []
    _drop_earlier_authors(draft.labels, source, rows[ATTRIBUTES])
    for compared in origin.columns:
        checkpoint()
        column = compared.column
        field, terms = _in_project(draft.labels, column)
        revisable = _answered_by_file(draft, column, terms, rows[column.what]) & origin.is_own
        if not column.what.has_items:
            _deny_withdrawn_tag(source, compared, rows[TAGS], revisable)
        dropped = compared.same & compared.guessed
        dropped[list(source.marks.confirmed.get(folded(column.name), ()))] = False
        corrected = compared.marked & compared.guessed & compared.changed
        unchanged += int((dropped & ~compared.marked).sum() - corrected.sum())
        _unmark(source, column, np.flatnonzero(corrected))
        if not column.what.has_items and len(
            gone := np.flatnonzero(compared.changed & (compared.said == NO))
        ):
            source.put(TAGS, SourceColumn(column.name, gone, np.full(len(gone), NO, np.int8)))
        if origin.is_own:
            # In an export with a column for each option, the option's name begins with its field's.
            names = {column.name, column.name.partition("=")[0]} & {*origin.export.layout.learnt}
            if names and (compared.guessed & compared.changed).any():
                source.corrected.setdefault(column.what, []).extend(names)
            restored += [
                f"{source.entries[entry].id or source.entries[entry].image} ({column.name})"
                for entry in np.flatnonzero(dropped & revisable).tolist()
            ]
            dropped |= _correct_answers(draft, compared, field, terms, rows[column.what], revisable)
        _empty(source, compared, dropped)
    if restored:
        source.warnings.append(
            "Its earlier corrections stay, since it only has the estimate again, in "
            f"{counted(len(restored), 'cell')}: {first_few(restored)}."
        )
    if origin.is_own:
        # Its layout is ours, and must not pass for that of a person's own table.
        source.header.pop(LAYOUT, None)
    return unchanged


def _drop_earlier_authors(labels: Labels, source: Source, items: Ints) -> None:
    """An export repeats who answered an earlier table. They did not make its corrections."""
    headers = [header for header, role in source.roles.items() if role == "author"]
    details = {folded(name): texts for name, texts in labels.details().items()} if headers else {}
    for header in headers:
        earlier = details.get(folded(header), ())
        for entry, item in zip(source.entries, items.tolist(), strict=True):
            if 0 <= item < len(earlier) and (entry.native or {}).get(header) == earlier[item]:
                entry.author = ""


def _deny_withdrawn_tag(
    source: Source, compared: ComparedColumn, images: Ints, revisable: Bools
) -> None:
    """A tag that an earlier version of the file added to a list, and this one lacks, is a no."""
    lists = np.array(source.tag_lists, np.int64)
    is_kept = np.isin(images, images[compared.said == YES])
    compared.said[lists[(revisable & ~is_kept & (compared.said == OPEN))[lists]]] = NO


def _unmark(source: Source, column: WrittenColumn, entries: Ints) -> None:
    """Make answers of some values that are marked, but no longer the estimates."""
    if not len(entries):
        return
    marks = source.marks.values.items()
    texts = next(
        own
        for (what, name), own in marks
        if (what, folded(name)) == (column.what, folded(column.name))
    )
    given = [texts[entry] for entry in entries.tolist()]
    if column.is_category:
        for entry, name in zip(entries.tolist(), given, strict=True):
            source.entries[entry].category = name
        return
    if not column.options:
        # A changed probability is still an estimate.
        is_answer = spelt_values(given) >= NO
        entries = entries[is_answer]
        given = list(compress(given, is_answer))
    kind: Literal["choice", "flag"] = "choice" if column.options else "flag"
    named = NamedValue(column.name, kind, list(column.options), entries=list(entries), values=given)
    for own in named.columns():
        source.put(column.what, own)


def _empty(source: Source, compared: ComparedColumn, dropped: Bools) -> None:
    """Make some entries' cells open. So are those that a tool has filled in with its default."""
    column = compared.column
    for entry in np.flatnonzero(dropped).tolist() if column.is_category else ():
        source.entries[entry].category = ""
    was_open = compared.is_known & (compared.written == OPEN) & (source.has_defaults != "no")
    columns = source.columns[column.what]
    for place in source_places(source, column):
        own = columns[place]
        filled = own.entries[own.is_default]
        entries = np.union1d(np.flatnonzero(dropped), filled[was_open[filled]])
        columns[place] = own.saying(entries, OPEN)


def _in_project(labels: Labels, column: WrittenColumn) -> tuple[Field | None, Ints]:
    """The choice that a column is, if any, and its terms. It has none if it is gone by now."""
    if column.options:
        field = labels.fields.find_choice(column.name)
        return field, field.terms if field else np.arange(0)
    term = labels.terms(column.what).find(column.name)
    return None, np.array([] if term is None else [term], np.int64)


def _answered_by_file(draft: Draft, column: WrittenColumn, terms: Ints, rows: Ints) -> Bools:
    """Whether each row's answer came from an earlier version of the file that is being imported."""
    size = len(draft.labels.table(column.what.row_table))
    sheet = draft.labels.sheet("categories" if column.is_category else column.what)
    # The spare last place is for entries that have no row yet.
    is_ours = np.zeros(size + 1, bool)
    for term in [NONE] if column.is_category else terms[:1].tolist():
        is_author = np.array([own.author == draft.edit.author for own in sheet.records(term)], bool)
        if is_author.any():
            shown = sheet.shown(term)
            shown = shown.only(shown.values >= (YES if column.options else NO))
            is_ours[shown.rows] = is_author[shown.records]
    return is_ours[np.minimum(rows, size)]


def _correct_answers(
    draft: Draft,
    compared: ComparedColumn,
    field: Field | None,
    terms: Ints,
    rows: Ints,
    revisable: Bools,
) -> Bools:
    """Replace the answers that a person has seen in the export and changed, as a second look does.

    An answer that has been given since stays, unless it is `revisable`.
    Returns the entries that need no import: those, and the answers that have merely come back.
    """
    labels = draft.labels
    column = compared.column
    entries = np.flatnonzero(
        (compared.written != OPEN)
        & ~compared.guessed
        & (compared.said != OPEN)
        & (rows != NONE)
        & (rows < len(labels.sheets[column.what].values))
    )
    done = np.zeros(len(rows), bool)
    if not len(terms):
        return done
    written = compared.written[entries]
    said = compared.said[entries]
    if field:
        cells = FieldCells(labels, Estimates(), rows[entries], np.array([field.key]))
        current = cells.answers[:, 0]
        values = [OTHER if (own := field.find(name)) is None else own for name in column.options]
        written, said = (
            np.array([*values, OTHER])[np.minimum(own, len(values))] for own in (written, said)
        )
    else:
        current = labels.sheets[column.what].values[rows[entries], terms[0]]
    changed = (said != current) & (said != OTHER) & ((current == written) | revisable[entries])
    # Several items can show the tags of one image.
    targets, first = np.unique(rows[entries[changed]], return_index=True)
    if field:
        choose(draft, field, targets, said[changed][first], How.CHECKED)
    for value in () if field else np.unique(said[changed][first]).tolist():
        own = targets[said[changed][first] == value]
        operations.answer(draft, column.what, own, terms, value, How.CHECKED)
    done[entries] = changed | (compared.same[entries] & (current != OPEN))
    return done
