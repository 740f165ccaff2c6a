import json
import shutil
from pathlib import Path

import pandas
import pytest

import annotator
from annotator.labels.edits import field_operations
from annotator.labels.kinds import TAGS
from annotator.project import OpenProject
from tests.helpers import answers, read_csv
from tests.model.shapes import draw_noise, truth_rows

TRUTH = pandas.DataFrame(truth_rows(14)).T


@pytest.fixture
def started(taught, cli):
    cli("import", "new.annot", "pictures", "--no-folder-categories")
    assert "Started from" in cli("import", "new.annot", "shapes.model")
    cli("analyse", "new.annot")
    return Path("new.annot")


def colours(path):
    with annotator.Project(path) as project:
        return project.frame(fields=True)["colour"]


def test_there_are_estimates_before_the_first_answer(started, cli):
    cli("apply", "shapes.model", "pictures", "applied.csv")
    Path("shapes.model").unlink()
    shutil.rmtree(next(Path("new.annot-cache").glob("start-*"), "none"), ignore_errors=True)
    printed = cli("export", started, "own.csv", "--fields", "--values", "probabilities")
    assert "the model shapes.model" in printed and "Not learnt" not in printed
    own = pandas.read_csv("own.csv")
    pandas.testing.assert_frame_equal(own, pandas.read_csv("applied.csv")[list(own)], atol=2e-3)
    with annotator.Project(started) as project:
        assert list(project.frame(what="tags")["grass"]) == list(TRUTH["outdoors"].astype(int))
    with OpenProject(started) as project:
        assert answers(project) == answers(project, TAGS) == {}
        assert set(project.labels.items.category) == {-1}
    assert json.loads(cli("info", started, "--json"))["expected_wrong"] < 28


def test_answers_that_differ_take_over_and_are_saved_with_the_rest(started, cli):
    with annotator.Project(started) as project:
        for name, colour in TRUTH["colour"][:20].items():
            project.answer(name, "colour", {"red": "green", "blue": "blue"}[colour])
        table = project.frame(fields=True)
        project.train("second.model")
    assert list(table["colour"][20:]) == ["green", "blue"] * 4
    assert list(table["outdoors"]) == list(TRUTH["outdoors"].astype(int))
    again = annotator.Model.load("second.model").predict(f"pictures/{name}" for name in TRUTH.index)
    for field in ("colour", "outdoors"):
        assert list(again[field]) == list(table[field])
    assert again["tags"].iloc[1] == "grass;blue thing"


def test_the_start_survives_renaming_splitting_and_restoring(started, cli):
    with OpenProject(started) as project:
        project.edit(
            field_operations.rename_option, project.labels.fields.find("colour"), 0, "ruby"
        )
    wanted = TRUTH["colour"].replace("red", "ruby")
    assert (colours(started) == wanted).all()
    cli("split", started, "--people", "ann,bob")
    cli("analyse", "new-ann.annot")
    assert (colours("new-ann.annot") == wanted[colours("new-ann.annot").index]).all()
    started.write_text("damaged")
    shutil.rmtree("new.annot-cache")
    cli("restore", started)
    cli("analyse", started)
    assert (colours(started) == wanted).all()


def test_undo_takes_it_back_and_another_encoder_sets_it_aside(started, cli):
    assert "Nothing new" in cli("import", started, "shapes.model")
    cli("analyse", started, "--encoder", "classic")
    assert "shapes.model is not used" in cli("complete", started)
    with OpenProject(started) as project:
        assert project.undo().title == "start from shapes.model"
        assert not len(project.labels.fields) and not project.analysis_plan().start


@pytest.mark.parametrize(
    "schema", ["{outdoors: [park, street]}", "{colour: [mauve, teal]}"], ids=["kind", "options"]
)
def test_a_clashing_schema_changes_nothing(taught, cli, schema):
    Path("own.yaml").write_text(f"fields: {schema}")
    cli("import", "new.annot", "own.yaml")
    before = Path("new.annot").read_bytes()
    assert "clashes" in cli("import", "new.annot", "shapes.model", fails=True)
    assert Path("new.annot").read_bytes() == before


@pytest.mark.parametrize("path", ["taught.annot", "new.annot"])
def test_unfamiliar_pictures_of_a_new_batch_are_asked_first(started, cli, path):
    draw_noise(Path("pictures/noise"))
    printed = cli("import", path, "pictures", "--no-folder-categories")
    assert "has 6 items" in printed and "34 items" in printed
    cli("analyse", path)
    old, new = json.loads(cli("batches", path, "--json"))
    assert (old["items"], old["unfamiliar"], new["items"], new["unfamiliar"]) == (28, 0, 6, 6)
    assert new["expected_wrong"] > 0 and new["name"] != old["name"]
    cli("ask", path, "q.csv", "--count", 6, "--fields")
    assert {row["id"] for row in read_csv("q.csv")} == {f"noise/noise{n}.png" for n in range(6)}
    with annotator.Project(path) as project:
        project.answer("noise/noise0.png", "colour", "green")
        assert not any("noise" in name for name in project.ask(3, batch=old["name"])["id"])
    assert json.loads(cli("batches", path, "--json"))[1]["unfamiliar"] < 6
    cli("export", path, "new.csv", "--fields", "--batch", new["name"])
    assert len(read_csv("new.csv")) == 6
    assert "The batches are" in cli("export", path, "x.csv", "--batch", "other", fails=True)
