"""Other models' output, here simulated, helps the estimates and never becomes an answer."""

import json

import numpy as np
import pandas
import pytest
from PIL import Image

from annotator import AnnotatorError, Project
from annotator.labels.clues.hints import hint_sources, hinted_objects, said_by
from annotator.labels.edits.field_operations import rename_field, rename_option
from annotator.project import OpenProject
from tests.clues.shop import COUNT, OPTIONS, add, new_shop, right
from tests.helpers import answers, chosen, load, read_csv

pytestmark = pytest.mark.filterwarnings("ignore:.*(left empty|stay empty)")


@pytest.fixture
def shop(tmp_path):
    project, table = new_shop(tmp_path)
    yield project, table
    project.close()


def said(project, row=0, part="fields"):
    labels = project.labels
    extras = labels.items.extra if part == "fields" else labels.images.extra
    return {own.name: said_by(own, extras[row], part) for own in hint_sources(labels)}


def test_hints_give_unproven_estimates_and_no_answers(shop, tmp_path):
    project, table = shop
    add(project, tmp_path / "old.csv", table[["colour"]], hints=True)
    assert right(project, table, "colour") == 1
    assert project.frame("answers").isna().all(axis=None)
    assert project.frame()["colour"].isna().all()
    assert project.quality()["fields"]["colour"]["low"] == 0
    project.export(tmp_path / "out.csv", fill=True)
    assert all("colour" in row["estimated cells"] for row in read_csv(tmp_path / "out.csv"))
    with pytest.raises(AnnotatorError, match="own export"):
        project.add(tmp_path / "out.csv", hints=True)
    project.remove_hints("OLD.csv")
    assert right(project, table, "colour") < 0.45 and project.hints().empty


def test_another_vocabulary_is_learnt_and_each_source_is_measured(shop, tmp_path):
    project, table = shop
    random = np.random.default_rng(0)
    foreign = table["line"].map({"a": "x", "b": "y", "c": "z"})
    foreign[random.random(COUNT) < 0.1] = "w"
    add(project, tmp_path / "foreign.csv", foreign.rename("series"), hints=True)
    swapped = table["colour"].replace({"blue": "red", "red": "blue"})
    add(project, tmp_path / "swapped.csv", swapped.rename("color"), hints=True)
    noise = pandas.Series(random.choice(OPTIONS["size"], COUNT), table.index, name="size")
    add(project, tmp_path / "noise.csv", noise, hints=True)
    add(project, tmp_path / "answers.csv", table[list(OPTIONS)][:80])
    assert min(right(project, table, name) for name in OPTIONS) > 0.9
    measured = project.hints().set_index("source")
    assert list(measured["field"]) == ["line (its “series”)", "size", "colour"]
    true = [93, 100 * np.mean(noise == table["size"]), 100 * np.mean(swapped == table["colour"])]
    assert list(measured["value"]) == pytest.approx(true, abs=6)
    add(project, tmp_path / "all.csv", table[list(OPTIONS)], accept_estimates=True)
    exact = project.hints().set_index("source").loc["noise.csv"]
    assert [exact.value, exact.low, exact.high] == pytest.approx([true[1]] * 3)


def test_questions_go_where_sources_disagree(shop, tmp_path):
    project, table = shop
    add(project, tmp_path / "answers.csv", table[list(OPTIONS)][:100])
    add(project, tmp_path / "rest.csv", table[["size", "line"]])
    other = table[["colour"]].copy()
    other[-30:] = np.where(other[-30:] == "red", "blue", "red")
    add(project, tmp_path / "first.csv", table[["colour"]], hints=True)
    add(project, tmp_path / "second.csv", other, hints=True)
    assert project.ask(15)["id"].isin(other.index[-30:]).mean() > 0.7


def test_hints_follow_a_renamed_field_and_a_model_file_does_not_lean_on_them(shop, tmp_path):
    project, table = shop
    add(project, tmp_path / "old.csv", table[["colour"]], hints=True)
    with OpenProject(tmp_path / "shop.annot") as opened:
        opened.edit(rename_option, opened.labels.fields.find("colour"), 2, "crimson")
        opened.edit(rename_field, opened.labels.fields.find("colour"), "hue")
    table["hue"] = table["colour"].replace("red", "crimson")
    assert right(project, table, "hue") == 1
    add(project, tmp_path / "answers.csv", table[["hue", "size"]][:60], accept_estimates=True)
    assert project.frame()["hue"].notna().all()
    warnings = " ".join(project.train(tmp_path / "shop.model"))
    assert "leaves them empty: “hue”" in warnings and "holds no hints" in warnings


@pytest.mark.parametrize(
    "text",
    [
        "id,colour,colour confidence\na,red,0.8\nb,blue,1\n",
        "id,colour,confidence\na,red,0.8\nb,blue,NaN\n",
        "id,colour,Colour Conf.\na,red,-0.22314\nb,blue,0\n",
        "ID;Colour;Colour_Score\na;red;0,8\nb;blue;1\n",
        "id,confidence,colour\na,80 %,red\nb,100 %,blue\n",
        "id,conf_colour,colour\na,80,red\nb,100,blue\n",
        "id,field,value,score\na,colour,blue,0.2\na,colour,red,0.8\nb,colour,blue,1\n",
    ],
)
def test_a_table_with_confidences_is_hints_without_the_flag(project, text):
    load(project, "id,colour\na,\nb,\nc,red\nd,blue\n", "items.csv", fields=("colour",))
    before = answers(project)
    assert "as hints" in load(project, text)[0]
    (own,) = said(project)["table.csv"].values()
    assert own == {"red": 0.8} and answers(project) == before
    assert said(project, 1)["table.csv"]
    project.undo()
    assert not said(project)


