"""What a cell holds and why, in words."""

import posixpath
import re
from itertools import islice
from typing import NamedTuple

import numpy as np

from annotator.labels.fields.field import NOT_APPLICABLE
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import CANNOT_TELL, DISPUTED, NO, OPEN, UNSURE, YES, How
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import AnyCells, FieldCells
from annotator.labels.views.guidelines import conditions_text
from annotator.labels.views.rule_texts import rule_texts
from annotator.ui.state.document import Document
from annotator.ui.state.live_estimates import LiveEstimates
from annotator.ui.widgets.theme import percent

DRAWN_ID = re.compile(r"@[0-9a-f]{10}$")
SAID = {YES: "yes", NO: "no", OPEN: "cleared", CANNOT_TELL: "can't tell"}


class Statement(NamedTuple):
    """One thing that somebody has said of a cell."""

    time: float
    text: str
    how: How
    author: str
    counts: bool
    """Whether it gives the cell a value, and has not been replaced."""


def rules_on(labels: Labels, what: SheetKind, key: int) -> list[str]:
    """The texts of the conditions and rules that involve a field."""
    if not what.has_items:
        return []
    field = labels.fields[key]
    own = set() if field.is_category else set(field.terms.tolist())
    texts = [rule.text for rule in rule_texts(labels) if own.intersection(rule.attributes)]
    return list(filter(None, [conditions_text(labels, field), *texts]))


def item_name(labels: Labels, item: int) -> str:
    """An item's id or, for a drawn one, whose id is random, its image and its number there."""
    items = labels.items
    image = int(items.image[item])
    if image == NONE or not DRAWN_ID.search(items.id[item]):
        return items.id[item]
    name = posixpath.splitext(labels.images.name[image])[0]
    return f"{name} ({np.count_nonzero(items.on(image) < item) + 1})"


def row_caption(labels: Labels, what: SheetKind, row: int) -> str:
    """An item's category and id, or an image's name."""
    category = labels.category_names(np.array([row]))[0] if what.has_items else ""
    name = item_name(labels, row) if what.has_items else labels.images.name[row]
    return " · ".join(filter(None, [category, name]))


def statements(labels: Labels, what: SheetKind, row: int, key: int) -> list[Statement]:
    """All that has been said of a cell, the newest first."""
    field = labels.fields[key] if what.has_items else None
    vocabulary = field.vocabulary if field else what
    sheet = labels.sheet(vocabulary)
    terms = labels.terms(vocabulary)
    shown = sheet.shown(key)
    counting = shown.records[(shown.rows == row) & (shown.hows != UNSURE)]
    found = []
    for place, record in enumerate(sheet.records(key)):
        for value in record.values[record.rows == row].tolist():
            text = SAID[value]
            counts = place in counting
            if field and field.is_choice and value >= NO:
                # An option that was merged goes by the name of the one that took it in.
                term = terms.survivor[record.column]
                option = terms.label[record.column if term == NONE else term]
                text = option if value == YES else f"not {option}"
            found.append(Statement(record.time, text, record.how, record.author, counts))
    return sorted(dict.fromkeys(found), key=lambda said: (-said.time, not said.counts))


def opinions(labels: Labels, what: SheetKind, row: int, key: int) -> str:
    """Who said what of a cell, such as "ann yes, bob no"."""
    said = statements(labels, what, row, key)
    return ", ".join(sorted(f"{one.author} {one.text}" for one in said if one.counts))


def estimate_text(cell: AnyCells, most: int = 3) -> str:
    """What the model makes of a single cell without seeing its answer; empty if nothing."""
    if not isinstance(cell, FieldCells) or not cell.fields[0].is_choice:
        chance = percent(cell.shown_chance[0, 0])
        return chance and f"{chance} yes"
    choice = cell.choice(0)
    chances = (choice.chances if choice.known[0] == OPEN else choice.estimates)[0]
    likeliest = np.argsort(-chances)[:most]
    options = cell.fields[0].options
    return ", ".join(f"{percent(chances[v])} {options[v]}" for v in likeliest if chances[v] > 0.005)


def explain(
    document: Document, estimates: LiveEstimates, what: SheetKind, row: int, key: int
) -> str:
    """A description of what a cell holds and where that came from."""
    cell = estimates.values(what, np.array([row]), np.array([key]))
    labels = document.labels
    name = labels.value_name(what, key)
    value = cell.known[0, 0]
    rules = rules_on(labels, what, key)
    if cell.hows[0, 0] == DISPUTED:
        return f"{name}: people disagree ({opinions(labels, what, row, key)})"
    if cell.completed[0, 0] == NOT_APPLICABLE:
        sureness = "probably does not" if value == OPEN else "does not"
        return "\n".join([f"{name}: {sureness} apply", *rules])
    if value == OPEN and cell.broken[0, 0]:
        return f"{name}: more than one option is on record ({opinions(labels, what, row, key)})"
    if value == OPEN:
        state = "open" if cell.askable[0, 0] else "can't tell"
        estimate = estimate_text(cell)
        return f"{name}: {state}" + (f", estimated {estimate}" if estimate else "")
    said = labels.fields[key].options[value] if what.has_items else SAID[value]
    if cell.answers[0, 0] == OPEN:
        return "\n".join([f"{name}: {said}, by a rule", *rules])
    given = (one for one in statements(labels, what, row, key) if one.counts and one.text == said)
    source = [How(cell.hows[0, 0]).name.lower(), *(one.author for one in islice(given, 1))]
    text = f"{name}: {said} ({', '.join(source)})"
    return "\n".join([text, "It breaks a rule:", *rules]) if cell.broken[0, 0] else text
