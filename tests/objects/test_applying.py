from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import pytest
from PIL import Image

import annotator
from annotator.common.boxes import overlap
from annotator.labels.edits import operations, shape_operations
from annotator.project import OpenProject
from tests.objects.scenes import DETECTED_BOX, scenes_project

BOX = ["x", "y", "width", "height"]


def taught(folder, networks, name):
    """Saves `m.model`, which has seen six red squares under that name. Returns all ten boxes."""
    boxes = scenes_project(folder, networks, examples=6)
    with OpenProject(folder / "p.annot") as project:
        project.edit(shape_operations.keep_to_objects)
        project.edit(operations.rename_term, "categories", 0, name)
        project.settings = replace(project.settings, encoder=networks.patch_encoder)
        project.train(folder / "m.model", lambda *_: None)
    return np.array(boxes)


def test_a_model_finds_and_names_objects_like_those_it_was_taught(cli, tmp_path, networks):
    boxes = taught(tmp_path, networks, "brick")
    Image.new("RGB", (160, 120), "#9a9").save("scenes/bare.png")
    assert "No object was found on bare.png" in cli("apply", "m.model", "scenes", "out.csv")
    table = pandas.read_csv("out.csv")
    assert table.id.tolist() == [f"{number:02}.png#1" for number in range(10)]
    assert (overlap(table[BOX].values, boxes) > 0.5).all() and set(table.category) == {"brick"}
    assert table["category confidence"].between(0.5, 0.9999999).all()

    model = annotator.Model("m.model")
    frame = model.predict(["scenes/bare.png", "scenes/09.png"])
    assert frame.index.tolist() == ["scenes/09.png"] and frame.category.tolist() == ["brick"]
    assert frame[BOX].values[0] == pytest.approx(table[BOX].values[9])
    assert len(model.predict(["scenes/bare.png"], find=False)) == 1
    cli("apply", "m.model", "scenes", "whole.csv", "--no-find")
    assert len(pandas.read_csv("whole.csv")) == 11

    cli("import", "new.annot", "scenes")
    cli("import", "new.annot", "m.model")
    cli("find", "new.annot", "--out", "found.csv")
    best = pandas.read_csv("found.csv").head(10).sort_values("image")
    assert (overlap(best[BOX].values, boxes) > 0.5).all()

    cli("import", "back.annot", "out.csv", "--images", "scenes")
    with OpenProject(Path("back.annot")) as project:
        assert not project.labels.category_names(np.arange(10)).any()


def test_everyday_kinds_are_found_by_the_detector(cli, tmp_path, networks):
    taught(tmp_path, networks, "plane")
    Path("list.csv").write_text("image,x,y,width,height\n00.png,,,,\n01.png,1,2,30,40")
    cli("apply", "m.model", "list.csv", "out.csv", "--images", "scenes")
    table = pandas.read_csv("out.csv").sort_values("image")
    assert table[BOX].values.tolist() == [list(DETECTED_BOX), [1, 2, 30, 40]]
    assert table.category.tolist()[0] == "plane"
