"""A source's attributes, categories and tags, and the rules that it declares."""

from collections import defaultdict
from itertools import groupby

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.exchange.importing.answers.text_columns import blank_fields
from annotator.formats.shared.source import Source, SourceColumn
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.rule_operations import refuse_contradictions
from annotator.labels.fields.field import MOST_OPTIONS, option_name
from annotator.labels.kinds import ATTRIBUTES, TAGS, VOCABULARIES, SheetKind
from annotator.labels.natives import with_native
from annotator.labels.rules.tag_tree import with_parents
from annotator.labels.tables import NONE, folded


def import_terms(draft: Draft, source: Source) -> dict[SheetKind, list[int]]:
    """Add the source's new terms, and return the term of each of its columns."""
    choices = {folded(column.group) for column in source.columns[ATTRIBUTES]}
    blank = [row for name, row in blank_fields(draft.labels).items() if name in choices]
    draft.set(ATTRIBUTES, blank, removed=True)
    targets = {what: _targets(draft, what, source.columns[what]) for what in SheetKind}
    draft.terms(TAGS, with_parents(column.name for column in source.columns[TAGS]))
    names = (column.name for column in source.columns[ATTRIBUTES])
    placed = dict(zip(names, targets[ATTRIBUTES], strict=True))
    for vocabulary in VOCABULARIES:
        declared = {n: record for (kind, n), record in source.terms.items() if kind == vocabulary}
        known = placed if vocabulary is ATTRIBUTES else {}
        others = [name for name in declared if name not in known]
        known = known | dict(zip(others, draft.terms(vocabulary, others), strict=True))
        rows = [known[name] for name in declared]
        extras = draft.preview(vocabulary).extra[rows]
        records = zip(extras, declared.values(), strict=True)
        draft.set(vocabulary, rows, extra=[with_native(e, source.family, r) for e, r in records])
    return targets


def _targets(draft: Draft, what: SheetKind, columns: list[SourceColumn]) -> list[int]:
    targets = []
    for group, run in groupby(columns, lambda column: column.group):
        names = [column.name for column in run]
        if not group:
            targets += draft.terms(what, names)
            continue
        targets += draft.options(group, [option_name(group, name) for name in names])
        if len(draft.choice(group).options) > MOST_OPTIONS:
            raise AnnotatorError(f"“{group}” would have more than {MOST_OPTIONS} options.")
    return targets


def entry_categories(draft: Draft, source: Source) -> Ints:
    """Add the entries' new categories, and return each one's category or NONE."""
    named = np.array([bool(entry.category) for entry in source.entries], bool)
    categories = np.full(len(named), NONE)
    names = (entry.category for entry in source.entries if entry.category)
    categories[named] = draft.terms("categories", names)
    return categories


def import_rules(draft: Draft, source: Source, targets: list[int]) -> list[str]:
    """Add the source's "does not apply" rules, and return warnings.

    Only new attributes get them, so a rule that a person deleted does not come back.
    """
    columns = source.columns[ATTRIBUTES]
    old = len(draft.labels.attributes)
    new = {c.name: (row, c.group) for c, row in zip(columns, targets, strict=True) if row >= old}
    if not source.bars:
        return []
    named = defaultdict(list)
    for name, (row, group) in new.items():
        named[name].append(row)
        named[group].append(row)
    bars = list(dict.fromkeys((row, kind) for name, kind in source.bars for row in named[name]))
    try:
        with draft.attempt():
            categories = draft.terms("categories", [category for _, category in bars])
            draft.add("rules", len(bars), attribute=[row for row, _ in bars], category=categories)
            refuse_contradictions(draft)
    except AnnotatorError as error:
        return [f"The file's rules were left out, as they contradict the project's: {error}"]
    return []
