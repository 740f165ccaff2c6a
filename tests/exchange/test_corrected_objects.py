"""Exports of objects and tags that come back, also from another part of a team."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas
import pytest

import annotator
from annotator.labels.edits import field_operations
from annotator.project import OpenProject
from tests.exchange.test_corrections import MARKS, given, news
from tests.helpers import draw_pictures

SCHEMA = """
fields:
  category: [disc, square]
  sharp: {options: [very, not], only for: {category: [square]}}
"""


@pytest.fixture
def objects(cli):
    """`p.annot`, with a box on each of 40 pictures. The last four of each kind are open."""
    draw_pictures(Path("pictures"), 20)
    rows = []
    vectors = []
    for kind in ("disc", "square"):
        for number in range(20):
            Path(f"pictures/{kind}s/{number:02}.png").rename(f"pictures/{kind}{number}.png")
            sharp = ["very", "not"][number % 2] * (kind == "square")
            said = f"{kind},{sharp}" if number < 16 else ","
            rows.append(f"{kind}{number},{kind}{number}.png,21,7,101,97,{said}")
            vectors.append([kind == "disc", number % 2])
    Path("t.csv").write_text("\n".join(["id,image,x,y,width,height,category,sharp", *rows]))
    Path("schema.yaml").write_text(SCHEMA)
    noise = np.random.default_rng(0).normal(0, 0.05, (40, 2))
    np.savez("v.npz", ids=[row.split(",")[0] for row in rows], vectors=vectors + noise)
    cli("import", "p.annot", "schema.yaml")
    cli("import", "p.annot", "t.csv", "--images", "pictures")
    cli("import", "p.annot", "v.npz")
    return cli


def item_count():
    with annotator.Project("p.annot") as project:
        return len(project.frame("answers"))


def test_a_category_corrected_in_labelme_is_taken_though_its_box_moved(objects):
    objects("export", "p.annot", "out", "--format", "labelme")
    path = Path("out/disc19.json")
    document = json.loads(path.read_text())
    document["shapes"][0]["label"] = "square"
    document["shapes"][0]["points"][0][0] += 5
    path.write_text(json.dumps(document))
    assert news(objects, "out") == {("disc19", "category"): "square"} and item_count() == 40


def test_a_class_corrected_in_yolo_goes_to_its_own_item(objects):
    objects("export", "p.annot", "out", "--format", "yolo")
    path = Path("out/labels/train/disc19.txt")
    path.write_text("1" + path.read_text()[1:])
    assert news(objects, "out") == {("disc19", "category"): "square"} and item_count() == 40


def test_no_option_is_guessed_where_the_estimated_category_excludes_it(objects):
    objects("export", "p.annot", "out.csv", "--no-fields")
    chosen = pandas.read_csv("out.csv", index_col="id")[["sharp=very", "sharp=not"]].sum(axis=1)
    assert chosen["disc19"] == 0 and chosen["square19"] == 1


@pytest.mark.parametrize("other", [{"colour": "red"}, {"tags": ""}])
def test_another_projects_estimates_are_no_corrections(taught, other):
    taught("export", "p.annot", "out.csv")
    table = pandas.read_csv("out.csv", index_col="image")
    marks = json.loads(table.loc["40.jpg", MARKS]) | other
    marks = {name: value for name, value in marks.items() if value != ""}
    table.loc["40.jpg", [*other, MARKS]] = [*other.values(), json.dumps(marks)]
    table.to_csv("theirs.csv")
    assert news(taught, "theirs.csv") == {}


def test_a_part_of_a_long_table_with_other_estimates_is_refused(taught):
    taught("export", "p.annot", "out.csv", "--format", "long")
    table = pandas.read_csv("out.csv").query("id >= '60.jpg'").set_index(["id", "field"])
    table.loc[("61.jpg", "colour"), "value"] = "red"
    table.to_csv("part.csv")
    assert "another project's estimates" in taught("import", "p.annot", "part.csv", fails=True)
    assert news(taught, "part.csv", "--only-changes") == {("61.jpg", "colour"): "red"}


def test_a_tag_is_added_and_withdrawn_and_a_misspelt_one_is_refused(taught):
    taught("export", "p.annot", "out.csv")
    shutil.copy("out.csv", "first.csv")
    table = pandas.read_csv("out.csv", index_col="image")
    table.loc["40.jpg", "tags"] = "sea;skyy"
    table.to_csv("out.csv")
    assert "The nearest is “sky”" in taught("import", "p.annot", "out.csv", fails=True)
    table.loc["40.jpg", "tags"] = "sea;sky"
    table.to_csv("out.csv")
    assert news(taught, "out.csv") == {("40.jpg", "sky"): 1}
    shutil.copy("first.csv", "out.csv")
    assert news(taught, "out.csv") == {("40.jpg", "sky"): 0}


@pytest.mark.parametrize("name", ["colour", "lid"])
def test_a_field_that_was_renamed_since_does_not_come_back(taught, name):
    taught("export", "p.annot", "out.csv")
    with OpenProject(Path("p.annot")) as project:
        project.edit(field_operations.rename_field, project.labels.fields.find(name), "new")
    before = given()
    assert f"“{name}” has been renamed" in taught("import", "p.annot", "out.csv", fails=True)
    pandas.read_csv("out.csv").rename(columns={name: "new"}).to_csv("out.csv", index=False)
    taught("import", "p.annot", "out.csv")
    assert given() == before
