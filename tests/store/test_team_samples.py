"""A split project of format 3, whose parts have work that was never merged. Never made again.

Each test also runs on the same work, done in today's format.

The items are a to d, and every choice began as `red, navy, blue`. Bob only answered and tagged.

| Field | In the main copy | In Ann's part |
|---|---|---|
| merged | Navy merged into blue | a = navy |
| merged_over | The same; a was blue | a = navy |
| deleted | Navy deleted; a was red | a = navy |
| crossed | a = navy, b = blue; navy merged into blue | c = blue, d = navy; blue merged into navy |
| renamed | Renamed to hue; a = red | Green and pink added; a = green |
| conditioned | Renamed to shade | Only for shirts |
| fit | Added as yes/no; a = yes | Added as a choice; b = slim |
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import annotator
from annotator.labels.edits import field_operations, operations
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import TAGS
from annotator.labels.records import DISPUTED
from annotator.labels.views.guidelines import conditions_text
from annotator.project import OpenProject
from tests.helpers import answers, choose, chosen, field_cells, load, read_csv

ANSWERS = {
    "main": {
        "category": {"d": "shirt"},
        "merged_over": {"a": "blue"},
        "deleted": {"a": "red"},
        "crossed": {"a": "blue", "b": "blue"},
        "hue": {"a": "red"},
        "plain": {"d": "red"},
        "fit": {"a": "yes"},
    },
    "ann": {
        "category": {"a": "shirt", "d": "shirt"},
        "striped": {"a": "yes"},
        "merged": {"a": "navy"},
        "merged_over": {"a": "navy"},
        "deleted": {"a": "navy"},
        "crossed": {"c": "navy", "d": "navy"},
        "renamed": {"a": "green"},
        "plain": {"a": "red", "b": "navy", "d": "red"},
        "fit": {"b": "slim"},
    },
    "bob": {
        "category": {"b": "shoe", "d": "shoe"},
        "striped": {"b": "no"},
        "merged_over": {"a": "blue"},
        "deleted": {"a": "red"},
        "plain": {"a": "blue", "b": "navy", "c": "red", "d": "blue"},
    },
}


def redo_the_work(folder):
    """The same three projects, made in today's format."""
    choices = ["merged", "merged_over", "deleted", "crossed", "renamed", "conditioned", "plain"]
    schema = "; ".join(f"{name}: red, navy, blue" for name in choices)
    with OpenProject(folder / "main.annot", create=True) as main:
        load(main, "id,image\n" + "".join(f"{item},{item}.jpg\n" for item in "abcd"))
        main.edit(apply_schema, typed_schema(f"category: shirt, shoe; {schema}; striped"))
        answer(main, "d category shirt; d plain red; a merged_over blue; a deleted red")
        paths = main.split(folder, ["ann", "bob"], 1)
        field = main.labels.fields.find
        answer(main, "a crossed navy; b crossed blue; a renamed red")
        for name in ("merged", "merged_over", "crossed"):
            main.edit(field_operations.merge_options, field(name), 1, 2)
        main.edit(field_operations.delete_parts, [(field("deleted"), 1)])
        main.edit(field_operations.rename_field, field("renamed"), "hue")
        main.edit(field_operations.rename_field, field("conditioned"), "shade")
        main.edit(apply_schema, typed_schema("fit"))
        answer(main, "a fit yes")
    team = dict(zip(["ann", "bob"], paths, strict=True)) | {"main": main.path}
    with OpenProject(team["ann"]) as ann:
        ann.edit(apply_schema, typed_schema("renamed: green, pink; fit: slim, loose"))
        answer(ann, "a category shirt; a striped yes; a plain red; b plain navy; b fit slim")
        answer(ann, "a merged navy; a merged_over navy; a deleted navy; a renamed green")
        answer(ann, "c crossed blue; d crossed navy")
        field = ann.labels.fields.find
        ann.edit(field_operations.merge_options, field("crossed"), 2, 1)
        ann.edit(field_operations.set_conditions, field("conditioned"), {CATEGORY_FIELD: [0]})
        ann.edit(operations.tag, np.flatnonzero(ann.labels.images.name == "c.jpg"), ["studio"])
    with OpenProject(team["bob"]) as bob:
        answer(bob, "b category shoe; d category shoe; b striped no")
        answer(bob, "a plain blue; b plain navy; c plain red; d plain blue")
        bob.edit(operations.tag, np.flatnonzero(bob.labels.images.name == "c.jpg"), ["outdoor"])
    return team


