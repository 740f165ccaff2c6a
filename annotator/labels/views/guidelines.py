"""Reads guidelines and examples, and lays them out as HTML for the window and for printing."""

import html
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.fields.field import Field
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE

PictureSource: TypeAlias = Callable[[int], str]
"""Gives the address of an item's picture; empty if it has none."""


def guideline(labels: Labels, topic: Topic) -> str:
    if topic.attribute != NONE:
        return labels.attributes.definition[topic.attribute]
    if topic.category != NONE:
        return labels.categories.definition[topic.category]
    table = labels.guidelines
    rows = np.flatnonzero(~table.removed & (table.choice == topic.choice))
    # A merge may have brought a second one. Both are shown, in the same order in every copy.
    return "\n\n".join(sorted(set(table.text[rows]) - {""}))


def guideline_of(labels: Labels, what: SheetKind, key: int) -> str:
    """That of a field itself, or of a tag."""
    if what.has_items:
        return guideline(labels, Topic.of(labels.fields[key]))
    return labels.tags.definition[key]


def example_rows(labels: Labels, topic: Topic) -> Ints:
    """A topic's rows in the table of examples."""
    table = labels.examples
    about = table.choice == topic.choice
    for terms, rows, wanted in (
        (labels.attributes, table.attribute, topic.attribute),
        (labels.categories, table.category, topic.category),
    ):
        about &= (rows if wanted == NONE else terms.surviving(rows)) == wanted
    return np.flatnonzero(about & ~table.removed)


def example_items(labels: Labels, topic: Topic) -> list[int]:
    items = labels.examples.item[example_rows(labels, topic)]
    return list(dict.fromkeys(items[~labels.items.removed[items]].tolist()))


def conditions_text(labels: Labels, field: Field) -> str:
    """Where a field applies, in words; empty if it does everywhere."""
    parts = []
    for key, allowed in field.conditions:
        controller = labels.fields[key]
        parts.append(f"{controller.name} is {' or '.join(controller.options[v] for v in allowed)}")
    return f"Only where {' and '.join(parts)}." if parts else ""


def paragraph_html(text: str) -> str:
    escaped = html.escape(text).replace("\n", "<br>")
    return f"<p>{escaped}</p>" if text else ""


def topic_html(labels: Labels, topic: Topic, picture: PictureSource) -> str:
    """A topic's guideline and examples; empty if it has neither."""
    sources = filter(None, map(picture, example_items(labels, topic)))
    pictures = " ".join(f'<img src="{html.escape(source)}">' for source in sources)
    return paragraph_html(guideline(labels, topic)) + (f"<p>{pictures}</p>" if pictures else "")


def field_html(
    labels: Labels, field: Field, picture: PictureSource, every_option: bool = False
) -> str:
    """All that is said of a field and its options; empty if nothing is.

    Options with no guideline and no example are listed only with `every_option`.
    """
    parts = [topic_html(labels, Topic.of(field), picture)]
    if conditions := conditions_text(labels, field):
        parts.append(f"<p><i>{html.escape(conditions)}</i></p>")
    for value, option in enumerate(field.options if field.is_choice else ()):
        own = topic_html(labels, Topic.of(field, value), picture)
        if own or every_option:
            parts.append(f"<h4>{html.escape(option)}</h4>{own}")
    return "".join(parts)
