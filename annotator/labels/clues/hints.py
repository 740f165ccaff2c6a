"""Hints: what other models say of items and images. A hint is never an answer.

A source of hints is a row of `Sources`. What it says of an item or image lies in that row's `extra`
field, under the source's id. Removing a source therefore changes one row.
"""

import secrets
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.field_operations import fields_after
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES, TAGS, VOCABULARIES, SheetKind, TableName, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.natives import native, with_native
from annotator.labels.suggestions import Suggestions
from annotator.labels.tables import NONE, folded, member_name

HINTS = "hints"
"""The key of their records in `extra` fields."""
Term: TypeAlias = tuple[Vocabulary, int]
Said: TypeAlias = dict[str, float | dict[str, float]]
"""By the name of a field or tag in a source's own words: the chance of yes, or of some options."""


@dataclass
class Hints:
    """What one source says, by the project's rows."""

    fields: dict[int, Said] = field(default_factory=dict)
    tags: dict[int, Said] = field(default_factory=dict)
    boxes: dict[int, list[list[Any]]] = field(default_factory=dict)
    """By image, objects that are no items: x, y, width, height, kind and score."""

    def count(self) -> int:
        said = [*self.fields.values(), *self.tags.values(), *self.boxes.values()]
        return sum(map(len, said))


class HintSource(NamedTuple):
    name: str
    ids: tuple[str, ...]
    """Several if people have merged sources of one name."""
    meanings: dict[SheetKind, dict[str, Term]]
    """By folded name: the term that `field=option` stands for, and for a field one of its terms."""


def _meanings(labels: Labels) -> dict[SheetKind, dict[str, Term]]:
    of_fields: dict[str, Term] = {}
    for own in labels.fields:
        of_fields |= _field_meanings(own.name, own)
    return {ATTRIBUTES: of_fields, TAGS: {n: (TAGS, r) for n, r in labels.tags.by_name().items()}}


def _field_meanings(name: str, field: Field) -> dict[str, Term]:
    names = [member_name(name, option) for option in field.options] if field.is_choice else []
    terms = [(field.vocabulary, row) for row in field.terms.tolist()]
    return {folded(name): terms[0]} | dict(zip(map(folded, names), terms, strict=False))


def _records(labels: Labels) -> dict[int, dict[str, Any]]:
    records = {row: native(labels.sources.extra[row], HINTS) for row in labels.sources.live()}
    return {row: record for row, record in records.items() if record}


def hint_sources(labels: Labels) -> list[HintSource]:
    """A name means what it did when it was imported, whatever has been renamed since."""
    if not (records := _records(labels).values()):
        return []
    by_key: dict[int, Term] = {
        key: (vocabulary, survivor)
        for vocabulary in VOCABULARIES
        for key, survivor in zip(
            labels.terms(vocabulary).key.tolist(),
            labels.terms(vocabulary).survivor.tolist(),
            strict=True,
        )
        if survivor != NONE
    }
    sources: dict[str, HintSource] = {}
    for record in sorted(records, key=lambda own: (own["name"], own["id"])):
        source = sources.get(record["name"]) or HintSource(record["name"], (), _meanings(labels))
        for what in SheetKind:
            keys = record["keys"][what].items()
            source.meanings[what] |= {name: by_key[key] for name, key in keys if key in by_key}
        sources[source.name] = source._replace(ids=(*source.ids, record["id"]))
    return list(sources.values())


def said_by(source: HintSource, extra: str, part: str) -> Any:
    """The part `fields`, `tags` or `boxes` of a source's record in an `extra` field, or None."""
    records = native(extra, HINTS) if any(id in extra for id in source.ids) else {}
    return next((records[id][part] for id in source.ids if part in records.get(id, ())), None)


class HintTable(NamedTuple):
    """One source's hints for some rows of a sheet, as a sparse matrix with a column a value."""

    values: list[tuple[str, str]]
    """A field's name and an option's, or a yes/no field's or tag's and an empty text."""
    terms: list[Term | None]
    """What each stands for here, by its name."""
    fields: list[Term | None]
    """A term of the field that each is about."""
    rows: Ints
    places: Ints
    chances: Floats

    @classmethod
    def of(cls, source: HintSource, what: SheetKind, extras: Collection[str]) -> "HintTable":
        places: dict[tuple[str, str], int] = {}
        cells = [
            (row, places.setdefault((name, option), len(places)), chance)
            for row, extra in enumerate(extras)
            for name, option, chance in flattened(said_by(source, extra, part_of(what)) or {})
        ]
        meanings = source.meanings[what]
        spelt = (member_name(name, option) if option else name for name, option in places)
        rows, columns, chances = np.reshape(cells, (-1, 3)).T
        return cls(
            list(places),
            [meanings.get(folded(name)) for name in spelt],
            [meanings.get(folded(name)) for name, _ in places],
            rows.astype(int),
            columns.astype(int),
            chances.astype(np.float32),
        )


