"""Any schema edits and answers on any sides, merged in any order, lose no answer and invent none.

Set ANNOTATOR_TEST_SEEDS to try more seeds.
"""

import copy
import itertools
import os
import random

import numpy as np
import pytest

from annotator.labels.edits import field_answers, field_operations, operations
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.estimates import Estimates
from annotator.labels.fields.schema import FieldSpec, Schema
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.labels import Labels
from annotator.labels.merge.change_times import ChangeTimes
from annotator.labels.merge.merger import Merger, OtherProject
from annotator.labels.merge.report import MOST_LISTED, MergeReport
from annotator.labels.records import CANNOT_TELL, DISPUTED, NO, OPEN, YES
from annotator.labels.views.field_cells import value_cells
from tests.exchange.team_model import DISPUTE, FLAGS, Event, Expected

ITEMS = ["a", "b"]
ROWS = np.arange(len(ITEMS))
COMMON = "other"
"""An option that several sides may add on their own. It is never renamed or taken away."""


class Side:
    """One copy of a project in memory, and the events that it knows of."""

    def __init__(self, clock):
        self.labels = Labels()
        self.times = ChangeTimes()
        self.events = set()
        self.author = "main"
        self.clock = clock

    def copy(self, author):
        other = Side(self.clock)
        other.labels, other.times = copy.deepcopy((self.labels, self.times))
        other.events = set(self.events)
        other.author = author
        return other

    def do(self, operation, *arguments):
        draft = Draft(self.labels, self.author)
        draft.edit.time = next(self.clock)
        operation(draft, *arguments)
        self.labels.apply(draft.edit)
        for change in draft.edit.changes:
            self.times.note(change.table, change.field, change.rows, draft.edit.time)
        return not draft.edit.empty

    def note(self, kind, subject, value=None, **rest):
        self.events.add(Event(next(self.clock), kind, subject, value, **rest))

    def add(self, field, names):
        """Add a choice or its options, yes/no fields, or tags."""
        title = Expected(self.events).names.get((field,), field)
        if field in FLAGS:
            self.do(operations.add_terms, TAGS if field == "tags" else ATTRIBUTES, names)
        else:
            self.do(apply_schema, Schema([FieldSpec(title, dict.fromkeys(names, ""))]))
        if (field,) not in Expected(self.events).names:
            self.note("name", (field,), field)
        for name in names:
            self.note("name", (field, name), name)

    def merge(self, other):
        """Merge another side in, and check that what this hides is listed."""
        report = MergeReport(self.labels)
        draft = Draft(self.labels, self.author)
        merger = Merger(draft, self.times, OtherProject("", other.labels, other.times, str))
        report.note_other(other.labels, merger.pairs)
        self.labels.apply(draft.edit)
        known = Expected(self.events).hidden() | Expected(other.events).hidden()
        self.events |= other.events
        expected = Expected(self.events)
        hidden = expected.hidden() - known
        notes = " ".join(report.warnings(self.labels))
        assert bool(notes) == bool(hidden)
        listed = {
            own.split(" (")[0]
            + own.split(",")[0].split("(")[-1].split("=")[-1].removeprefix("not ")
            for own in notes.partition(": ")[2].split("), ")
            if own
        }
        assert len(hidden) > MOST_LISTED or listed == {
            item + expected.names[own] for _, item, own in hidden
        }
        return draft.edit

    def shown(self):
        """By the names of field and item, the option's name, DISPUTE or None. And the options."""
        labels = self.labels
        found = {}
        for what in (ATTRIBUTES, TAGS):
            keys = labels.value_keys(what)
            cells = value_cells(labels, what, Estimates(), ROWS, keys)
            for place, key in enumerate(keys.tolist()):
                options = labels.fields[key].options if what.has_items else ("no", "yes")
                assert (cells.known[:, place] >= 0).tolist() == (
                    cells.answers[:, place] >= 0
                ).tolist()
                values = [
                    options[value] if value >= 0 else None for value in cells.answers[:, place]
                ]
                values = np.where(
                    cells.hows[:, place] == DISPUTED, DISPUTE, np.array(values, object)
                )
                found[labels.value_name(what, key)] = options, values.tolist()
        if len(kinds := labels.categories.live()) == 1:
            values = ["yes" if name else None for name in labels.category_names(ROWS)]
            found[f"category={labels.categories.name[kinds[0]]}"] = ("no", "yes"), values
        return found

    def check(self):
        expected = Expected(self.events)
        names = expected.names
        shown = self.shown()
        for (field,) in [own for own in names if len(own) == 1]:
            homes = {expected.home(own) for own in expected.options(field)} - {frozenset()}
            if field in FLAGS:
                for home in homes:
                    (option,) = [own for own in home if names[own] in shown]
                    assert shown.pop(names[option])[1] == [expected.flag(option, i) for i in ITEMS]
                continue
            wanted = [expected.choice(field, item) for item in ITEMS]
            if len(homes) == 1:
                # The last option of a choice is a yes/no field.
                (name,) = {f"{names[field,]}={names[own]}" for own in homes.pop()} & shown.keys()
                assert shown.pop(name)[1] == [home and "yes" for home in wanted]
            elif homes:
                options, values = shown.pop(names[field,])
                spelt = {
                    home: name for home in homes for own in home if (name := names[own]) in options
                }
                assert sorted(options) == sorted(spelt.values()) and len(spelt) == len(homes)
                assert values == [spelt.get(home, home) for home in wanted]
        assert not shown