def test_confidences_in_words_and_a_bare_prediction_are_hints_too(project):
    load(project, "id,colour\na,\nb,\nc,red\nd,blue\n", "items.csv", fields=("colour",))
    before = answers(project)
    load(project, "id,colour,colour_confidence\na,red,High\nb,blue,low\n")
    assert said(project) == {"table.csv": {"colour": {"red": 0.9}}}
    assert "replace the earlier" in " ".join(load(project, "id,pred,score\na,red,.7\nb,blue,1"))
    assert answers(project) == before and len(project.labels.fields) == 1


def test_chances_tags_and_unknown_items(project):
    load(project, "image,striped,colour,tags\na.png,,,sky\nb.png,1,red,\nc.png,0,blue,\n", "i.csv")
    text = "image,striped,colour=red,colour=blue,tags\na.png,0.9,0.3,0.7,sea\nz.png,0.1,0.5,0.5,\n"
    with pytest.raises(AnnotatorError, match="as hints"):
        load(project, text)
    warnings = " ".join(load(project, text, hints=True))
    assert "lacks: z.png" in warnings and "No field or tag is called sea" in warnings
    assert said(project)["table.csv"] == {"striped": 0.9, "colour": {"red": 0.3, "blue": 0.7}}
    assert said(project, part="tags")["table.csv"] == {"sea": 1}
    assert len(project.labels.items) == 3 and len(project.labels.tags) == 1


@pytest.fixture
def boxed(project, tmp_path):
    """One picture of 100 × 100 pixels, with a box at its corner."""
    Image.new("RGB", (100, 100)).save(tmp_path / "a.png")
    coco = {
        "images": [{"id": 7, "file_name": "a.png", "width": 100, "height": 100}],
        "categories": [{"id": 1, "name": "cat"}, {"id": 5, "name": "dog"}],
        "annotations": [{"id": 1, "image_id": 7, "bbox": [0, 0, 20, 20]}],
    }
    load(project, json.dumps(coco), "coco.json")
    return coco


def studio_box(x, label, score):
    value = {"x": x, "y": x, "width": 20, "height": 20, "rectanglelabels": [label]}
    sizes = {"original_width": 100, "original_height": 100}
    return {"type": "rectanglelabels", "from_name": "label", "value": value, "score": score} | sizes


@pytest.mark.parametrize("kind", ["results", "coco", "yolo", "label studio", "table"])
def test_scored_boxes_are_hints_on_items_and_else_suggestions(project, boxed, tmp_path, kind):
    results = [
        {"image_id": 7, "category_id": 5, "bbox": [1, 1, 20, 20], "score": 0.9},
        {"image_id": 7, "category_id": 1, "bbox": [50, 50, 20, 20], "score": 0.6},
    ]
    predicted = {"result": [studio_box(1, "dog", 0.9), studio_box(50, "cat", 0.6)]}
    (tmp_path / "classes.txt").write_text("cat\ndog\n")
    name, text = {
        "results": ("r.json", json.dumps(results)),
        "coco": ("r.json", json.dumps(boxed | {"annotations": results})),
        "yolo": ("a.txt", "1 0.11 0.11 0.2 0.2 0.9\n0 0.6 0.6 0.2 0.2 0.6\n"),
        "label studio": (
            "r.json",
            json.dumps([{"data": {"image": "a.png"}, "predictions": [predicted]}]),
        ),
        "table": (
            "r.csv",
            "image,x,y,width,height,category,score\na.png,1,1,20,20,dog,0.9\na.png,50,50,20,20,cat,0.6\n",
        ),
    }[kind]
    load(project, text, name)
    assert list(said(project).values()) == [{"category": {"dog": 0.9}}]
    assert chosen(project, "category") == [None]
    waiting = hinted_objects(project.labels).waiting(project.labels)
    assert (list(waiting.kinds), list(waiting.scores)) == (["cat"], [0.6])
    assert waiting.boxes == pytest.approx(np.array([[50, 50, 20, 20]]))


def test_label_studio_gives_its_annotations_as_answers_and_its_predictions_as_hints(project):
    def result(choice):
        return [{"type": "choices", "from_name": "colour", "value": {"choices": [choice]}}]

    predictions = [{"model_version": "v2", "score": 0.7, "result": result("green")}]
    tasks = [
        {
            "data": {"image": f"{own}.png"},
            "annotations": [{"result": result(own)}],
            "predictions": predictions,
        }
        for own in ("red", "blue")
    ]
    load(project, json.dumps(tasks), "tasks.json")
    assert chosen(project, "colour") == ["red", "blue"]
    assert project.labels.fields.find("colour").options == ("red", "blue")
    assert said(project) == {"v2": {"colour": {"green": 0.7}}}


def test_hints_can_start_a_project(cli, tmp_path):
    (tmp_path / "t.csv").write_text("id,label,colour\na,cat,red\nb,dog,blue\nc,cat,red\n")
    assert "0 answers and hints from t.csv" in cli("import", "p.annot", "t.csv", "--hints")
    with Project("p.annot") as project:
        assert list(project.frame(fill=True)["category"]) == ["cat", "dog", "cat"]
    assert "too early to tell" in cli("hints", "p.annot")
