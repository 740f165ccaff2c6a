"""An export holds what is learnt, marked, and leaves the rest empty."""

import json
import re
from pathlib import Path

import numpy as np
import pandas
import pytest
from PIL import Image

import annotator
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.views.filtering.filter import Filter
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.project import OpenProject
from annotator.project.quality import Quality
from annotator.project.summaries import rates_map
from tests.exchange.conftest import ANSWERED, COUNT


def read(name):
    return pandas.read_csv(name, index_col="image")


def test_the_default_table_has_a_marked_column_for_each_learnt_field(taught, truth):
    said = taught("export", "p.annot", "out.csv")
    table = read("out.csv")
    assert list(table) == ["category", "tags", "colour", "lid", "luck", "estimated cells"]
    for name in ("category", "colour", "lid", "tags"):
        assert list(table[name]) == list(truth[name])
    assert table["luck"].count() == ANSWERED and "“luck”. It needs more answers" in said
    marks = list(map(json.loads, table["estimated cells"]))
    assert not any(marks[:ANSWERED])
    assert marks[-1] == {"category": "pot", "tags": ["sky"], "colour": "blue", "lid": 1}


@pytest.mark.parametrize("flags", [["--fill"], ["--values", "probabilities"]])
def test_a_field_that_is_not_learnt_is_guessed_on_request(taught, flags):
    assert "Not learnt" not in taught("export", "p.annot", "out.csv", *flags)
    assert read("out.csv")["luck"].count() == COUNT


def test_one_answer_fills_nothing_in_python_either(taught):
    with annotator.Project("p.annot") as project:
        project.answer("30.jpg", "chipped", True)
        with pytest.warns(UserWarning, match="“luck”, “chipped”"):
            frame = project.frame()
            array = project.array()
        assert frame.count().to_dict() == {
            **dict.fromkeys(("category", "colour", "lid"), COUNT),
            "luck": ANSWERED,
            "chipped": 1,
        }
        assert np.isfinite(array[:, -1]).sum() == 1
        assert project.frame(fill=True).notna().all(axis=None)


def test_items_without_features_stay_empty(taught):
    Path("pictures/new.jpg").write_bytes(b"new")
    taught("import", "p.annot", "pictures")
    assert "no features: 1 item (new.jpg)" in taught("export", "p.annot", "out.csv")
    assert read("out.csv").loc["new.jpg"].dropna().tolist() == ["{}"]
    taught("export", "p.annot", "out.csv", "--fill")
    assert read("out.csv").loc["new.jpg", ["category", "colour", "lid"]].notna().all()


def test_a_field_stays_empty_while_it_is_unknown_whether_it_applies(taught):
    Path("s.yaml").write_text("fields: {colour: {options: [red, blue], only for: {luck: [yes]}}}")
    taught("import", "p.annot", "s.yaml")
    taught("export", "p.annot", "out.csv")
    assert read("out.csv")["colour"].count() == ANSWERED


def test_no_guess_goes_against_a_rule_for_the_estimated_category(taught):
    Path("s.yaml").write_text("fields: {}\nrules: [{field: lid, not for: [cup]}]")
    taught("import", "p.annot", "s.yaml")
    taught("export", "p.annot", "out.csv")
    table = read("out.csv")[ANSWERED:]
    assert set(table["category"][table["lid"] == 1]) == {"pot"}


@pytest.mark.parametrize(
    ("format", "suffix", "mark"), [("xmp", "xmp", "annotator:estimated"), ("captions", "txt", "")]
)
def test_sidecars_get_the_estimated_tags_and_never_give_them_back(taught, format, suffix, mark):
    taught("export", "p.annot", "pictures", "--format", format)
    text = Path(f"pictures/79.{suffix}").read_text()
    assert "sky" in text and mark in text
    taught("import", "other.annot", "pictures")
    with annotator.Project("other.annot") as project:
        assert project.frame("answers", what="tags").sum(axis=None) == ANSWERED


def test_a_format_with_one_sheet_gets_the_tags_of_a_project_without_fields(taught):
    taught("import", "tags.annot", "tags.csv")
    taught("export", "tags.annot", "out.npz")
    assert set(np.load("out.npz")["tags"]) == {"sea", "sky"}


def test_an_estimated_category_counts_like_a_given_one(taught, truth):
    taught("export", "p.annot", "options.csv", "--no-fields")
    taught("export", "p.annot", "out.npz")
    arrays = np.load("out.npz")
    assert (
        list(read("options.csv")["category"]) == list(arrays["categories"]) == [*truth["category"]]
    )
    assert arrays["category_estimated"].sum() == COUNT - ANSWERED
    with OpenProject(Path("p.annot")) as project:
        labels = project.labels
        estimates = {what: project.estimates(what) for what in SheetKind}
    readable = np.zeros(COUNT + 1, bool)
    for wanted in (Filter(category=labels.categories.find("pot")), Filter(text="pot")):
        assert list(wanted.apply(labels, estimates, readable)[1]) == list(range(1, COUNT, 2))
    scope = SheetSlice.whole(labels, ATTRIBUTES, estimates[ATTRIBUTES])
    heatmap = rates_map(scope, Quality(), "completed")
    assert list(heatmap.sizes) == [COUNT // 2] * 2


def test_yolo_gets_estimated_categories_and_never_gives_them_back(taught, truth):
    for name in truth.index:
        Image.new("RGB", (20, 20)).save(Path("pictures", name))
    boxes = truth[["category"]].assign(
        id=[f"box {name}" for name in truth.index], x=1, y=1, width=9, height=9
    )
    boxes.loc[truth.index[ANSWERED:], "category"] = ""
    boxes.to_csv("boxes.csv")
    taught("import", "boxes.annot", "boxes.csv", "--images", "pictures")
    taught("import", "boxes.annot", "v.npz")
    taught("export", "boxes.annot", "yolo", "--format", "yolo")
    assert Path("yolo/labels/train/79.txt").read_text().startswith("1 ")
    taught("import", "back.annot", "yolo")
    with annotator.Project("back.annot") as project:
        assert project.frame("answers")["category"].count() == ANSWERED


def test_rows_without_features_get_no_probabilities_nor_features_from_arff(taught):
    Path("more.csv").write_text("id\nblind\n")
    taught("import", "p.annot", "more.csv")
    assert "blind" in taught("export", "p.annot", "p.csv", "--values", "probabilities")
    chances = pandas.read_csv("p.csv", index_col="id")["luck confidence"]
    assert list(chances.index[chances.isna()]) == ["blind"]
    taught("export", "p.annot", "p.arff", "--values", "answers")
    taught("import", "q.annot", "p.arff")
    assert "having no features: 1 item" in taught("export", "q.annot", "q.csv")


def test_the_report_counts_the_cells_that_an_export_leaves_empty(taught):
    taught("report", "p.annot", "r.html")
    page = re.sub(r"(<[^>]*>|\s)+", " ", Path("r.html").read_text())
    assert f"Left empty, for want of answers or features {COUNT - ANSWERED} " in page
