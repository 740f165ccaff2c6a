"""Files as datasets and other tools lay them out."""

import io
import json

import pytest
from PIL import Image

from annotator.common.errors import AnnotatorError
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.records import DISPUTED, UNSURE
from annotator.project import ExportOptions, OpenProject
from annotator.vision.decode import read_picture
from tests.formats.layouts import bring, lay_out, objects, yeses
from tests.helpers import answers, chosen


def coco(**annotation):
    return {
        "images": [{"id": 0, "file_name": "1.jpg", "width": 100, "height": 80}],
        "categories": [{"id": 1, "name": "oar"}],
        "annotations": [
            {"id": 7, "image_id": 0, "category_id": 1, "bbox": [20, 35, 60, 10]} | annotation
        ],
    }


def voc(picture, category):
    box = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>"
    thing = f"<object><name>{category}</name>{box}</object>"
    return f"<annotation><filename>{picture}</filename>{thing}</annotation>"


@pytest.mark.parametrize("table_first", [True, False])
@pytest.mark.parametrize("table", ["id,lid\na,1\nB,0", "image,lid\na,1\nb.JPG,0"])
def test_a_name_finds_its_picture_without_its_ending(project, table, table_first):
    files = {"t.csv": table, "images/a.jpg": None, "images/b.jpg": None}
    for name in ("t.csv", "")[:: 1 if table_first else -1]:
        bring(project, files, name)
    assert [path for path, _, _ in objects(project)] == ["images/a.jpg", "images/b.jpg"]
    assert sorted(answers(project).values()) == [0, 1]


def test_namesakes_in_several_folders_stay_apart(project):
    splits = ("test", "train", "valid")
    bring(
        project, {f"{s}/{n}": c for s in splits for n, c in (("1.jpg", None), ("_.json", coco()))}
    )
    assert [path for path, _, _ in objects(project)] == [f"{split}/1.jpg" for split in splits]
    assert project.labels.items.split.tolist() == list(splits)


def test_voc_goes_by_the_picture_beside_each_file(project):
    pictures = dict.fromkeys(["x/1.jpg", "x/2.jpg", "y/1.jpg"])
    files = {
        "x/1.xml": voc("2.jpg", "a"),
        "x/2.xml": voc("3.jpg", "b"),
        "y/1.xml": voc("1.jpg", "c"),
    }
    assert "namesake (2)" in bring(project, pictures | files)
    assert [own[:2] for own in objects(project)] == list(zip(pictures, "abc", strict=True))


def test_linked_folders_are_followed_once(project):
    folder = lay_out(project, {"own/a.jpg": None, "../elsewhere/b.jpg": None})
    (folder / "more").symlink_to(folder.parent / "elsewhere")
    (folder / "again").symlink_to(folder / "own")
    (folder.parent / "elsewhere/back").symlink_to(folder)
    bring(project, {})
    assert project.labels.images.name.tolist() == ["more/b.jpg", "own/a.jpg"]


def test_each_yolo_folder_has_its_own_description(project):
    box = "0 0.5 0.5 0.8 0.5"
    files = {
        "x/classes.txt": "oar",
        "x/1.txt": f"{box}\n3 0.5 0.5 0.8 0.5",
        "y/data.yaml": "val: list2017.txt\nkpt_shape: [2, 2]\nnames: [buoy]",
        "y/list2017.txt": "./1.jpg",
        "y/1.txt": f"{box} 0.4 0.4 0.6 0.6",
    }
    assert "past the end" in bring(project, files | {"x/1.jpg": None, "y/1.jpg": None})
    assert [own[1:] for own in objects(project)] == [
        (n, (10, 20, 80, 40)) for n in ("oar", "3", "buoy")
    ]
    assert project.labels.items.split.tolist() == ["", "", "val"]


def test_coco_turns_cvats_boxes_and_keeps_key_points(project):
    turned = {"attributes": {"occluded": False, "rotation": 90.0}}
    files = {"1.jpg": None, "a.json": coco(**turned), "b.json": coco(keypoints=[1, 2, 2], **turned)}
    bring(project, files)
    assert objects(project) == [("1.jpg", "oar", (45, 10, 10, 60))]
    bring(project, {}, "a.json")
    project.export(out := project.path.with_name("out.json"), ExportOptions(values="answers"))
    assert json.loads(out.read_text())["annotations"][0]["keypoints"] == [1, 2, 2]