def step(side, rng, fresh):
    """One random edit, through the project's own operations and as events."""
    expected = Expected(side.events)
    labels = side.labels
    field = rng.choice([own[0] for own in expected.names if len(own) == 1])
    by_name = {expected.names[own]: own for own in expected.options(field)}
    action = rng.choice(["answer"] * 7 + ["merge"] * 2 + ["add", "rename", "delete", "whole"])
    row = rng.randrange(len(ITEMS))
    said = {"item": ITEMS[row], "seen": frozenset(side.events)}
    rows = ROWS[[row]]

    if field in FLAGS:
        what = TAGS if field == "tags" else ATTRIBUTES
        terms = labels.terms(what)
        live = [own for own in terms.live().tolist() if terms.name[own] in by_name]
        if action == "add" or not live:
            return side.add(field, [fresh])
        term = rng.choice(live)
        option = by_name[terms.name[term]]
        if action == "answer":
            value = rng.choice([YES, YES, NO, NO, OPEN, CANNOT_TELL])
            settles = expected.flag(option, ITEMS[row]) == DISPUTE
            if side.do(operations.answer, what, rows, [term], value):
                for own in [option] if value == YES else expected.together(option):
                    side.note(
                        "answer", own, {YES: "yes", NO: "no"}.get(value), settles=settles, **said
                    )
        elif action == "delete":
            side.do(operations.delete_terms, what, [term])
            for own in expected.together(option):
                side.note("delete", own)
        elif action == "merge" and what is TAGS and (into := rng.choice(live)) != term:
            if side.do(operations.rename_term, TAGS, term, terms.name[into]):
                side.note("merge", option, by_name[terms.name[into]])
        else:
            side.do(operations.rename_term, what, term, fresh)
            side.note("name", option, fresh)
        return None

    choice = labels.fields.find(expected.names[field,])
    if not choice:
        return side.add(fresh, [f"{fresh} {number}" for number in range(3)])
    value, into = rng.sample(range(len(choice.options)), 2)
    option = by_name[choice.options[value]]
    is_common = option[1] == COMMON
    if action == "answer":
        value = rng.choice([value] * 6 + [OPEN, CANNOT_TELL])
        settles = expected.choice(field, ITEMS[row]) == DISPUTE
        if side.do(field_answers.choose, choice, rows, value):
            side.note("answer", (field,), option if value >= 0 else None, settles=settles, **said)
    elif action == "add":
        side.add(field, [rng.choice([fresh, COMMON])])
    elif action == "rename" and not is_common:
        side.do(field_operations.rename_option, choice, value, fresh)
        side.note("name", option, fresh)
    elif action == "merge" and not is_common and len(choice.options) > 2:
        side.do(field_operations.merge_options, choice, value, into)
        side.note("merge", option, by_name[choice.options[into]])
    elif action == "delete" and not is_common and len(choice.options) > 2:
        side.do(field_operations.delete_parts, [(choice, value)])
        for own in expected.together(option):
            side.note("delete", own)
    elif action == "whole" and not choice.is_category:
        if rng.random() < 0.3 and COMMON not in choice.options:
            side.do(field_operations.delete_parts, [(choice, None)])
            for own in expected.options(field):
                side.note("delete", own)
        else:
            side.do(field_operations.rename_field, choice, fresh)
            side.note("name", (field,), fresh)
    else:
        side.do(field_operations.move_option, choice, value, 1)
    return None


def start():
    base = Side(itertools.count(1))
    base.do(lambda draft: draft.add("images", len(ITEMS), name=ITEMS))
    base.do(lambda draft: draft.add("items", len(ITEMS), id=ITEMS, image=ROWS))
    base.add("category", ["cup", "pot", "pan"])
    base.add("colour", ["red", "navy", "blue", "teal"])
    base.add("yes/no", ["striped"])
    base.add("tags", ["sky", "air", "sea"])
    return base


@pytest.mark.parametrize("seed", range(int(os.environ.get("ANNOTATOR_TEST_SEEDS", 25))))
def test_no_answer_is_lost_or_invented(seed):
    rng = random.Random(seed)
    base = start()
    for number in range(rng.randrange(8)):
        step(base, rng, f"early{number}")
    sides = [base.copy(name) for name in ("main", "ann", "bob")]
    for number in range(rng.randrange(15, 50)):
        side, other = rng.sample(sides, 2)
        if rng.random() < 0.1:
            side.merge(other)
            side.check()
        else:
            step(side, rng, f"new{number}")
    for side in sides:
        side.check()

    results = []
    for first, *rest in rng.sample(list(itertools.permutations(sides)), 3):
        target = first.copy("target")
        edits = [target.merge(other) for other in rest]
        target.check()
        results.append({name: values for name, (_, values) in target.shown().items()})
        assert not target.merge(rest[0]).records
        for edit in reversed(edits):
            target.labels.revert(edit)
        assert target.shown() == first.shown()
    assert results[0] == results[1] == results[2]
