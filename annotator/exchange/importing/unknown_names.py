"""Refuses the names in a table that would change the project by a slip of the pen."""

import math
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.exchange.importing.matching import Matches
from annotator.exchange.written_cells import WrittenCells
from annotator.formats.files.spellings import number, respelt
from annotator.formats.shared.source import Source
from annotator.formats.tables.long import LONG
from annotator.labels.fields.field import CATEGORY_NAME, option_name
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import YES
from annotator.labels.tables import folded

MOST_LISTED = 200
SLIP_LIKENESS = 0.75


class UnknownNames(AnnotatorError):
    """A table has options, fields or ids that the project lacks."""


def respell_categories(labels: Labels, source: Source) -> None:
    """Give back to categories such as `01` the spelling that a spreadsheet has taken from them."""
    known = labels.categories.name[labels.categories.live()].tolist()
    given = {entry.category for entry in source.entries} - {""}
    spellings = {name: respelt(name, known) for name in given}
    for entry in source.entries:
        entry.category = spellings.get(entry.category, "")


def refuse_unknown_names(labels: Labels, source: Source, matches: Matches, path: Path) -> None:
    """Raise `UnknownNames`, with every such name and the nearest known one."""
    lines = [*_options(labels, source), *_ids(labels, source, matches)]
    if source.format == LONG.name:
        lines += _columns(labels, source)
    _refuse(lines, path)


def refuse_names_since_export(
    labels: Labels, source: Source, exported: WrittenCells, path: Path
) -> None:
    """In an export that has come back, refuse what has been renamed since, and misspelt tags."""
    written = {(own.what, folded(own.name)) for own in exported.columns}
    tags = labels.tags.by_name()
    lines = []
    for what, columns in source.columns.items():
        terms = labels.terms(what).by_name()
        for name in dict.fromkeys(column.group or column.name for column in columns):
            if folded(name) in terms or (what.has_items and labels.fields.find(name)):
                continue
            if (what, folded(name)) in written:
                lines.append(f"“{name[:40]}” has been renamed or deleted since it was exported.")
            elif not what.has_items and get_close_matches(folded(name), tags, 1, SLIP_LIKENESS):
                lines.append(f"“{name[:40]}” is no tag.{_nearest(name, tags)}")
    _refuse(lines, path)


def _refuse(lines: list[str], path: Path) -> None:
    if lines:
        shown = lines[:MOST_LISTED]
        shown += [f"and {len(lines) - MOST_LISTED:,} more."] * (len(lines) > MOST_LISTED)
        raise UnknownNames("\n  ".join([f"{path} has names that the project lacks:", *shown]))


def _nearest(name: str, known: Iterable[str]) -> str:
    """The end of a line about an unknown name."""
    spellings = {folded(own): own for own in known}
    same = [own for own in spellings.values() if number(own) == number(name)]
    close = get_close_matches(folded(name), spellings, 1, cutoff=0)
    nearest = same or [spellings[own] for own in close]
    return f" The nearest is “{nearest[0]}”." if nearest else ""


def _options(labels: Labels, source: Source) -> Iterator[str]:
    entries = source.entries
    given = [(CATEGORY_NAME, entry.category, entry) for entry in entries[::-1] if entry.category]
    given += [
        (column.group, option_name(column.group, column.name), entries[place])
        for column in source.columns[ATTRIBUTES]
        for place in column.entries[column.values == YES][:1]
        if column.group
    ]
    for (name, option), entry in {(name, own): entry for name, own, entry in given}.items():
        field = labels.fields.find_choice(name)
        if field and field.find(option) is None:
            yield (
                f"“{option[:40]}”, given for {entry.id or entry.image}, is no option of "
                f"“{field.name}”.{_nearest(option, field.options)}"
            )


def _ids(labels: Labels, source: Source, matches: Matches) -> Iterator[str]:
    """A wide table brings new rows, unless they are known ones that have lost their zeros."""
    names = [source.entries[index].id for index in matches.new_items]
    known = labels.items.id[labels.items.live()].tolist() if names else []
    if source.format != LONG.name:
        listed = {entry.id for entry in source.entries}
        numbers = set(filter(math.isfinite, (number(own) for own in known if own not in listed)))
        names = [name for name in names if number(name) in numbers]
    for place, name in enumerate(names if len(known) else ()):
        # Finding the nearest of many ids is slow.
        is_sought = place * len(known) < 200_000 and place < MOST_LISTED
        yield f"“{name[:60]}” is no item.{_nearest(name, known) if is_sought else ''}"


def _columns(labels: Labels, source: Source) -> Iterator[str]:
    """A project that has no fields, or no tags, has none that could be misspelt."""
    fields = [field.name for field in labels.fields]
    for what, columns in source.columns.items():
        terms = labels.terms(what).name[labels.terms(what).live()].tolist()
        known = [*fields, *terms] if what.has_items else terms
        spelt = set(map(folded, known))
        for name in dict.fromkeys(column.group or column.name for column in columns):
            if known and folded(name) not in spelt:
                yield f"“{name[:40]}” is no {what.value_noun}.{_nearest(name, known)}"
