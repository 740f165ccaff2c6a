"""What VIA, X-AnyLabeling, CVAT's VOC, YOLO and camera traps write."""

import json

import pytest

from annotator.common.errors import AnnotatorError
from annotator.labels.clues.hints import hinted_objects
from annotator.labels.kinds import TAGS
from annotator.project import ExportOptions
from tests.formats.layouts import bring, objects, yeses
from tests.helpers import answers, chosen

RECT = {"name": "rect", "x": 5, "y": 10, "width": 20, "height": 30}


def via(*values):
    regions = [own and {"shape_attributes": RECT, "region_attributes": own} for own in values]
    return {"a.png9": {"filename": "a.png", "regions": regions, "file_attributes": None}}


def via_3(*shapes):
    def attribute(name, kind, *options):
        named = {"aname": name, "anchor_id": "FILE1_Z0_XY1", "type": kind}
        return named | {"options": dict(enumerate(options)), "default_option_id": ""}

    values = {"1": "1", "2": "0,2"}
    return {
        "project": {"data_format_version": "3.1.1"},
        "attribute": {"1": attribute("kind", 3, "cup", "jug"), "2": attribute("harm", 2, *"abc")},
        "file": {"1": {"fname": "a.png", "type": 2}, "2": {"fname": "film.mp4", "type": 4}},
        "metadata": {f"1_{n}": {"vid": "1", "xy": xy, "av": values} for n, xy in enumerate(shapes)},
        "view": {"1": {"fid_list": ["1"]}},
    }


def test_vias_unticked_checkboxes_are_noes_and_its_nulls_are_skipped(project):
    ticks = [{"dent": True}, {"rust": True}, {"dent": True, "rust": True}]
    first, *others = ({"label": "cup", "damage": own, "hue": None} for own in ticks)
    bring(project, {"a.png": None, "p.json": via(first, None, *others)})
    assert [category for _, category, _ in objects(project)] == ["cup"] * 3
    assert list(answers(project).values()) == [1, 0, 0, 1, 1, 1]


def test_checkboxes_that_nobody_has_ticked_stay_open(project):
    specs = {"region": {"damage": {"type": "checkbox", "options": {"dent": "", "rust": ""}}}}
    document = {"_via_img_metadata": via({"damage": {}}, {"damage": {}}), "_via_attributes": specs}
    assert "left open" in bring(project, {"a.png": None, "p.json": document})
    assert not answers(project)


def test_via_3(project):
    shapes = [2, 5, 10, 20, 30], [8, 5, 20, 15, 10, 25, 22, 9, 40], [9, 10, 20, 30, 20, 20, 30]
    assert "film.mp4" in bring(project, {"a.png": None, "p.json": via_3(*shapes)})
    boxes = (5, 10, 20, 30), (5, 10, 20, 30), (10, 10, 20, 20)
    assert objects(project) == [("a.png", "jug", box) for box in boxes]
    assert [answers(project)["a.png#0", f"harm={own}"] for own in "abc"] == [1, 0, 1]
    with pytest.raises(AnnotatorError, match="Save its project as JSON"):
        bring(project, {"t.csv": "# Exported using VGG Image Annotator\n1,2"}, "t.csv")


@pytest.mark.parametrize("id", [None, 3])
def test_coco_categories_without_an_id_of_their_own_go_to_no_box(project, id):
    document = {
        "images": [{"id": 1, "file_name": "a.png"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": id, "bbox": [5, 10, 20, 30]}],
        "categories": [{"id": id, "name": "cup"}, {"id": id, "name": "jug"}],
    }
    assert "cup, jug" in bring(project, {"a.png": None, "c.json": document})
    assert objects(project) == [("a.png", "", (5, 10, 20, 30))]


@pytest.mark.parametrize("boxed", [False, True])
def test_x_anylabelings_tags_come_back_as_a_list(project, tmp_path, boxed):
    shape = {"label": "oar", "shape_type": "rectangle", "points": [[1, 1], [9, 9]]}
    document = {"imagePath": "a.png", "tags": ["harbour", "dusk"], "shapes": [shape] * boxed}
    bring(project, {"a.png": None, "a.json": document})
    assert yeses(project, TAGS) == {("a.png", "harbour"), ("a.png", "dusk")}
    bring(project, {"more.csv": "image,tags\na.png,boat"}, "more.csv")
    project.export(tmp_path / "out", ExportOptions(format="labelme", values="answers"))
    written = json.loads((tmp_path / "out/a.json").read_text())
    assert (written["tags"], written["flags"]) == (["harbour", "dusk", "boat"], {})


@pytest.mark.parametrize("checked", [False, True])
def test_x_anylabelings_scored_shapes_are_answers_only_once_checked(project, checked):
    shape = {"label": "oar", "shape_type": "rectangle", "points": [[1, 1], [9, 9]], "score": 0.8}
    choices = {"oar": {"wood": ["ash", "oak"], "by": ""}, "__widget_types__": {"oar": {}}}
    document = {"imagePath": "a.png", "checked": checked, "shapes": [shape]}
    bring(project, {"a.png": None, "a.json": document, "attributes.json": choices})
    assert (("a.png", "oar", (1, 1, 8, 8)) in objects(project)) == checked
    assert project.labels.attributes.name.tolist() == ["wood=ash", "wood=oak"]


def test_voc_as_cvat_writes_it(project):
    pairs = {"rotation": "90.0", "occluded": "True"}.items()
    attributes = "".join(
        f"<attribute><name>{n}</name><value>{v}</value></attribute>" for n, v in pairs
    )
    text = f"""<annotation><filename>a.png</filename><object><name>oar</name><occluded>0</occluded>
        <bndbox><xmin>20</xmin><ymin>35</ymin><xmax>80</xmax><ymax>45</ymax></bndbox>
        <attributes>{attributes}</attributes></object></annotation>"""
    assert not bring(project, {"a.png": None, "a.xml": text})
    assert objects(project) == [("a.png", "oar", (45, 10, 10, 60))]
    assert answers(project) == {("a.png#0", "occluded"): 1}


def test_a_yolo_outline_with_a_score_is_a_suggestion(project):
    files = {"images/a.png": None, "labels/a.txt": "0 0.1 0.1 0.9 0.1 0.5 0.9 0.87"}
    bring(project, files | {"data.yaml": "names: [oar]"})
    assert objects(project) == [("images/a.png", "", None)]
    assert hinted_objects(project.labels).boxes.tolist() == [[10, 8, 80, 64]]


@pytest.mark.parametrize("header", ["RelativePath", "Folder"])
def test_a_path_may_be_in_two_columns(project, tmp_path, header):
    paths = {"site/north/1.JPG": "fox", "site/north/2.JPG": "fox", "south/1.JPG": "deer"}
    rows = [
        (*path.rpartition("/")[::-2], kind, "12"[kind == "deer"]) for path, kind in paths.items()
    ]
    table = f"File,{header},Species,Count\n" + "\n".join(map(",".join, rows)).replace("/", "\\")
    bring(project, dict.fromkeys(paths) | {"t.csv": table}, "t.csv")
    project.export(tmp_path / "data/out.csv", ExportOptions(values="answers"))
    bring(project, {}, "out.csv")
    assert [path for path, _, _ in objects(project)] == list(paths)
    assert chosen(project, "Species") == list(paths.values()) and len(project.labels.fields) == 1
