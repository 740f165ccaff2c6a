"""Files that earlier releases wrote. They are never made again."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

import annotator
from annotator.labels.estimates import Estimates
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import YES
from annotator.labels.views.aims import aim_of
from annotator.labels.views.guidelines import example_items
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.project import HoldsUnknownEstimates, ImportOptions, OpenProject
from annotator.project.questions import likely_mistakes
from tests.helpers import answers, choose, chosen


def copy_of(name, folder):
    return Path(shutil.copy(Path(__file__).with_name(name), folder / "old.annot"))


def mistakes(labels):
    columns = labels.attributes.live()
    scope = SheetSlice(labels, ATTRIBUTES, Estimates(), labels.items.live(), columns)
    return [(labels.items.id[row], labels.fields[key].name) for row, key in likely_mistakes(scope)]


def test_a_group_of_format_1_is_a_field_and_two_yeses_stay_on_record(tmp_path):
    with OpenProject(copy_of("format-1-groups.sqlite", tmp_path)) as project:
        assert list(project.labels.fields.find("colour").options) == ["red", "blue", "green"]
        assert chosen(project, "colour") == ["red", None, None]
        assert chosen(project, "category") == ["shirt", "jeans", "shirt"]
        assert answers(project)["b", "colour=red"] == answers(project)["b", "colour=blue"] == YES
        assert mistakes(project.labels) == [("b", "colour")]
        choose(project, "b", "colour", "blue")
        assert mistakes(project.labels) == []


def test_format_2_opens_whole(cli, tmp_path):
    with OpenProject(copy_of("format-2.sqlite", tmp_path)) as project:
        labels = project.labels
        assert chosen(project, "colour") == ["red", "blue", None]
        assert chosen(project, "sleeve") == [None, None, "long"]
        assert example_items(labels, Topic.of(labels.fields.find("colour"), 0)) == [0]
        project.undo()
        project.undo()
        assert chosen(project, "category") == ["shirt", "jeans", "jeans"]
    cli("export", "old.annot", "schema.yaml")
    schema = yaml.safe_load((tmp_path / "schema.yaml").read_text())
    assert schema["guideline"] == "Judge only what you can see."
    assert schema["fields"]["sleeve"] == {
        "options": {"short": "Ends above the elbow", "long": "Reaches the wrist"},
        "guideline": "Judge the garment.",
        "only for": {"category": ["shirt"]},
    }


def test_format_3_opens_whole(tmp_path):
    with OpenProject(copy_of("format-3.sqlite", tmp_path)) as project:
        labels = project.labels
        live = labels.items.live()
        assert labels.items.batch[live].tolist() == ["spring.csv", "spring.csv", "summer.csv"]
        assert labels.items.box(live[-1]) == (1, 2, 30, 40)
        assert labels.dismissals.kind[labels.dismissals.live()].tolist() == ["dog"]
        # Nothing is answered, so this comes from the model that the file holds.
        red, blue = project.estimates(ATTRIBUTES).values[:2, 0]
        assert red > 0.5 > blue
        project.undo()
        assert not len(labels.dismissals.live())


def corrected_export(folder):
    """What the samples with an export wrote, with one of its 24 estimates changed."""
    colours = ["red", "blue"] * 19 + ["red", "red"]
    rows = [f"{number:02},{colour}" for number, colour in enumerate(colours)]
    (folder / "renamed.csv").write_text("\n".join(["id,colour", *rows]))
    return folder / "renamed.csv"


def test_an_export_that_format_3_remembers_is_still_refused(tmp_path):
    with OpenProject(copy_of("format-3-exported.sqlite", tmp_path)) as project:
        for options in (ImportOptions(), ImportOptions(only_changes=True)):
            with pytest.raises(HoldsUnknownEstimates):
                project.read_source(corrected_export(tmp_path), options)


def test_format_4_knows_what_its_export_held(tmp_path):
    path = copy_of("format-4.sqlite", tmp_path)
    with annotator.Project(path) as project:
        project.add(corrected_export(tmp_path))
        colours = project.frame("answers")["colour"].dropna()
    assert len(colours) == 17 and colours["39"] == "red"


def test_the_aim_of_format_3_moves_into_the_schema(tmp_path):
    path = copy_of("format-3.sqlite", tmp_path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("INSERT INTO settings VALUES ('aim', '{\"percent\": 88.5}')")
    with OpenProject(path) as project:
        project.undo()
        assert aim_of(project.labels, project.labels.fields.find("colour")) == 88.5