def test_each_cvat_label_keeps_its_own_specs(project):
    specs = {
        "car": ("radio", "YES\nNO", "YES"),
        "sign": ("select", "no\nbadly", "badly"),
        "crate": ("number", "1\n99\n1", "42"),
    }
    labels = "".join(
        f"<label><name>{label}</name><attributes><attribute><name>dent</name><input_type>{kind}"
        f"</input_type><values>{values}</values></attribute></attributes></label>"
        for label, (kind, values, _) in specs.items()
    )
    boxes = "".join(
        f'<box label="{label}" xtl="1" ytl="1" xbr="9" ybr="9">'
        f'<attribute name="dent">{value}</attribute></box>'
        for label, (_, _, value) in specs.items()
    )
    points = '<points outside="0" points="5,6"/><points outside="1" points="0,0"/>'
    image = f'<image name="1.jpg">{boxes}<skeleton label="car">{points}</skeleton></image>'
    text = f"<annotations><meta><task><labels>{labels}</labels></task></meta>{image}</annotations>"
    bring(project, {"a.xml": text})
    assert objects(project)[-1][2] == (5, 6, 0, 0)
    project.export(out := project.path.with_name("out.xml"), ExportOptions(values="answers"))
    raw = json.loads(out.with_suffix(".labels.json").read_text())
    for label, (kind, values, value) in zip(raw, specs.values(), strict=True):
        (spec,) = label["attributes"]
        assert (spec["name"], spec["input_type"], spec["values"]) == ("dent", kind, values.split())
        assert f'<attribute name="dent">{value}<' in out.read_text()


def test_options_and_classes_get_the_names_that_people_see(project):
    shape = {"name": "rect", "x": 1, "y": 1, "width": 9, "height": 9}
    region = {"shape_attributes": shape, "region_attributes": {"hue": "2"}}
    via = {
        "_via_img_metadata": {"a": {"filename": "a.jpg", "regions": [region]}},
        "_via_attributes": {
            "region": {"hue": {"type": "radio", "options": {"1": "red", "2": "blue"}}}
        },
    }
    bring(project, {"via.json": via}, "via.json")
    assert chosen(project, "hue") == ["blue"]
    rows = "ImageID,Source,LabelName,Confidence\nb,human,/1,1\nb,human,/2,0"
    bring(project, {"classes.csv": "/1,Crane\n/2,Crane", "labels.csv": rows}, "labels.csv")
    assert answers(project, TAGS) == {("b", "Crane (/1)"): 1, ("b", "Crane (/2)"): 0}


def test_celeba_spreads_its_items_over_three_files(project):
    files = {
        "attr.txt": "2\nLid Glazed \n1.jpg  1 -1\n2.jpg -1 -1\n",
        "bbox.txt": "2\nimage_id x_1 y_1 width height\n1.jpg 1 2 30 40\n2.jpg 5 6 30 40\n",
        "list_eval_partition.txt": "1.jpg 0\n2.jpg 2\n",
    }
    for name in files:
        bring(project, files, name)
    assert [box for _, _, box in objects(project)] == [(1, 2, 30, 40), (5, 6, 30, 40)]
    assert project.labels.items.split.tolist() == ["train", "test"]
    assert yeses(project) == {("1.jpg", "Lid")} and len(answers(project)) == 4


def test_names_may_be_in_a_second_file(project):
    rows = {"rows.txt": "1\nimage_name  attribute_labels\nimg/a.jpg   -1 1 -1\n"}
    with pytest.raises(AnnotatorError, match="3 columns have no names"):
        bring(project, rows, "rows.txt")
    bring(project, {"names.txt": "3\nname  type\nmatt  1\ntwo tone  2\nsquat  1\n"}, "rows.txt")
    assert yeses(project) == {("img/a.jpg", "two tone")}


def test_cub(project):
    files = {
        "images.txt": "1 Jug/a.jpg\n",
        "images/Jug/a.jpg": None,
        "bounding_boxes.txt": "1 1.0 2.0 30.0 40.0\n",
        "train_test_split.txt": "1 0\n",
        "../attributes.txt": "1 has_lid::tall\n2 has_lid::flat\n3 has_spout::yes\n",
        "attributes/image_attribute_labels.txt": "1 1 1 4 9.1\n1 2 0 4 9.1\n1 3 0 1 0 2.5\n",
    }
    bring(project, files)
    assert objects(project) == [("images/Jug/a.jpg", "Jug", (1, 2, 30, 40))]
    assert answers(project) == {("1", "has_lid::tall"): 1, ("1", "has_lid::flat"): 0}
    assert project.labels.sheets[ATTRIBUTES].hows[0, 2] == UNSURE


def test_bdd(project):
    corners = {"x1": 5, "y1": 6, "x2": 30, "y2": 40}
    label = {"category": "car", "attributes": {"occluded": True}, "box2d": corners}
    frame = {"name": "a.jpg", "attributes": {"weather": "fog", "scene": "undefined"}}
    labels = [label, label | {"score": 0.4}]
    assert "a model gave" in bring(project, {"a.jpg": None, "l.json": [frame | {"labels": labels}]})
    assert objects(project) == [("a.jpg", "car", (5, 6, 25, 34))]
    assert answers(project, TAGS) == {("a.jpg", "weather=fog"): 1}
    assert answers(project) == {("a.jpg#0", "occluded"): 1}