def part_of(what: SheetKind) -> str:
    return "fields" if what.has_items else "tags"


def flattened(said: Said) -> Iterator[tuple[str, str, float]]:
    """Rows of a name, an option or an empty text, and a chance."""
    for name, own in said.items():
        chances = own if isinstance(own, dict) else {"": own}
        yield from ((name, option, chance) for option, chance in chances.items())


def hinted_objects(labels: Labels) -> Suggestions:
    """The boxes that the sources have found."""
    found = [
        (image, *box)
        for source in hint_sources(labels)
        for image in labels.images.live().tolist()
        for box in said_by(source, labels.images.extra[image], "boxes") or ()
    ]
    table = np.array(found, object).reshape(-1, 7)
    images = table[:, 0].astype(int)
    boxes = table[:, 1:5].astype(float)
    categories = np.full(len(table), NONE)
    return Suggestions(images, boxes, categories, table[:, 5], table[:, 6].astype(float))


def add_hints(draft: Draft, name: str, hints: Hints, replace: bool = False) -> list[str]:
    """Add to the source of this name, or `replace` it. Returns the names that mean nothing here."""
    records = _records(draft.labels)
    rows = [row for row, record in records.items() if record["name"] == name]
    blank: dict[str, Any] = {
        "name": name,
        "id": secrets.token_hex(6),
        "keys": {what: {} for what in SheetKind},
    }
    record = records[rows[0]] if rows and not replace else blank
    unknown = _note_meanings(draft, hints, record["keys"])
    extra = with_native("", HINTS, record)
    if record is blank:
        draft.set("sources", rows, removed=True)
        draft.add("sources", 1, extra=extra)
    else:
        draft.set("sources", rows[0], extra=extra)
    outdated = {records[row]["id"] for row in rows if replace}
    parts: dict[str, TableName] = {"fields": "items", "tags": "images", "boxes": "images"}
    for part, table in parts.items():
        if news := getattr(hints, part):
            extras = draft.preview(table).extra
            changed = [
                _with_hint(extras[row], record["id"], {part: own}, outdated)
                for row, own in news.items()
            ]
            draft.set(table, list(news), extra=changed)
    draft.edit.title = f"add hints from {name}"
    return unknown


def _with_hint(extra: str, id: str, news: dict[str, Any], outdated: set[str]) -> str:
    records = {own: record for own, record in native(extra, HINTS).items() if own not in outdated}
    return with_native(extra, HINTS, records | {id: records.get(id, {}) | news})


def _note_meanings(draft: Draft, hints: Hints, keys: Mapping[str, dict[str, int]]) -> list[str]:
    """Record by their keys the terms that a source's names stand for. Returns the other names."""
    fields = fields_after(draft)
    term_keys = {vocabulary: draft.preview(vocabulary).key for vocabulary in VOCABULARIES}
    options: dict[str, set[str]] = {}
    for said in hints.fields.values():
        for name, option, _ in flattened(said):
            options.setdefault(name, set()).add(option)
    unknown = []
    for name, given in options.items():
        if not (own := fields.find(name) or _field_with_options(fields.choices, given)):
            unknown.append(name)
            continue
        meanings = _field_meanings(name, own).items()
        keys[ATTRIBUTES].update({text: int(term_keys[v][row]) for text, (v, row) in meanings})
    tags = draft.preview(TAGS).by_name()
    for name in dict.fromkeys(name for said in hints.tags.values() for name in said):
        if folded(name) in tags:
            keys[TAGS][folded(name)] = int(term_keys[TAGS][tags[folded(name)]])
        else:
            unknown.append(name)
    return unknown


def _field_with_options(choices: Collection[Field], options: set[str]) -> Field | None:
    """The choice that has most of some options, which another model may call by another name."""
    counts = {own: sum(own.find(option) is not None for option in options) for own in choices}
    best = max(counts, key=counts.__getitem__, default=None)
    return best if best and 2 * counts[best] > len(options) else None


def remove_hints(draft: Draft, name: str) -> None:
    names = {row: record["name"] for row, record in _records(draft.labels).items()}
    rows = [row for row, own in names.items() if folded(own) == folded(name)]
    if not rows:
        known = first_few(sorted(set(names.values())), 12) or "none"
        raise AnnotatorError(f"There are no hints from “{name}”. The sources are: {known}.")
    draft.set("sources", rows, removed=True)
    draft.edit.title = f"remove the hints from {name}"
