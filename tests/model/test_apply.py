import json
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas
import pytest
from PIL import Image

import annotator
from annotator.labels.kinds import TAGS
from annotator.model import loaded
from annotator.project import OpenProject
from tests.faults.victim import PROCESSES, apply_until_first_rows
from tests.helpers import answers, attribute_data, read_csv
from tests.model.shapes import draw_noise, truth_rows

FIELDS = ["category", "colour", "outdoors", "corners"]


def test_a_folder_gets_what_the_project_would_estimate(taught, cli):
    assert "28 items" in cli("apply", "shapes.model", "pictures", "out.csv")
    cli("export", "taught.annot", "own.csv", "--fields", "--values", "probabilities")
    applied, own = (pandas.read_csv(name, index_col="image") for name in ("out.csv", "own.csv"))
    confidences = [f"{name} confidence" for name in FIELDS]
    assert set(applied) == {
        "id",
        *FIELDS,
        *confidences,
        "tags",
        "tags confidence",
        "estimated cells",
        "unfamiliar",
    }
    assert list(applied)[-1] == "unfamiliar" and list(applied.index) == list(applied["id"])
    unanswered = own.index[own["colour confidence"] < 1]
    assert len(unanswered) == 4
    pandas.testing.assert_frame_equal(
        applied.loc[unanswered, FIELDS + confidences],
        own.loc[unanswered, FIELDS + confidences],
        atol=0.03,
    )
    truth = pandas.DataFrame(truth_rows(14)).T
    assert (applied["colour"] == truth["colour"]).all()
    assert applied["corners"][applied["category"] == "discs"].isna().all()
    assert applied.loc["discs/01.png", "tags"] == "grass;blue thing"


def test_the_file_holds_no_paths_and_says_how_good_it_is(taught, cli):
    assert str(taught.parent).encode() not in Path("shapes.model").read_bytes()
    with zipfile.ZipFile("shapes.model") as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".json", ".npy", ".onnx"}
    card = json.loads(cli("info", "shapes.model", "--json"))
    assert card["encoder"]["name"] == "encoder" and card["encoder"]["revision"]
    assert {own["name"]: own["accuracy"] for own in card["field_quality"]}["colour"] == 100
    assert "4 fields and 2 tags" in cli("info", "shapes.model")


def test_strange_pictures_are_marked_and_broken_ones_left_empty(taught, cli):
    draw_noise(taught / "pictures" / "noise")
    Path("pictures/broken.png").write_text("no picture")
    assert "broken.png: not an image" in cli("apply", "shapes.model", "pictures", "out.csv")
    rows = {row.pop("id"): row for row in read_csv("out.csv")}
    assert set(rows.pop("broken.png").values()) == {"broken.png", "", "{}"}
    assert all(row["unfamiliar"] == str(int("noise" in name)) for name, row in rows.items())


def test_a_sources_answers_stay_and_its_boxes_are_judged(taught, cli):
    Path("new.csv").write_text(
        "id,image,x,y,width,height,colour,price\n"
        "a,discs/00.png,20,5,120,110,green,1.5\nb,discs/01.png,20,5,120,110,,2.5\nc,gone.png,1,1,5,5,,3.5\n"
    )
    printed = cli("apply", "shapes.model", "new.csv", "out.csv", "--images", "pictures")
    assert "gone.png: file not found" in printed
    first, second, third = read_csv("out.csv")
    assert (first["colour"], first["colour confidence"], first["price"]) == ("green", "1", "1.5")
    assert (second["colour"], second["x"], third["colour"]) == ("blue", "20", "")
    assert "--overwrite" in cli("apply", "shapes.model", "new.csv", "new.csv", fails=True)
    Path("pictures").rename("moved")
    assert "--images" in cli("apply", "shapes.model", "new.csv", "none.csv", fails=True)
    assert not list(taught.glob("none*"))


@pytest.mark.parametrize(
    "out",
    [
        "o.csv",
        "o.xlsx",
        "o.json",
        "o.xml",
        "o.arff",
        "o.npz",
        "o --format labelme",
        "o.csv --format long",
    ],
)
def test_no_output_comes_back_as_answers(taught, cli, out):
    cli("apply", "shapes.model", "pictures", *out.split())
    cli("import", "back.annot", "schema.yaml")
    cli("import", "back.annot", out.split()[0], "--images", "pictures", "--extend")
    with OpenProject(Path("back.annot")) as project:
        assert answers(project) == answers(project, TAGS) == {}
        assert set(project.labels.items.category) <= {-1}


