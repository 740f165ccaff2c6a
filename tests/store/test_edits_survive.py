"""Any sequence of edits, undo, redo and reopening, against a plain model of the result."""

import copy
import tempfile
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES, How
from annotator.project import OpenProject
from tests.helpers import answers, load

NAMES = st.sampled_from(["a", "b", "c", "d; DROP TABLE items", "ü'"])
PICK = st.integers(0, 50)


class Session(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = OpenProject(Path(self.folder.name) / "p.annot", create=True)
        self.states = [{"items": {}, "attributes": [], "cells": {}, "tags": {}}]
        self.place = self.files = 0

    def teardown(self):
        self.project.close()
        self.folder.cleanup()

    @property
    def now(self):
        return self.states[self.place]

    def record(self, state, happened):
        if happened:
            self.states[self.place + 1 :] = [state]
            self.place += 1
        else:
            assert state == self.now

    def row(self, name):
        items = self.project.labels.items
        return np.flatnonzero((items.id == name) & ~items.removed)

    def first_few(self, kind, pick):
        return list(self.now[kind])[pick % len(self.now[kind])]

    @rule(
        name=NAMES, values=st.dictionaries(st.sampled_from("pqrs"), st.integers(0, 1), min_size=1)
    )
    def import_table(self, name, values):
        state = copy.deepcopy(self.now)
        before = self.project.revision
        self.files += 1
        rows = "".join(f"{item},{item}.jpg,{value}\n" for item, value in values.items())
        load(self.project, f"id,image,{name}\n{rows}", f"{self.files}.csv", replace=True)
        state["attributes"] += [name] * (name not in state["attributes"])
        for item, value in values.items():
            state["items"].setdefault(item, ("", ""))
            if state["cells"].get((item, name), (0, "file"))[1] == "file":
                state["cells"][item, name] = value, "file"
        self.record(state, self.project.revision != before)

    @precondition(lambda self: self.now["items"] and self.now["attributes"])
    @rule(
        picks=st.lists(PICK, min_size=1),
        column=PICK,
        value=st.sampled_from([YES, NO, OPEN, CANNOT_TELL]),
    )
    def tick(self, picks, column, value):
        state = copy.deepcopy(self.now)
        name = self.first_few(ATTRIBUTES, column)
        items = {self.first_few("items", pick) for pick in picks}
        for item in items:
            state["cells"].pop((item, name), None)
            if value >= NO:
                state["cells"][item, name] = value, "person"
        rows = np.concatenate([self.row(item) for item in items])
        columns = np.array([self.project.labels.attributes.find(name)])
        self.record(state, self.project.edit(operations.answer, ATTRIBUTES, rows, columns, value))

    @precondition(lambda self: self.now["attributes"])
    @rule(column=PICK, new=NAMES)
    def rename_or_delete_attribute(self, column, new):
        state = copy.deepcopy(self.now)
        old = self.first_few(ATTRIBUTES, column)
        row = self.project.labels.attributes.find(old)
        delete = new in state["attributes"]
        state["attributes"] = [
            new if n == old else n for n in state["attributes"] if not (delete and n == old)
        ]
        state["cells"] = {
            (item, new if name == old else name): cell
            for (item, name), cell in state["cells"].items()
            if not (delete and name == old)
        }
        if delete:
            self.record(state, self.project.edit(operations.delete_terms, ATTRIBUTES, [row]))
        else:
            self.record(state, self.project.edit(operations.rename_term, ATTRIBUTES, row, new))

    @rule()
    def reverse_attributes(self):
        state = copy.deepcopy(self.now)
        state["attributes"].reverse()
        rows = self.project.labels.attributes.live()[::-1].tolist()
        self.record(state, self.project.edit(operations.reorder_terms, ATTRIBUTES, rows))

    @precondition(lambda self: self.now["items"])
    @rule(
        pick=PICK,
        action=st.sampled_from(["delete", "note", "category", "tag"]),
        text=st.sampled_from("xy"),
    )
    def change_item(self, pick, action, text):
        state = copy.deepcopy(self.now)
        item = self.first_few("items", pick)
        rows = self.row(item)
        edit = self.project.edit
        category, note = state["items"][item]
        if action == "delete":
            del state["items"][item]
            state["cells"] = {key: cell for key, cell in state["cells"].items() if key[0] != item}
            self.record(state, edit(operations.delete_items, rows))
        elif action == "note":
            state["items"][item] = category, text
            self.record(state, edit(operations.set_note, rows[0], text))
        elif action == "category":
            state["items"][item] = text, note
            self.record(state, edit(operations.set_categories, rows, [text], How.TICKED))
        else:
            state["tags"][f"{item}.jpg", text] = YES
            self.record(state, edit(operations.tag, self.project.labels.items.image[rows], [text]))

    @rule()
    def undo(self):
        assert bool(self.project.undo()) == (self.place > 0)
        self.place = max(self.place - 1, 0)

    @rule()
    def redo(self):
        assert bool(self.project.redo()) == (self.place < len(self.states) - 1)
        self.place = min(self.place + 1, len(self.states) - 1)

    @rule()
    def reopen(self):
        self.project.close()
        self.project = OpenProject(self.project.path)

    @invariant()
    def matches(self):
        labels = self.project.labels
        live = self.project.labels.items.live()
        assert answers(self.project) == {key: cell[0] for key, cell in self.now["cells"].items()}
        assert answers(self.project, TAGS) == self.now["tags"]
        assert list(labels.attributes.name[labels.attributes.live()]) == self.now["attributes"]
        details = zip(labels.category_names(live), labels.items.note[live], strict=True)
        assert dict(zip(labels.items.id[live], details, strict=True)) == self.now["items"]


TestSession = Session.TestCase
TestSession.settings = settings(max_examples=80, stateful_step_count=40, deadline=None)
