"""What a source holds, and what its import has added, in words."""

from collections import defaultdict
from typing import NamedTuple

from annotator.common.wording import counted, first_few
from annotator.exchange.importing.answers.defaults import untouched_defaults
from annotator.formats.registry import BY_NAME
from annotator.formats.shared.source import Source
from annotator.formats.tables.roles import ROLES
from annotator.labels.clues.hints import HINTS
from annotator.labels.edit import Edit
from annotator.labels.edits.field_answers import answers_in
from annotator.labels.fields.details import details_in
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind, TableName
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.labels.records import NO, YES


class Preview(NamedTuple):
    """A summary of a source in words, with counts of its unsaid cells and default values."""

    lines: list[str]
    absent: int
    """How many cells it says nothing about."""
    defaults: int
    untouched: int = 0
    """How many of the default values show no sign that anybody chose them."""


def preview(source: Source) -> Preview:
    if source.schema:
        fields = [spec.name for spec in source.schema.fields]
        return Preview(
            ["This is a schema.", f"{counted(len(fields), 'field')}: {first_few(fields, 6)}"], 0, 0
        )
    items = [entry for entry in source.entries if entry.is_item]
    missing = sum(note.file is None for note in source.images.values())
    shaped = sum(bool(entry.box or entry.shape) for entry in items)
    images = counted(len(source.images), "image") + (f" ({missing:,} not found)" if missing else "")
    shapes = f", {shaped:,} with shapes" if shaped else ""
    lines = [
        f"This is {BY_NAME[source.format].title}.",
        f"{images} and {counted(len(items), 'item')}{shapes}",
    ]
    declared = [name for vocabulary, name in source.terms if vocabulary == "categories"]
    names = {
        "category": [*(entry.category for entry in items), *declared],
        "field": [column.group or column.name for column in source.columns[ATTRIBUTES]],
        "tag": [column.name for column in source.columns[TAGS]],
        "author": [entry.author for entry in source.entries],
    }
    for noun, listed in names.items():
        if distinct := list(dict.fromkeys(filter(None, listed))):
            lines.append(f"{counted(len(distinct), noun)}: {first_few(distinct, 6)}")
    columns = [column for what in SheetKind for column in source.columns[what]]
    plain = [column for column in columns if not column.group]
    yeses, noes = (sum(int((c.values == value).sum()) for c in plain) for value in (YES, NO))
    counts = [f"{counted(yeses, 'yes')} and {counted(noes, 'no')}"] if plain else []
    if len(plain) < len(columns):
        choices = sum(int((c.values == YES).sum()) for c in columns if c.group)
        counts.insert(0, counted(choices, "chosen option"))
    if source.second_looks:
        counts.append(counted(len(source.second_looks), "second look"))
    if source.marks.count:
        counts.append(f"and {counted(source.marks.count, 'estimate')}, which are no answers")
    lines.append(", ".join(counts) or "No answers")
    if source.opinions or source.scores:
        lines.append("It has a model's scores. What they go with becomes hints, and not answers.")
    if details := [header for header, role in source.roles.items() if role == "text"]:
        lines.append(
            f"{counted(len(details), 'detail')} to show and learn from: {first_few(details, 6)}"
        )
    rows = {ATTRIBUTES: len(items), TAGS: len(source.images)}
    absent = sum(
        max(rows[what] - len(c.entries), 0)
        for what in SheetKind
        for c in source.columns[what]
        if not c.group
    )
    defaults = untouched = 0
    for what in SheetKind if source.has_defaults != "no" else ():
        for own, mask in zip(source.columns[what], untouched_defaults(source, what), strict=True):
            is_counted = own.values >= (YES if own.group else NO)
            defaults += int((is_counted & own.is_default).sum())
            untouched += int((is_counted & mask).sum())
    return Preview(lines, absent, defaults, untouched)


def describe_columns(source: Source) -> str:
    """What a wide table's columns were taken for, in a line; empty for other formats."""
    headers = defaultdict(list)
    for header, role in source.roles.items():
        headers[{"text": "detail"}.get(role, role) if role in ROLES else "box"].append(header)
    return "; ".join(f"{role}: {first_few(own, 8)}" for role, own in headers.items())


def added_clues(edit: Edit) -> str:
    """Such as "the detail “title”", or "hints from old.csv"; empty if it brings neither."""
    new = [own.columns["extra"] for own in edit.additions if own.table == "sources"]
    records = filter(None, (native(extra, HINTS) for extras in new for extra in extras))
    if sources := [record["name"] for record in records]:
        return f"hints from {first_few(sources)}"
    extras = [own.columns["extra"] for own in edit.additions if own.table == "items"]
    extras += [own.new for own in edit.changes if (own.table, own.field) == ("items", "extra")]
    names = [f"“{name}”" for name in details_in([text for own in extras for text in own[:100]])]
    return f"the detail{'s' * (len(names) > 1)} {first_few(names, 6)}" if names else ""


def added_text(edit: Edit, labels: Labels) -> str:
    """Such as "Added 12 images, 2 fields and 30 answers". `labels` have the edit."""

    def added(table: TableName) -> list[int]:
        additions = (addition for addition in edit.additions if addition.table == table)
        return [row for addition in additions for row in addition.rows.tolist()]

    attributes = set(added(ATTRIBUTES))
    own = [field for field in labels.fields if not field.is_category]
    new = [field for field in own if attributes.issuperset(field.terms.tolist())]
    images = len(added("images"))
    items = len(added("items"))
    counts = {
        "image": images,
        "item": items if items != images else 0,
        "field": len(new),
        "option": len(attributes) - sum(len(field.terms) for field in new),
        "category": len(added("categories")),
        "tag": len(added(TAGS)),
        "answer": answers_in(edit, labels),
    }
    parts = [counted(count, noun) for noun, count in counts.items() if count]
    parts += [clues] if (clues := added_clues(edit)) else []
    if not parts:
        return "Brought the project up to date"
    return "Added " + " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
