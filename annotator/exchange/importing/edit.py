"""Turns a source that has been matched to a project into one edit."""

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.exchange.importing.answers import import_answers
from annotator.exchange.importing.authors import by_author
from annotator.exchange.importing.choices import (
    new_option_warnings,
    replace_earlier_choices,
    yielding_to_people,
)
from annotator.exchange.importing.items import import_images, import_items
from annotator.exchange.importing.matching import Matches
from annotator.exchange.importing.second_looks import import_second_looks
from annotator.exchange.importing.terms import import_rules, import_terms
from annotator.exchange.importing.vectors import add_vectors, wild_value_warnings
from annotator.formats.shared.source import Source
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE

MAX_CELLS = 2_000_000_000


def import_source(
    draft: Draft,
    source: Source,
    matches: Matches,
    absent_is_no: bool = False,
    defaults_open: bool = False,
) -> list[str]:
    """Fill in the draft with everything that a matched source holds, and return warnings."""
    if source.schema:
        apply_schema(draft, source.schema)
    draft.edit.title = f"import {source.name}"
    terms = import_terms(draft, source)
    import_images(draft, source, matches.images)
    _refuse_too_many_cells(draft, len(matches.new_items))
    warnings = import_items(draft, source, matches)

    rows = {ATTRIBUTES: matches.item_rows, TAGS: _tagged_images(draft.labels, matches)}
    for what in SheetKind:
        columns = source.columns[what]
        if what.has_items:
            columns, notes = yielding_to_people(draft.labels, columns, terms[what], rows[what])
            warnings += notes + new_option_warnings(draft.labels, columns, terms[what])
        for own, own_rows in by_author(draft, source, what, columns, rows[what]):
            warnings += import_answers(
                draft, what, own, terms[what], own_rows, absent_is_no, defaults_open
            )
    warnings += replace_earlier_choices(draft, source.columns[ATTRIBUTES], terms[ATTRIBUTES])
    warnings += import_second_looks(draft, source.second_looks, matches.item_rows)
    warnings += import_rules(draft, source, terms[ATTRIBUTES])
    if source.vectors is not None:
        new = matches.new_items
        add_vectors(draft, "items", matches.item_rows[new], source.vectors[new])
        ids = [entry.id or f"row {row}" for row, entry in enumerate(source.entries, 1)]
        warnings += wild_value_warnings(ids, source.vectors)
    return warnings


def _tagged_images(labels: Labels, matches: Matches) -> Ints:
    """For each entry, the image that gets its tags: the one it names, or else its item's."""
    images = matches.image_rows.copy()
    items = matches.item_rows
    unnamed = (images == NONE) & (items != NONE) & (items < len(labels.items))
    images[unnamed] = labels.items.image[items[unnamed]]
    return images


def _refuse_too_many_cells(draft: Draft, new_items: int) -> None:
    sizes = {ATTRIBUTES: draft.size("items") + new_items, TAGS: draft.size("images")}
    for what, size in sizes.items():
        if size * draft.size(what) > MAX_CELLS:
            raise AnnotatorError(f"a project can have at most {MAX_CELLS:,} cells of {what}.")
