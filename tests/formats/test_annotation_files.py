"""Each format read from a small file written from its specification."""

import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from annotator.common.errors import AnnotatorError
from annotator.formats.files.context import AmbiguousMinusOne
from annotator.formats.shared.shapes import mask_of
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO
from annotator.labels.rules.rule_set import groups_of
from annotator.labels.views.rule_texts import rule_texts
from annotator.project import ImportOptions
from annotator.vision.decode import read_picture
from tests.formats.samples import COCO, CVAT, LABELME
from tests.helpers import answers, load


def picture(path, size=(40, 20)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, "red").save(path)


def load_folder(project, files, **options):
    folder = project.path.parent / "set"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        picture(folder / name) if text is None else (folder / name).write_text(text)
    edit, warnings = project.read_source(folder, ImportOptions(**options))
    project.commit(edit)
    assert project.read_source(folder, ImportOptions(**options))[0].empty
    return "\n".join(warnings)


def boxes(project):
    items = project.labels.items
    names = project.labels.category_names(items.live())
    return {
        items.id[row]: (name, items.box(row)) for row, name in zip(items.live(), names, strict=True)
    }


def test_coco(project):
    warnings = "\n".join(load(project, json.dumps(COCO), "anything.txt"))
    assert boxes(project) == {
        "7": ("cat", (1, 2, 10, 8)),
        "8": ("dog", (2.5, 1, 7.5, 8)),
        "9": ("dog", (0, 2, 1, 3)),
    }
    assert answers(project) == {
        ("7", "occluded"): 0, ("7", "fur=short"): 1, ("7", "fur=long"): 0,
        ("8", "occluded"): 1, ("8", "fur=short"): 0, ("8", "fur=long"): 1,
    }  # fmt: skip
    assert list(groups_of(project.labels.attributes)) == ["fur"] and "“rotation”" in warnings
    assert np.argwhere(mask_of(project.labels.items.shape[2], 40, 20)).tolist() == [
        [2, 0],
        [3, 0],
        [4, 0],
    ]
    assert project.info()["images"] == 3
    project.undo()
    assert not any(project.info().values())


@pytest.mark.parametrize("absent_is_no", [False, True])
def test_fashionpedia_lists_only_yeses(project, absent_is_no):
    listed = [{"id": 0, "name": "plain"}, {"id": 5, "name": "zip"}]
    notes = [
        {"id": 1, "image_id": 3, "category_id": 1, "bbox": [0, 0, 4, 4], "attribute_ids": [5, 99]}
    ]
    document = COCO | {"attributes": listed, "annotations": notes}
    warnings = load(project, json.dumps(document), "f.json", absent_is_no=absent_is_no)
    assert answers(project) == {("1", "zip"): 1} | ({("1", "plain"): 0} if absent_is_no else {})
    assert "not listed (1): 99" in warnings[0]


def test_cvat(project):
    load(project, CVAT, "annotations.xml")
    assert boxes(project) == {
        "a.png#0": ("car", (1.5, 2, 10, 8)),
        "a.png#1": ("tree", (1, 1, 4, 6)),
        "a.png#2": ("tree", (3, 4, 2, 2)),
    }
    assert answers(project) == {
        ("a.png#0", "parked"): 0,
        ("a.png#0", "paint=red"): 0,
        ("a.png#0", "paint=blue"): 1,
    }
    assert answers(project, TAGS) == {("a.png", "night"): 1}
    assert {rule.text for rule in rule_texts(project.labels)} >= {
        "parked does not apply to tree",
    }
    assert np.argwhere(mask_of(project.labels.items.shape[2], 40, 20)).tolist() == [[4, 4], [5, 3]]


def test_a_tools_defaults_can_stay_open(project):
    load(project, CVAT, "annotations.xml", defaults="open", absent_is_no=True)
    assert ("a.png#0", "parked") not in answers(project)
    assert answers(project)["a.png#0", "paint=blue"] == 1


def test_an_import_reports_and_keeps_a_persons_other_answer(project):
    load(project, json.dumps(COCO), "a.json")
    project.edit(operations.answer, ATTRIBUTES, np.array([1]), np.array([0]), NO)
    assert "8 (occluded)" in "".join(load(project, json.dumps(COCO), "b.json"))
    assert answers(project)["8", "occluded"] == NO and project.info()["items"] == 3


def test_labelme_flags_are_tags_beside_shapes(project):
    files = {
        "x/a.png": None,
        "x/a.json": json.dumps(LABELME),
        "x/b.png": None,
        "x/._a.json": "junk",
    }
    load_folder(project, files)
    assert boxes(project) == {
        "x/a.png#0": ("cat", (1, 2, 10, 8)),
        "x/a.png#1": ("ball", (15, 5, 10, 10)),
    }
    assert answers(project) == {("x/a.png#0", "asleep"): 1, ("x/a.png#0", "collar"): 0}
    assert answers(project, TAGS) == {("x/a.png", "indoor"): 1, ("x/a.png", "night"): 0}
    assert project.info()["images"] == 2