def answer(project, text):
    for cell in text.split(";"):
        choose(project, *cell.split())


@pytest.fixture(params=["format 3", "today's format"])
def team(tmp_path, request):
    if request.param != "format 3":
        return redo_the_work(tmp_path)
    folder = Path(__file__).with_name("format-3-team")
    return {
        name: shutil.copy(folder / f"{name}.sqlite", tmp_path / f"{name}.annot") for name in ANSWERS
    }


def given(project, name):
    pairs = zip(project.labels.items.id, chosen(project, name), strict=True)
    return {item: option for item, option in pairs if option}


@pytest.mark.parametrize("name", ANSWERS)
def test_each_part_opens_whole(team, name):
    with OpenProject(team[name]) as project:
        found = {field.name: given(project, field.name) for field in project.labels.fields}
    assert {field: own for field, own in found.items() if own} == ANSWERS[name]


@pytest.mark.parametrize("order", [("ann", "bob"), ("bob", "ann")])
@pytest.mark.parametrize("opened_apart", [(), ("ann",), ("ann", "bob")])
def test_answers_merge_whichever_parts_have_been_migrated(team, order, opened_apart):
    for name in opened_apart:
        OpenProject(team[name]).close()
    with OpenProject(team["main"]) as project:
        for name in order:
            project.commit(project.plan_merge([team[name]]).edit)
        # Ann and Bob disagree on a, and Bob has changed d.
        assert given(project, "plain") == {"b": "navy", "c": "red", "d": "blue"}
        assert given(project, "category") == {"a": "shirt", "b": "shoe", "d": "shoe"}
        assert given(project, "striped") == {"a": "yes", "b": "no"}
        assert answers(project, TAGS) == {("c.jpg", "studio"): 1, ("c.jpg", "outdoor"): 1}
        project.undo()
        project.undo()
        assert given(project, "plain") == ANSWERS["main"]["plain"]


@pytest.mark.parametrize(("target", "other"), [("main", "ann"), ("ann", "main")])
def test_changes_to_the_schema_on_both_sides_lose_no_answer(team, target, other):
    with annotator.Project(team[target]) as project:
        report = " ".join(project.merge(team[other], team["bob"]))
        assert project.merge(team[other], team["bob"]) == [
            "People disagree in 2 cells. They are open until settled."
        ]
    with OpenProject(team[target]) as project:
        fields = project.labels.fields
        assert given(project, "merged") == given(project, "merged_over") == {"a": "blue"}

        assert field_cells(project, "deleted").free.all()
        assert (
            "1 answer kept but not shown, being on something deleted: a (deleted=navy, by ann)."
            in report
        )

        red, survivor = fields.find("crossed").options
        assert red == "red" and given(project, "crossed") == dict.fromkeys("abcd", survivor)

        assert fields.find("hue").options == ("red", "navy", "blue", "green", "pink")
        assert field_cells(project, "hue").hows[0, 0] == DISPUTED and not fields.find("renamed")

        assert (
            conditions_text(project.labels, fields.find("shade")) == "Only where category is shirt."
        )

        assert (given(project, "fit"), given(project, "fit (2)")) == ({"a": "yes"}, {"b": "slim"})
        assert "now “fit (2)”" in report
        project.undo()
        found = {field.name: given(project, field.name) for field in project.labels.fields}
        assert {field: own for field, own in found.items() if own} == ANSWERS[target]


def test_the_command_line_reports_the_merge_and_exports_both_namesakes(team, cli):
    report = cli("merge", str(team["main"]), str(team["ann"]))
    assert "a (deleted=navy, by ann)" in report and "“fit (2)”" in report
    cli("export", str(team["main"]), "out.csv", "--values", "answers")
    a, b = read_csv("out.csv")[:2]
    assert (a["fit"], a["fit (2)"], b["fit"], b["fit (2)"]) == ("1", "", "", "slim")


def test_undo_and_redo_reach_back_through_the_changes_to_the_schema(team):
    with OpenProject(team["main"]) as project:
        while "navy" not in project.labels.fields.find("crossed").options:
            project.undo()
        assert given(project, "crossed") == {"a": "navy", "b": "blue"}
        while project.undo():
            pass
        assert not len(project.labels.fields) and not project.labels.authors()
        while project.redo():
            pass
        found = {field.name: given(project, field.name) for field in project.labels.fields}
    assert {field: own for field, own in found.items() if own} == ANSWERS["main"]
