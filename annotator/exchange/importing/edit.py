"""Turns a source that has been matched to a project into one edit."""

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.exchange.importing.answers.authors import by_author, is_shared
from annotator.exchange.importing.answers.columns import import_answers, import_categories
from annotator.exchange.importing.answers.disagreements import (
    NamedCell,
    clash_warnings,
    stand_beside,
)
from annotator.exchange.importing.answers.second_looks import import_second_looks
from annotator.exchange.importing.items import import_images, import_items
from annotator.exchange.importing.matching import Matches
from annotator.exchange.importing.options import ImportOptions
from annotator.exchange.importing.terms import entry_categories, import_rules, import_terms
from annotator.exchange.importing.vectors import add_vectors, wild_value_warnings
from annotator.formats.shared.source import Source
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.kinds import ATTRIBUTES, TAGS, VOCABULARIES, SheetKind, sheet_of
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE

MAX_CELLS = 2_000_000_000


def import_source(
    draft: Draft, source: Source, matches: Matches, options: ImportOptions
) -> list[str]:
    """Fill in the draft with everything that a matched source holds, and return warnings."""
    if source.schema:
        apply_schema(draft, source.schema)
    draft.edit.title = f"import {source.name}"
    terms = import_terms(draft, source)
    import_images(draft, source, matches.images)
    _refuse_too_many_cells(draft, len(matches.new_items))
    warnings = import_items(draft, source, matches)
    categories = entry_categories(draft, source)
    with_people = set[NamedCell]()
    rows = entry_rows(draft.labels, matches)
    for what in SheetKind:
        for own, own_rows in by_author(draft, source, source.columns[what], rows[what]):
            with_people |= import_answers(
                draft, what, own, terms[what], own_rows, options.absent_is_no, options.replace
            )
            if what.has_items:
                with_people |= import_categories(
                    draft, source, categories, own_rows, options.replace
                )
    if homeless := sum(
        int((rows[TAGS][own.entries] == NONE).sum()) for own in source.columns[TAGS]
    ):
        warnings.append(f"{counted(homeless, 'tag')} skipped, on rows that have no image.")
    warnings += import_second_looks(draft, source.second_looks, rows)
    warnings += import_rules(draft, source, terms[ATTRIBUTES])
    with_files = set[NamedCell]()
    for vocabulary in VOCABULARIES:
        shared = is_shared(source, rows[sheet_of(vocabulary)])
        with_files |= stand_beside(draft, vocabulary, shared, options.replace)
    warnings += clash_warnings(with_people, with_files)
    if source.vectors is not None:
        # A row of NaN has no features.
        known = np.flatnonzero(~np.isnan(source.vectors).any(axis=1))
        new = np.intersect1d(matches.new_items, known).astype(np.int64)
        add_vectors(draft, "items", matches.item_rows[new], source.vectors[new])
        ids = [entry.id or f"row {row}" for row, entry in enumerate(source.entries, 1)]
        warnings += wild_value_warnings([ids[row] for row in known], source.vectors[known])
    return warnings


def entry_rows(labels: Labels, matches: Matches) -> dict[SheetKind, Ints]:
    """For each entry its item, and the image that gets its tags: its own, or else its item's."""
    images = matches.image_rows.copy()
    items = matches.item_rows
    unnamed = (images == NONE) & (items != NONE) & (items < len(labels.items))
    images[unnamed] = labels.items.image[items[unnamed]]
    return {ATTRIBUTES: items, TAGS: images}


def _refuse_too_many_cells(draft: Draft, new_items: int) -> None:
    sizes = {ATTRIBUTES: draft.size("items") + new_items, TAGS: draft.size("images")}
    for what, size in sizes.items():
        if size * draft.size(what) > MAX_CELLS:
            raise AnnotatorError(f"a project can have at most {MAX_CELLS:,} cells of {what}.")