def test_labelme_flags_are_attributes_without_shapes_and_the_picture_may_be_inside(project):
    Image.new("RGB", (40, 20), "red").save(data := io.BytesIO(), "PNG")
    inside = {"shapes": None, "imageData": base64.b64encode(data.getvalue()).decode()}
    assert load(project, json.dumps(LABELME | inside).encode("utf-16"), "a.json") == []
    assert answers(project) == {("a.png", "indoor"): 1, ("a.png", "night"): 0}
    assert read_picture(project.image_path(0)).pixels.getpixel((0, 0)) == (255, 0, 0)


def test_pascal_voc_counts_pixels_from_one(project):
    box = "<bndbox><xmin>2</xmin><ymin>1</ymin><xmax>11</xmax><ymax>8</ymax></bndbox>"
    xml = f"""<annotation><filename>old name.jpg</filename><object><name>person</name><pose>Unspecified</pose>
        <truncated>1</truncated><difficult/>{box}<part><name>hand</name>{box}</part></object></annotation>"""
    files = {"Annotations/a.xml": xml, "JPEGImages/a.jpg": None, "ImageSets/Main/val.txt": "a\n"}
    assert "parts of objects (1): hand" in load_folder(project, files)
    assert boxes(project) == {"a.jpg#0": ("person", (1, 0, 10, 8))}
    assert (
        answers(project) == {("a.jpg#0", "truncated"): 1} and project.labels.items.split[0] == "val"
    )


def test_apascal(project):
    (project.path.parent / "attribute_names.txt").write_text("Label\n2D Boxy\n")
    load(project, "a.jpg horse 2 1 11 8 1 0\r\n\r\na.jpg cow 1 1 5 5 0 0\r\n", "ayahoo_test.txt")
    assert boxes(project)["a.jpg#0"] == ("horse", (1, 0, 10, 8))
    assert answers(project)["a.jpg#0", "Label"] == 1 and project.info()["no"] == 3


def test_via(project):
    specs = {
        "age": {"type": "radio", "options": {"young": "", "old": ""}},
        "seen": {"type": "checkbox", "options": {"head": "", "tail": ""}},
    }
    values = {"name": "swan", "age": "old", "seen": {"head": True}}
    region = {
        "shape_attributes": {"name": "circle", "cx": 9, "cy": 9, "r": 4},
        "region_attributes": values,
    }
    file = {"filename": "a.jpg", "regions": [region], "file_attributes": {"sharp": "yes"}}
    document = {
        "_via_settings": {"x": 1},
        "_via_img_metadata": {"a.jpg1": file},
        "_via_attributes": {"region": specs},
    }
    load(project, json.dumps(document), "via.json")
    assert boxes(project) == {"a.jpg#0": ("swan", (5, 5, 8, 8))}
    assert {name: v for (_, name), v in answers(project).items()} == {
        "age=young": 0,
        "age=old": 1,
        "seen=head": 1,
        "seen=tail": 0,
    }
    assert answers(project, TAGS) == {("a.jpg", "sharp"): 1}


def test_open_images(project):
    files = {
        "class-descriptions.csv": "/m/1,Cat\n/m/2,Dog\n",
        "test-annotations-bbox.csv": "ImageID,LabelName,XMin,XMax,YMin,YMax,IsOccluded,IsInside\na,/m/1,0.25,0.5,0,0.5,1,-1\n",
        "test-annotations-labels.csv": "ImageID,Source,LabelName,Confidence\na,verification,/m/2,0\na,machine,/m/1,0.9\n",
        "images/test/a.jpg": None,
    }
    assert "a model gave" in load_folder(project, files)
    assert boxes(project) == {"a#0": ("Cat", (10, 0, 10, 10))}
    assert (answers(project), answers(project, TAGS)) == (
        {("a#0", "IsOccluded"): 1},
        {("a", "Dog"): 0},
    )


def test_yolo_boxes_wait_for_a_missing_image(project, tmp_path):
    line = "1 0.5 0.25 0.25 0.5\n"
    files = {
        "data.yaml": "names: [cat, no]",
        "labels/val/a.txt": line,
        "labels/val/b.txt": line,
        "images/val/a.png": None,
    }
    load_folder(project, files)
    assert list(boxes(project).values()) == [("no", (15, 0, 10, 10)), ("no", None)]
    picture(tmp_path / "found" / "b.jpg", (80, 40))
    project.relink(project.find_images(tmp_path / "found"), False)
    assert project.labels.items.box(1) == (30, 0, 20, 20)