def test_an_edited_output_gives_only_the_corrections(taught, cli):
    cli("apply", "shapes.model", "pictures", "out.csv")
    table = pandas.read_csv("out.csv").round(1)
    assert (table["colour confidence"] == 1).any()
    table.loc[0, ["colour", "colour confidence"]] = ["green", np.nan]
    table.to_csv("edited.csv", index=False)
    cli("import", "new.annot", "edited.csv", "--images", "pictures")
    with OpenProject(Path("new.annot")) as project:
        assert [cell for cell, value in answers(project).items() if value] == [
            (table.id[0], "colour=green")
        ]
        options = {field.name: set(field.options) for field in project.labels.fields.choices}
    assert options["colour"] == {"red", "blue", "green"}
    assert options["category"] == {"discs", "squares"}


@pytest.mark.parametrize("is_elsewhere", [False, True])
@pytest.mark.parametrize("dropped", ["^$", "confidence", "estimated", "confidence|estimated"])
def test_a_correction_needs_no_more_than_a_new_value(
    taught, cli, monkeypatch, dropped, is_elsewhere
):
    cli("apply", "shapes.model", "pictures", "out.csv")
    table = pandas.read_csv("out.csv")
    table.loc[5, "colour"] = "green"
    table = table.drop(columns=table.filter(regex=dropped).columns)[:2:-1]
    table.to_csv("edited.csv", sep=";", index=False)
    if is_elsewhere:
        monkeypatch.setenv("XDG_DATA_HOME", str(taught / "another home"))
    cannot_tell = is_elsewhere and "estimated" in dropped
    said = cli("import", "new.annot", "edited.csv", "--images", "pictures", fails=cannot_tell)
    if cannot_tell:
        assert "cannot be told" in said and not Path("new.annot").exists()
        return
    with OpenProject(Path("new.annot")) as project:
        given = {cell for cell, value in answers(project).items() if value}
        assert given == {(table.id[5], "colour=green")} and answers(project, TAGS) == {}
        assert {name for name, _ in answers(project)} == {table.id[5]}
        assert set(project.labels.items.category) == {-1}


def test_what_a_model_has_not_learnt_stays_empty_unless_filled(taught, cli):
    with annotator.Project("taught.annot") as project:
        project.answer("discs/00.png", "liked", True)
        assert "“liked”" in project.train("more.model")[0]
    assert "“liked”" in cli("apply", "more.model", "pictures", "out.csv")
    assert {(row["liked"], row["colour"] != "") for row in read_csv("out.csv")} == {("", True)}
    cli("apply", "more.model", "pictures", "out.csv", "--fill")
    assert all(row["liked"] for row in read_csv("out.csv"))
    model = annotator.Model.load("more.model")
    with pytest.warns(UserWarning, match="liked"):
        assert model.predict("pictures/discs/01.png")["liked"].isna().all()
    assert model.predict("pictures/discs/01.png", fill=True)["liked"].notna().all()


def test_only_its_own_output_is_replaced_unasked(taught, cli):
    before = Path("table.csv").read_bytes()
    assert "--overwrite" in cli("apply", "shapes.model", "pictures", "table.csv", fails=True)
    assert Path("table.csv").read_bytes() == before
    cli("apply", "shapes.model", "pictures", "table.csv", "--overwrite")
    assert "28 items" in cli("apply", "shapes.model", "pictures", "table.csv")
    corrected = Path("table.csv").read_text().replace(",red,", ",green,", 1)
    Path("table.csv").write_text(corrected)
    assert "has been changed" in cli("apply", "shapes.model", "pictures", "table.csv", fails=True)
    assert Path("table.csv").read_text() == corrected


def test_tags_can_have_a_column_each(taught, cli):
    cli("apply", "shapes.model", "pictures", "tags.csv", "--what", "tags")
    table = pandas.read_csv("tags.csv", index_col="image")
    assert list(table) == ["grass", "blue thing", "estimated cells", "unfamiliar"]
    assert table.loc["discs/00.png", "grass"] > 0.5 > table.loc["discs/13.png", "grass"]
    assert table.loc["discs/00.png", "unfamiliar"] == 0


def test_it_resumes_after_a_kill(taught, cli, monkeypatch):
    cli("apply", "shapes.model", "pictures", "whole.csv")
    victim = PROCESSES.Process(target=apply_until_first_rows, args=(taught,))
    victim.start()
    victim.join()
    assert victim.exitcode == 9
    assert not Path("out.csv").exists()
    os.utime("pictures/discs/00.png", (1, 1))
    judged = []
    judge = loaded.LoadedModel.judge
    monkeypatch.setattr(
        loaded.LoadedModel, "judge", lambda model, jobs: judged.extend(jobs) or judge(model, jobs)
    )
    assert "Resumed" in cli("apply", "shapes.model", "pictures", "out.csv")
    assert len(judged) == 28 - 15
    pandas.testing.assert_frame_equal(*map(pandas.read_csv, ("out.csv", "whole.csv")), atol=1e-3)
    assert [path.name for path in taught.glob("out*")] == ["out.csv"]


