"""A split project of format 3, whose parts have work that was never merged. Never made again.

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

import pytest

from annotator.labels.kinds import TAGS
from annotator.project import OpenProject
from tests.helpers import answers, chosen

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


@pytest.fixture
def team(tmp_path):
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
