"""Rates by group, and the curves of the open cells, on simulated data."""

import numpy as np
import pytest

from annotator import Project
from annotator.labels.edits import field_answers
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.curves import open_line
from annotator.learn.evaluation.metrics import precision_recall
from tests.helpers import load, read_csv
from tests.quality.staged import Staged

TABLE = """id,category,colour,striped,split
a,cat,red,yes,train
b,cat,red,no,train
c,cat,blue,no,test
d,=dog,blue,,test
"""


def rates_of(staged, by):
    table = dict(staged.project.rates(by, {ATTRIBUTES: staged.estimates}))
    own = table["field"] != by
    return tuple(table[name][own] for name in ("share", "low", "high", "items"))


def test_answered_rates_are_exact_and_what_is_not_learnt_is_not_guessed(project, cli):
    load(project, TABLE, fields=("colour",))
    project.close()
    assert "8 rates" in cli("rates", project.path, "rates.csv")
    rows = read_csv("rates.csv")
    assert list(rows[0]) == ["group", "field", "option", "share", "low", "high", "items"]
    found = {tuple(row.values())[:3]: tuple(row.values())[3:] for row in rows}
    assert [*map(float, found["cat", "colour", "red"])] == [0.6667, 0.6666, 0.6667, 3]
    assert [*map(float, found["'=dog", "colour", "blue"])] == [1, 1, 1, 1]
    share, *interval = found["'=dog", "striped", "yes"]
    assert not share and [*map(float, interval)] == [0, 1, 1]
    with Project(project.path) as opened:
        by_split = opened.rates(by="Split").set_index(["group", "field", "option"])
        assert by_split.loc["test", "category", "cat"]["share"] == 0.5
        assert set(opened.rates(by="colour")["field"]) == {"category", "striped"}
        assert set(opened.rates(by="batch")["items"]) == {4}
    assert "but by" in cli("rates", project.path, "more.csv", "--by", "size", fails=True)


def test_tags_have_rates_too(project):
    load(project, "image,tags\na.png,sky;sea\nb.png,sky\n", absent_is_no=True)
    table = dict(project.rates(None))
    assert dict(zip(table["option"], table["share"], strict=True)) == {"sky": 1, "sea": 0.5}
    assert set(table["group"]) == {"all"}


def test_checks_correct_the_rates_of_estimated_groups(project):
    staged = Staged(project, count=4000, gap=2.5, overconfidence=3)
    # The second field follows the first exactly, and is answered for every item.
    project.edit(apply_schema, typed_schema("twin: a, b, c"))
    staged.check(400)
    guessed = staged.cells.completed[:, 0]
    twin = project.labels.fields.find("twin")
    project.edit(field_answers.choose, twin, np.arange(4000), guessed)
    true = np.array([np.bincount(guessed[staged.truth == own]) for own in range(3)])
    true = (true / true.sum(axis=1, keepdims=True)).ravel()
    share, low, high, items = rates_of(staged, "it")
    assert np.abs(np.eye(3).ravel() - true).max() > 0.15
    assert np.abs(share - true).max() < 0.08
    assert (low <= true).all() and (true <= high).all() and np.median(high - low) < 0.3
    assert items[::3].sum() == pytest.approx(4000, abs=2)


def test_the_curve_of_the_open_cells_is_near_their_true_one(project):
    staged = Staged(project, "", count=6000, gap=3)
    staged.check(300)
    scope = SheetSlice.whole(project.labels, ATTRIBUTES, staged.estimates)
    line = open_line("open", scope, staged.quality(), [0])
    free = staged.cells.free[:, 0]
    true = precision_recall(staged.truth[free] == 1, staged.chances[free, 1])
    assert line.curve.average_precision == pytest.approx(true.average_precision, abs=0.06)
    assert line.answers == free.sum()


def test_a_batch_without_answers_gets_no_narrow_rates(project):
    staged = Staged(project)
    staged.check(200)
    staged.add_items(300, blind=True)
    draft = Draft(project.labels, "simulated")
    draft.set("items", np.arange(2000, 2300), batch="new")
    project.commit(draft.edit)
    _, low, high, items = rates_of(staged, "batch")
    assert list(items) == [2000] * 3 + [300] * 3
    assert (high - low)[:3].max() < 0.2 and (high - low)[3:].min() > 0.9