def test_label_studios_people_may_disagree_and_its_predictions_are_no_answers(project):
    def done(who, hue):
        box = {"x": 10, "y": 25, "width": 20, "height": 50}
        size = {"id": "r", "original_width": 100, "original_height": 80}
        shape = {"type": "rectanglelabels", "value": box | {"rectanglelabels": ["jug"]}}
        choice = {"type": "choices", "from_name": "hue", "value": box | {"choices": [hue]}}
        return {"completed_by": who, "result": [size | shape, size | choice]}

    tasks = [
        {"data": {"photo": "/data/upload/3/0a1b2c3d-a.jpg"}, "annotations": [done(1, "red")]},
        {"data": {"photo": "/data/local-files/?d=b.jpg"}, "predictions": [done(0, "red")]},
    ]
    bring(project, {"a.jpg": None, "b.jpg": None, "tasks.json": tasks})
    assert objects(project) == [("a.jpg", "jug", (10, 20, 20, 40))]
    assert yeses(project) == {("a.jpg#0", "hue=red")}

    rows = "id,annotator,lid\nx,1,1\nx,2,0\ny,1,1\ny,2,1"
    for _ in range(2):
        bring(project, {"two.csv": rows}, "two.csv")
    sheet = project.labels.sheets[ATTRIBUTES]
    lid = project.labels.attributes.find("lid")
    assert sheet.hows[1, lid] == DISPUTED and sheet.values[2, lid] == 1
    assert [record.author for record in sheet.records(lid)] == ["annotator 1", "annotator 2"]


def test_label_studio_gets_estimates_as_predictions_only(project, tmp_path):
    table = "image,x,y,width,height,category,lid\n" + "".join(
        f"a.jpg,{x},8,10,16,jug,{lid}\n" for x, lid in ((0, 1), (20, 0), (40, ""))
    )
    bring(project, {"a.jpg": None, "t.csv": table}, "t.csv")
    out = tmp_path / "data/tasks.json"
    project.export(out, ExportOptions(format="labelstudio", fill=True))
    (task,) = json.loads(out.read_text())
    assert [len(task[key][0]["result"]) for key in ("annotations", "predictions")] == [5, 6]
    assert 'perRegion="true"' in out.with_suffix(".config.xml").read_text()
    with OpenProject(tmp_path / "back.annot", create=True) as back:
        bring(back, {}, "tasks.json")
        assert (objects(back), answers(back)) == (objects(project), answers(project))


def test_hugging_face_is_written_for_each_split_and_read_back(project, tmp_path):
    table = "image,category,tags,lid\ntrain/a.jpg,jug,fog,1\ntest/b.jpg,pot,,0"
    bring(
        project,
        {"train/a.jpg": None, "test/b.jpg": None, "../t.csv": table},
        "../t.csv",
        images=tmp_path / "data",
    )
    project.export(tmp_path / "data/metadata.jsonl", ExportOptions(values="answers"))
    assert json.loads((tmp_path / "data/test/metadata.jsonl").read_text())["file_name"] == "b.jpg"
    with OpenProject(tmp_path / "back.annot", create=True) as back:
        bring(back, {})
        assert sorted(objects(back)) == sorted(objects(project))
        for what in SheetKind:
            assert answers(back, what) == answers(project, what)


@pytest.mark.parametrize("format", ["captions", "xmp"])
def test_tags_come_from_captions_and_keywords_and_go_out_beside_the_pictures(
    project, tmp_path, format
):
    subject = '<subject xmlns="http://purl.org/dc/elements/1.1/">'
    line = '<li xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#">gull</li>'
    packet = f"<x>{subject}{line}</subject></x>"
    Image.new("RGB", (9, 9)).save(tagged := io.BytesIO(), "JPEG", xmp=packet.encode())
    files = {
        "a.jpg": None,
        "a.txt": "fog, red sail\n",
        "b.jpg": tagged.getvalue(),
        "c.jpg": None,
        "c.txt": "A small boat lies in the harbour at dawn",
    }
    bring(project, files)
    assert yeses(project, TAGS) == {("a.jpg", "fog"), ("a.jpg", "red sail"), ("b.jpg", "gull")}
    assert project.labels.items.note[2].startswith("A small boat")
    other = tmp_path / "other/data"
    other.parent.mkdir()
    project.export(other, ExportOptions(format=format, values="answers"))
    with OpenProject(other.with_name("back.annot"), create=True) as back:
        bring(back, {"a.jpg": None, "b.jpg": None})
        assert yeses(back, TAGS) == yeses(project, TAGS)