@pytest.mark.parametrize(
    "rows", ["1.5,b,1,0\n0,a,0,?\n?,c,0,1", "{0 1.5,1 b,2 1}\n{3 ?}\n{0 ?,1 c,3 1}"]
)
def test_mulan_features_become_vectors(project, rows):
    (project.path.parent / "d.xml").write_text(
        '<labels xmlns="x"><label name="sky"/><label name="open sea"/></labels>'
    )
    head = "% note\n@relation d\n@attribute\tsize numeric\n@attribute kind {a,b,c}\n@attribute sky {0,1}\n@attribute 'open sea' {0,1}\n@data\n"
    load(project, head + rows, "d-train.arff")
    assert project.labels.sheets["attributes"].values.tolist() == [[1, 0], [0, -1], [0, 1]]
    assert project.labels.vectors[0].read().tolist() == [
        [1.5, 0, 1, 0],
        [0, 1, 0, 0],
        [0.75, 0, 0, 1],
    ]
    assert "supplied vectors" in project.estimates(ATTRIBUTES).basis


def test_synonyms_corners_and_choices_in_a_table(project):
    rows = [
        "Filename,width,height,class,xmin,ymin,xmax,ymax,Label,colour",
        "C:\\pics\\a.png,40,20,cat,1,2,11,10,x,Red",
    ]
    picture(project.path.parent / "a.png")
    warnings = load(
        project,
        "\n".join([*rows, "b.png,40,20,dog,0,0,1,1,,blue", "c.png,40,20,dog,0,0,1,1,0,red"]),
    )
    assert (
        boxes(project)["C:\\pics\\a.png#0"] == ("cat", (1, 2, 10, 8))
        and project.image_path(0).is_file()
    )
    assert project.labels.sheets["attributes"].values.tolist() == [[1, 1, 0], [-1, 0, 1], [0, 1, 0]]
    assert list(project.labels.details()) == ["width", "height"] and "missing" in warnings[0]


def test_minus_one(project):
    load(project, "id,a\np,1\nq,-1\n")
    assert list(answers(project).values()) == [1, 0]
    text = "id,b\np,0\nq,-1\n"
    with pytest.raises(AmbiguousMinusOne, match="row 3, column “b”"):
        load(project, text)
    for meaning, item in (("no", "q"), ("open", "p")):
        load(project, text, minus_one=meaning)
        assert {key: v for key, v in answers(project).items() if key[1] == "b"} == {(item, "b"): 0}
        project.undo()


def test_another_code_page_must_be_named(project):
    text = "id,пушистый\np,1\n".encode("cp1251")
    with pytest.raises(AnnotatorError, match="line 1: it cannot be read as Unicode"):
        load(project, text)
    load(project, text, encoding="cp1251")
    assert ("p", "пушистый") in answers(project)


BOMB = '<!DOCTYPE a [<!ENTITY x "y">]><annotations><image name="&x;"/></annotations>'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "entities"),
        ("<annotations><track/></annotations>", "CVAT for video"),
        (CVAT.replace('xtl="1.5"', 'xtl="nan"'), "image “a.png”: a coordinate"),
        (CVAT[:-30], "not valid XML"),
        (json.dumps(COCO)[:-9], "line 1, column"),
        (json.dumps(COCO).replace('"image_id": 3, ', "", 1), "annotation 1: “image_id” is missing"),
        (json.dumps(COCO | {"images": 4}), "not laid out"),
        ('[{"image_id": 1}]', "not a COCO"),
        ("@relation r\n@attribute a {0,1}\n@data\n1", "which attributes are the labels"),
        ("a.jpg cat 1 1 2 2 0 1\nb.jpg cat 1 1 2 2 0", "line 2"),
        ("id," + ",".join(f"a{i}" for i in range(10_001)) + "\np", "10,000 attributes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_names_the_cause_and_changes_nothing(project, text, message):
    with pytest.raises(AnnotatorError, match=rf"bad\.file.*{message}"):
        load(project, text, "bad.file")
    assert project.revision == 0


def test_a_file_past_the_limit_is_refused_unread(project, tmp_path):
    with open(tmp_path / "huge.json", "wb") as file:
        file.truncate(2**31 + 1)
    with pytest.raises(AnnotatorError, match="2 GB"):
        project.read_source(tmp_path / "huge.json", ImportOptions())


def test_renumbered_annotations_stay_on_their_objects(project):
    load(project, json.dumps(COCO), "a.json")
    before = (boxes(project), answers(project))
    swapped = {7: 8, 8: 7, 9: 9}
    notes = [note | {"id": swapped[note["id"]]} for note in COCO["annotations"]]
    load(project, json.dumps(COCO | {"annotations": notes}), "b.json")
    assert (boxes(project), answers(project)) == before


def test_a_lone_value_joins_the_projects_group(project):
    load(project, json.dumps(COCO), "a.json")
    load(project, "id,fur\n9,Long\n")
    assert (answers(project)["9", "fur=long"], answers(project)["9", "fur=short"]) == (1, 0)


def test_a_yolo_pose_line_gives_its_box(project):
    load_folder(project, {"a.txt": "0 0.5 0.5 0.5 0.5 0.4 0.4 2 0.6 0.6 2", "a.png": None})
    assert project.labels.items.box(0) == (10, 5, 20, 10)
