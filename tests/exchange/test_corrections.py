"""An export that comes back gives only what a person has changed in it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas
import pytest

import annotator
from tests.exchange.conftest import ANSWERED, COUNT

MARKS = "estimated cells"


def given(path="p.annot"):
    """{(row, field or tag): answer}."""
    with annotator.Project(path) as project:
        frames = project.frame("answers"), project.frame("answers", what="tags")
    return {key: value for own in frames for key, value in own.stack().dropna().items()}


def news(cli, name, *flags):
    """The answers that an import adds or changes."""
    before = given()
    cli("import", "p.annot", name, *flags)
    after = given()
    assert before.keys() <= after.keys()
    return dict(after.items() - before.items())


def corrected(name):
    table = pandas.read_csv(name, index_col="image")
    table.loc["40.jpg", ["category", "colour"]] = ["pot", "red"]
    table.loc["41.jpg", ["lid", "luck", "tags"]] = [1, 0, "sky"]
    return table


CHANGES = {
    ("40.jpg", "category"): "pot",
    ("40.jpg", "colour"): "red",
    ("41.jpg", "lid"): 1,
    ("41.jpg", "luck"): 0,
    ("41.jpg", "sky"): 1,
    ("41.jpg", "sea"): 0,
}
EDITS = {
    "as it is": lambda table: table,
    "sorted": lambda table: table.sort_values(["colour", "lid"]),
    "rows deleted": lambda table: table[38:44],
    "a column added": lambda table: table.assign(comment="seen by Ann"),
    "columns moved": lambda table: table[table.columns[::-1]],
}


@pytest.mark.parametrize("has_marks", [True, False])
@pytest.mark.parametrize("edit", EDITS)
def test_only_changed_cells_become_answers(taught, edit, has_marks):
    taught("export", "p.annot", "out.csv")
    table = EDITS[edit](corrected("out.csv"))
    table.drop(columns=[] if has_marks else MARKS).to_csv("edited.csv", sep=";", decimal=",")
    assert news(taught, "edited.csv") == CHANGES
    assert "Nothing new" in taught("import", "p.annot", "edited.csv")


def test_a_workbook_and_a_column_for_each_option_come_back_too(taught):
    taught("export", "p.annot", "out.xlsx", "--no-fields")
    table = pandas.read_excel("out.xlsx", index_col="id")
    table.loc["40.jpg", ["colour=red", "colour=blue"]] = [1, 0]
    table.to_excel("out.xlsx")
    assert news(taught, "out.xlsx") == {("40.jpg", "colour"): "red"}


@pytest.mark.parametrize("dropped", ["", "answered", "category_estimated"])
def test_changed_arrays_come_back_too(taught, dropped):
    taught("export", "p.annot", "out.npz")
    arrays = dict(np.load("out.npz"))
    arrays["categories"][40] = "pot"
    arrays["values"][41, list(arrays["attributes"]).index("lid")] = 1
    arrays.pop(dropped, None)
    np.savez("edited.npz", **arrays)
    assert news(taught, "edited.npz") == {("40.jpg", "category"): "pot", ("41.jpg", "lid"): 1}


def test_the_estimates_of_arrays_are_taken_only_on_request(taught, truth):
    taught("export", "p.annot", "out.npz")
    assert news(taught, "out.npz") == {}
    assert "did not become answers" in taught("import", "other.annot", "out.npz")
    assert {row for row, _ in given("other.annot")} == set(truth.index[:ANSWERED])
    expected = truth[ANSWERED:][["category", "colour", "lid"]].stack().to_dict()
    assert news(taught, "out.npz", "--accept-estimates") == expected


@pytest.mark.parametrize("dropped", [[], ["source"]])
def test_a_changed_row_of_a_long_table_is_an_answer(taught, dropped):
    taught("export", "p.annot", "out.csv", "--format", "long")
    table = pandas.read_csv("out.csv", index_col=["id", "field"])
    table.loc[("40.jpg", "colour"), "value"] = "red"
    table.drop(columns=dropped).to_csv("edited.csv")
    assert news(taught, "edited.csv") == {("40.jpg", "colour"): "red"}


def test_a_value_that_is_changed_in_another_tool_is_an_answer(taught):
    taught("export", "p.annot", "out.json")
    document = json.loads(Path("out.json").read_text())
    note = next(own for own in document["annotations"] if own.get("item") == "40.jpg")
    note["attributes"]["colour"] = "red"
    Path("edited.json").write_text(json.dumps(document))
    assert news(taught, "edited.json", "--images", "pictures") == {("40.jpg", "colour"): "red"}


def test_the_marks_alone_tell_the_changes_in_a_copy_that_never_saw_the_export(taught):
    shutil.copy("p.annot", "copy.annot")
    taught("export", "copy.annot", "out.csv")
    corrected("out.csv").to_csv("edited.csv")
    # That a tag is missing from a list says nothing by itself.
    assert news(taught, "edited.csv").items() == CHANGES.items() - {(("41.jpg", "sea"), 0)}


def test_a_renamed_column_keeps_its_marks(taught):
    taught("export", "p.annot", "out.csv")
    pandas.read_csv("out.csv").rename(columns={"lid": "cover"}).to_csv("edited.csv", index=False)
    assert len(news(taught, "edited.csv")) == ANSWERED


def test_a_changed_answer_replaces_the_one_that_was_seen_but_no_later_one(taught):
    with annotator.Project("p.annot") as project:
        project.answer("30.jpg", "colour", "red")
        project.export("out.csv")
        project.answer("01.jpg", "colour", "green")
        project.answer("03.jpg", "colour", "green")
    table = pandas.read_csv("out.csv", index_col="image")
    table.loc[["00.jpg", "03.jpg", "30.jpg"], "colour"] = "blue"
    table.to_csv("out.csv")
    assert news(taught, "out.csv") == {("00.jpg", "colour"): "blue", ("30.jpg", "colour"): "blue"}


def test_an_older_export_is_told_from_a_newer_one(taught):
    taught("export", "p.annot", "old.csv", "--fill", "--no-sources")
    with annotator.Project("p.annot") as project:
        for number in range(50, COUNT):
            project.answer(f"{number}.jpg", "luck", True)
    taught("export", "p.annot", "new.csv", "--fill", "--no-sources")
    pandas.read_csv("old.csv")[::-1].to_csv("edited.csv", index=False)
    assert news(taught, "edited.csv") == {}


def test_a_table_that_may_be_somebodys_own_is_refused_until_that_is_said(taught, truth):
    taught("export", "p.annot", "out.csv")
    own = truth[["colour", "lid"]].copy()
    own.loc["40.jpg", "colour"] = "red"
    own.to_csv("own.csv")
    assert "--only-changes" in taught("import", "p.annot", "own.csv", fails=True)
    shutil.copy("p.annot", "copy.annot")
    assert news(taught, "own.csv", "--only-changes") == {("40.jpg", "colour"): "red"}
    taught("import", "copy.annot", "own.csv", "--accept-estimates")
    assert sum(name == "lid" for _, name in given("copy.annot")) == COUNT


def test_a_few_more_answers_are_no_export(taught, truth):
    taught("export", "p.annot", "out.csv")
    truth["colour"][ANSWERED:][:8].to_csv("more.csv")
    assert len(news(taught, "more.csv")) == 8


def test_broken_marks_are_refused(taught):
    taught("export", "p.annot", "out.csv")
    Path("out.csv").write_text(Path("out.csv").read_text().replace("{", "", 30))
    assert "cannot be told" in taught("import", "p.annot", "out.csv", fails=True)


@pytest.mark.parametrize("fields", [True, False])
def test_a_saved_frame_gives_only_its_corrections(taught, fields):
    with annotator.Project("p.annot") as project, pytest.warns(UserWarning, match="luck"):
        frame = project.frame(fields=fields)
    frame.loc["41.jpg", "lid"] = 1
    frame.to_csv("mine.csv")
    assert news(taught, "mine.csv") == {("41.jpg", "lid"): 1}


COPIES = {
    "renamed without marks": lambda table: table.drop(columns=MARKS).rename(
        columns={"colour": "hue"}
    ),
    "copied": lambda table: table.assign(hue=table["colour"]),
    "a yes/no field copied": lambda table: table.assign(hue=table["lid"]),
}


@pytest.mark.parametrize("name", ["out.csv", "other.csv"])
@pytest.mark.parametrize("edit", COPIES)
def test_estimates_under_another_header_become_no_answers(taught, edit, name):
    taught("export", "p.annot", "out.csv")
    COPIES[edit](corrected("out.csv")).to_csv(name)
    before = given()
    taught("import", "p.annot", name, fails=True)
    said = taught("import", "p.annot", name, "--only-changes", fails=True)
    assert "“hue” repeats the estimates" in said and given() == before


def test_a_new_column_of_ones_own_is_taken(taught):
    taught("export", "p.annot", "out.csv")
    table = pandas.read_csv("out.csv")
    table.assign(chipped=(table.index % 9 == 0).astype(int)).to_csv("out.csv", index=False)
    assert {field for _, field in news(taught, "out.csv")} == {"chipped"}


def test_marks_that_were_left_behind_by_sorting_are_refused(taught):
    taught("export", "p.annot", "out.csv")
    table = pandas.read_csv("out.csv")
    moved = table.drop(columns=MARKS).sort_values("colour", ignore_index=True)
    moved.assign(**{MARKS: table[MARKS]}).to_csv("out.csv", index=False)
    assert "marks do not fit their rows" in taught("import", "p.annot", "out.csv", fails=True)
    moved.to_csv("out.csv", index=False)
    assert news(taught, "out.csv") == {}


@pytest.mark.parametrize(
    ("field", "values"),
    [("colour", ["blue", "green", "red"]), ("lid", [1, 0]), ("category", ["pot", "cup"])],
)
def test_a_later_version_of_the_file_revises_its_corrections(taught, field, values):
    taught("export", "p.annot", "out.csv")
    table = pandas.read_csv("out.csv", index_col="image")
    for value in values:
        table.loc["00.jpg", field] = value
        table.to_csv("out.csv")
        assert news(taught, "out.csv") == {("00.jpg", field): value}


def test_a_correction_that_went_back_to_the_estimate_is_named(taught):
    taught("export", "p.annot", "out.csv")
    first = Path("out.csv").read_bytes()
    corrected("out.csv").to_csv("out.csv")
    taught("import", "p.annot", "out.csv")
    before = given()
    Path("out.csv").write_bytes(first)
    assert "40.jpg (category), 40.jpg (colour)" in taught("import", "p.annot", "out.csv")
    assert given() == before | {("41.jpg", "sky"): 0}


@pytest.mark.parametrize("flags", [(), ("--no-fields",), ("--fill",)])
def test_corrections_do_not_empty_a_learnt_field_nor_fill_another(taught, flags):
    """Corrections are the model's mistakes, so they are no fair sample to judge it by."""
    taught("export", "p.annot", "out.csv", *flags)
    table = pandas.read_csv("out.csv")
    hard = slice(ANSWERED, ANSWERED + 15)
    table.loc[hard, "lid"] = 1 - table.loc[hard, "lid"]
    table.loc[hard, "luck"] = 1 - table.loc[hard, "luck"]
    table.to_csv("out.csv", index=False)
    taught("import", "p.annot", "out.csv")
    taught("export", "p.annot", "again.csv")
    again = pandas.read_csv("again.csv")
    assert again["lid"].notna().all() and again["luck"].isna().any()


def test_who_answered_is_not_learnt_from_and_does_not_sign_a_correction(cli):
    rows = [f"{n},ann,{n % 2 if n < 40 else ''}" for n in range(50)]
    Path("t.csv").write_text("\n".join(["id,annotator,lid", *rows]))
    np.savez("v.npz", ids=np.arange(50).astype(str), vectors=np.eye(2)[np.arange(50) % 2])
    cli("import", "a.annot", "t.csv")
    cli("import", "a.annot", "v.npz")
    assert "annotator" not in cli("complete", "a.annot")
    cli("export", "a.annot", "out.csv")
    table = pandas.read_csv("out.csv", index_col="id")
    table.loc[[0, 40, 42], "lid"] = 1
    table.loc[42, "annotator"] = "bob"
    table.to_csv("out.csv")
    cli("import", "a.annot", "out.csv")
    flags = "--format", "long", "--no-fields", "--values", "answers"
    cli("export", "a.annot", "long.csv", *flags)
    said = pandas.read_csv("long.csv", index_col="id").loc[[0, 1, 40, 42]]
    assert said["author"].tolist() == ["out.csv", "ann", "out.csv", "bob"]
    assert said["value"].tolist() == [1] * 4