def test_labelme_gets_pictures_that_match_their_files(project, tmp_path):
    images = [
        {"id": n, "file_name": name, "width": 200, "height": 160}
        for n, name in enumerate(["1.jpg", "1.png"])
    ]
    bring(project, {"1.jpg": None, "1.png": None, "a.json": coco() | {"images": images}})
    project.export(tmp_path / "out", ExportOptions(format="labelme", values="answers"))
    files = sorted((tmp_path / "out").glob("*.json"))
    pictures = [path.with_name(json.loads(path.read_text())["imagePath"]) for path in files]
    assert [path.stem for path in pictures] == [path.stem for path in files] == ["1", "1_"]
    assert {Image.open(path).size for path in pictures} == {(200, 160)}


def test_text_is_decoded_whole_or_refused(project):
    table = {"t.csv": "id,写真、縞\na,1".encode("cp932")}
    for options in ({}, {"encoding": "utf-8"}):
        with pytest.raises(AnnotatorError, match=r"cannot be read as Unicode"):
            bring(project, table, "t.csv", **options)
    bring(project, table, "t.csv", encoding="cp932")
    assert yeses(project) == {("a", "写真、縞")}
    declared = '<?xml version="1.0" encoding="windows-1251"?>' + voc("1.jpg", "кот")
    bring(project, {"1.xml": declared.encode("cp1251")}, "1.xml")
    assert project.labels.categories.name.tolist() == ["кот"]


def test_a_phone_photo_opens(project):
    bring(project, {"a.avif": None})
    assert read_picture(project.image_path(0)).pixels.size == (100, 80)


def test_a_hub_folder_of_tables_gives_its_labels_and_splits(project):
    files = {f"{split}/0.jpg": None for split in ("train", "test")}
    files["train/metadata.csv"] = "file_name,label,striped\n0.jpg,hat,True"
    files["test/metadata.csv"] = "file_name,label,striped\n0.jpg,cap,False"
    bring(project, files)
    assert answers(project) == {("test/0.jpg", "striped"): 0, ("train/0.jpg", "striped"): 1}
    assert project.labels.items.split.tolist() == ["test", "train"]
    assert project.labels.categories.name.tolist() == ["cap", "hat"]


def test_a_hub_folders_captions_come_back_or_are_missed_aloud(project):
    line = {"file_name": "0.jpg", "text": "A hat", "objects": {"bbox": [[1, 2, 30, 40]]}}
    bring(project, {"0.jpg": None, "metadata.jsonl": line})
    options = ExportOptions(values="answers", overwrite=True)
    project.export(out := project.path.parent / "data" / "metadata.jsonl", options)
    assert json.loads(out.read_text())["text"] == "A hat"
    assert "text fields" in " ".join(project.export(out.with_name("t.csv"), options).warnings)


def test_two_peoples_boxes_around_one_object_are_one_item(project):
    def annotation(who, colour, *lefts):
        size = {"original_width": 100, "original_height": 80}
        results = [
            size
            | {
                "id": f"{who}{x}",
                "type": "rectangle",
                "value": {"x": x, "y": 0, "width": 30, "height": 30},
            }
            for x in lefts
        ]
        choice = {"type": "choices", "from_name": "colour", "value": {"choices": [colour]}}
        return {"completed_by": who, "result": [*results, choice | {"id": results[0]["id"]}]}

    both = [annotation(1, "red", 10), annotation(2, "blue", 11, 60)]
    tasks = [{"data": {"image": "a.jpg"}, "annotations": both}]
    assert "disagree in 1 cell" in bring(project, {"a.jpg": None, "t.json": tasks}, "t.json")
    assert project.labels.items.x.tolist() == [10, 60]
    assert DISPUTED in project.cells(ATTRIBUTES, Estimates()).hows[0]


def test_a_sentence_with_commas_is_a_note(project):
    sentence = "A blue cap, seen from above"
    bring(project, {"a.jpg": None, "a.txt": sentence, "b.jpg": None, "b.txt": "red hat, wool"})
    assert project.labels.tags.name.tolist() == ["red hat", "wool"]
    assert project.labels.items.note[0] == sentence


@pytest.mark.parametrize(
    ("picture", "name", "content"),
    [
        (
            "images/100k/val/a.jpg",
            "labels/det_val.json",
            [{"name": "a.jpg", "attributes": {"wet": True}}],
        ),
        ("img_align/a.jpg", "list.csv", "image,wet\na.jpg,1"),
    ],
)
def test_pictures_are_found_where_their_dataset_keeps_them(project, picture, name, content):
    bring(project, {picture: None, name: content}, name)
    assert project.labels.images.path.tolist() == [f"data/{picture}"]