def test_python_takes_paths_and_images(taught, cli):
    cli("apply", "shapes.model", "pictures", "out.csv")
    applied = pandas.read_csv("out.csv", index_col="id").drop(columns=["image", "estimated cells"])
    model = annotator.Model.load("shapes.model")
    pictures = [Path("pictures/squares/03.png"), Image.open("pictures/discs/00.png"), "gone.png"]
    with pytest.warns(UserWarning, match="gone.png: file not found"):
        frame = model.predict(iter(pictures))
    assert set(frame) == set(applied) and list(frame.index[1:]) == [1, "gone.png"]
    wanted = applied.loc[["squares/03.png", "discs/00.png"]]
    assert list(frame["colour"][:2]) == list(wanted["colour"]) == ["blue", "red"]
    np.testing.assert_allclose(
        frame["colour confidence"][:2], wanted["colour confidence"], atol=1e-3
    )
    assert frame.iloc[2].isna().all()
    assert len(model.predict([])) == 0 and len(model.predict(pictures[0])) == 1
    with pytest.raises(annotator.AnnotatorError, match="not ndarray"):
        model.predict([np.zeros((4, 4, 3))])


def test_a_model_of_own_vectors_needs_vectors(cli, tmp_path):
    features, _, truth, _ = attribute_data(300, 2)
    rows = (f"{row},{truth[row, 0]},{truth[row, 1]}\n" for row in range(200))
    Path("table.csv").write_text("id,a,b\n" + "".join(rows))
    for name, rows in (("old", np.arange(200)), ("new", np.arange(200, 300))):
        np.savez(f"{name}.npz", ids=rows.astype(str), vectors=features[rows])
    np.savez("narrow.npz", ids=["1"], vectors=features[:1, :5])
    cli("import", "p.annot", "table.csv")
    cli("import", "p.annot", "old.npz")
    cli("train", "p.annot", "p.model")
    assert "--embeddings" in cli("apply", "p.model", "table.csv", "out.csv", fails=True)
    assert "these have 5" in cli("apply", "p.model", "narrow.npz", "out.csv", fails=True)
    cli("apply", "p.model", "new.npz", "out.csv")
    applied = pandas.read_csv("out.csv")
    assert (applied[["a", "b"]] == truth[200:]).mean(axis=None) > 0.8
    model = annotator.Model.load("p.model")
    assert list(model.predict(vectors=features[200:])["a"]) == list(applied["a"])
    with pytest.raises(annotator.AnnotatorError, match="supplied vectors"):
        model.predict(["a.png"])


def newer(path):
    with zipfile.ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(path, "w") as new:
        for name, content in members.items():
            new.writestr(name, content.replace(b'"format": 2', b'"format": 99'))


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "cut off or damaged"),
        (flip_a_byte, "cut off or damaged"),
        (lambda path: path.write_bytes(b"\x80\x04pickle"), "not an annotator model"),
        (newer, "newer annotator"),
        (lambda path: shutil.rmtree(path.with_name("encoder")), "encoder folder “encoder”"),
    ],
)
def test_an_unusable_model_gets_one_message_and_changes_nothing(taught, cli, harm, message):
    harm(taught / "shapes.model")
    before = {path: path.stat().st_mtime_ns for path in taught.iterdir()}
    for command in (
        ("apply", "shapes.model", "pictures", "out.csv"),
        ("import", "new.annot", "shapes.model"),
        ("import", "taught.annot", "shapes.model"),
    ):
        printed = cli(*command, fails=True)
        assert message in printed and len(printed.splitlines()) == 1
    assert {path: path.stat().st_mtime_ns for path in taught.iterdir()} == before


def test_there_must_be_something_to_save(taught, cli):
    assert ".model or .onnx" in cli("train", "taught.annot", "table.csv", fails=True)
    cli("import", "bare.annot", "pictures", "--no-folder-categories")
    cli("analyse", "bare.annot", "--encoder", "classic")
    assert "needs fields or tags" in cli("train", "bare.annot", "bare.model", fails=True)
    cli("import", "bare.annot", "schema.yaml")
    cli("complete", "bare.annot", "--auxiliary", "categories")
    assert "Answer some questions" in cli("train", "bare.annot", "bare.model", fails=True)


def test_an_option_without_an_example_is_named_on_saving(taught, cli):
    printed = " ".join(cli("train", "taught.annot", "again.model").split())
    assert "cannot learn it: colour=green." in printed
