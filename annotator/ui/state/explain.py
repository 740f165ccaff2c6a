"""What a cell holds and why, in words."""

import numpy as np

from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import DISPUTED, OPEN, YES, contenders
from annotator.labels.views.rule_texts import rule_texts
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.theme import percent


def rules_on(labels: Labels, attribute: int) -> list[str]:
    """The texts of the rules that involve an attribute."""
    return [rule.text for rule in rule_texts(labels) if attribute in rule.attributes]


def row_caption(labels: Labels, what: SheetKind, row: int) -> str:
    """An item's category and id, or an image's name."""
    category = labels.category_names(np.array([row]))[0] if what.has_items else ""
    return " · ".join(filter(None, [category, labels.row_names(what)[row]]))


def opinions(labels: Labels, what: SheetKind, row: int, term: int) -> str:
    """Who said what of a cell, such as "ann yes, bob no"."""
    records = labels.sheets[what].records(term)
    said = contenders(records, len(labels.sheets[what].values))
    said = said.only(said.rows == row)
    return ", ".join(
        f"{records[r].author} {'yes' if v == YES else 'no'}"
        for r, v in zip(said.records, said.values, strict=True)
    )


def explain(workspace: Workspace, what: SheetKind, row: int, term: int) -> str:
    """A description of what a cell holds and where that came from."""
    cell = workspace.cells(what, np.array([row]), np.array([term]))
    labels = workspace.labels
    name = labels.terms(what).name[term]
    said = "yes" if cell.known[0, 0] == YES else "no"
    if cell.hows[0, 0] == DISPUTED:
        return f"{name}: people disagree ({opinions(labels, what, row, term)})"
    if cell.free[0, 0]:
        state = "open" if cell.askable[0, 0] else "can't tell"
        estimate = percent(cell.estimates[0, 0])
        return f"{name}: {state}" + (f", estimated {estimate}" if estimate else "")
    if cell.answers[0, 0] == OPEN:
        return "\n".join([f"{name}: {said}, by a rule", *rules_on(labels, term)])
    sheet = labels.sheets[what]
    record = sheet.records(term)[sheet.deciding(term)[row]]
    text = f"{name}: {said} ({record.how.name.lower()}, {record.author})"
    return (
        "\n".join([text, "It breaks a rule:", *rules_on(labels, term)])
        if cell.broken[0, 0]
        else text
    )
