"""A source's attributes, categories and tags, and the rules that it declares."""

from collections import defaultdict

import numpy as np

from annotator.common.errors import AnnotatorError
from annotator.exchange.importing.answers.choices import blank_fields
from annotator.formats.shared.source import Source, SourceColumn
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.rule_operations import refuse_contradictions
from annotator.labels.fields.field import option_name
from annotator.labels.kinds import ATTRIBUTES, VOCABULARIES, SheetKind
from annotator.labels.natives import with_native
from annotator.labels.tables import folded


def import_terms(draft: Draft, source: Source) -> dict[SheetKind, list[int]]:
    """Add the source's new terms, and return the term of each of its columns."""
    attributes = draft.labels.attributes
    members = {
        (folded(attributes.group[row]), folded(attributes.name[row])): attributes.name[row]
        for row in attributes.live()
    }

    def name_of(column: SourceColumn) -> str:
        """A column's attribute name. In a group made here, it lacks the group's name in front."""
        key = folded(column.group), folded(option_name(column.group, column.name))
        return members.get(key, column.name) if column.group else column.name

    choices = {folded(column.group) for column in source.columns[ATTRIBUTES]}
    blank = [row for name, row in blank_fields(draft.labels).items() if name in choices]
    draft.set(ATTRIBUTES, blank, removed=True)
    targets = {what: draft.terms(what, map(name_of, source.columns[what])) for what in SheetKind}
    renamed = {column.name: name_of(column) for column in source.columns[ATTRIBUTES]}
    for vocabulary in VOCABULARIES:
        declared = {n: record for (kind, n), record in source.terms.items() if kind == vocabulary}
        names = [renamed.get(n, n) if vocabulary is ATTRIBUTES else n for n in declared]
        rows = draft.terms(vocabulary, names)
        extras = draft.preview(vocabulary, draft.labels.terms(vocabulary)).extra[rows]
        records = zip(extras, declared.values(), strict=True)
        draft.set(vocabulary, rows, extra=[with_native(e, source.family, r) for e, r in records])
    return targets


def import_rules(draft: Draft, source: Source, targets: list[int]) -> list[str]:
    """Add the source's groups and "does not apply" rules, and return warnings.

    Only new attributes get them, so a rule that a person deleted does not come back.
    """
    columns = source.columns[ATTRIBUTES]
    old = len(draft.labels.attributes)
    new = {c.name: (row, c.group) for c, row in zip(columns, targets, strict=True) if row >= old}
    if not source.bars and not any(group for _, group in new.values()):
        return []
    marks = len(draft.edit.additions), len(draft.edit.changes)
    # A group keeps the spelling that it has here.
    spelt = {folded(name): name for name in draft.labels.attributes.group}
    groups = [spelt.get(folded(group), " ".join(group.split())) for _, group in new.values()]
    draft.set(ATTRIBUTES, [row for row, _ in new.values()], group=groups)
    named = defaultdict(list)
    for name, (row, group) in new.items():
        named[name].append(row)
        named[group].append(row)
    bars = list(dict.fromkeys((row, kind) for name, kind in source.bars for row in named[name]))
    categories = draft.terms("categories", [category for _, category in bars])
    draft.add("rules", len(bars), attribute=np.array([row for row, _ in bars]), category=categories)
    try:
        refuse_contradictions(draft)
    except AnnotatorError as error:
        del draft.edit.additions[marks[0] :], draft.edit.changes[marks[1] :]
        return [f"The file's groups were left out, as they contradict the project's rules: {error}"]
    return []
