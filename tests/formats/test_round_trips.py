import json
import shutil
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO as CocoReader
from scipy.io import arff, loadmat

from annotator.common.errors import AnnotatorError
from annotator.formats.shared import shapes
from annotator.labels.edits import operations, shape_operations
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.masks import encode_mask
from annotator.labels.records import How
from annotator.labels.tables import NONE, folded
from annotator.project import (
    ExportOptions,
    ImportOptions,
    OpenProject,
    WouldOverwrite,
)
from tests.formats.samples import COCO, CVAT, LABELME
from tests.helpers import answers, load, make_choice, read_csv

FILES = {
    "t.csv": "wide", "t.tsv": "wide", "t.xlsx": "wide", "t.parquet": "wide",
    "l.csv": "long", "l.xlsx": "long", "l.parquet": "long",
    "c.json": "coco", "c.xml": "cvat", "folder": "labelme", "m.arff": "arff", "n.npz": "npz",
}  # fmt: skip
AWKWARD = [
    "=1+1",
    "'=a",
    "-x",
    "@a",
    "id",
    "note",
    "class",
    "x",
    'a,"b"',
    "it's",
    "NA",
    "007",
    "<&>",
    "日本",
    "%",
]
NAME = st.sampled_from(AWKWARD) | st.text(
    st.characters(categories=["L", "N", "P"]), min_size=1, max_size=5
)
NAMES = st.lists(NAME, min_size=1, max_size=4, unique_by=folded)
COORDINATE = st.integers(0, 160).map(lambda eighths: eighths / 8)


def described(project):
    items = project.labels.items
    rows = project.labels.items.live()
    return list(
        zip(
            project.labels.image_names(rows),
            project.labels.category_names(rows),
            map(items.box, rows),
            strict=True,
        )
    )


@pytest.mark.parametrize("file", FILES)
@settings(max_examples=15, deadline=None)
@given(
    NAMES,
    NAMES,
    st.lists(st.tuples(*[COORDINATE] * 4), min_size=4, max_size=4),
    st.booleans(),
    st.randoms(),
)
def test_answers_come_back_the_same(file, kinds, names, boxes, boxed, random):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count = len(kinds)
        with OpenProject(folder / "a.annot", create=True) as first:
            draft = Draft(first.labels, "x")
            pictures = [f"{i}.png" for i in range(count)]
            images = draft.add("images", count, name=pictures, path=pictures, width=50, height=50)
            fields = operations.box_fields(np.add(boxes[:count], [0, 0, 1, 1]).T) if boxed else {}
            ids = [picture + "#0" * boxed for picture in pictures]
            rows = draft.add("items", count, id=ids, image=images, **fields)
            categories = np.array(draft.terms("categories", kinds))
            draft.choose("categories", NONE, rows, categories, How.IMPORTED)
            for column in draft.terms(ATTRIBUTES, names):
                draft.answer(
                    "attributes", column, rows, random.choices([1, 0, -1], k=count), How.TICKED
                )
            first.commit(draft.edit)
            first.export(folder / file, ExportOptions(values="answers", format=FILES[file]))
        with OpenProject(folder / "b.annot", create=True) as second:
            second.commit(second.read_source(folder / file, ImportOptions())[0])
        assert answers(second) == answers(first)
        if FILES[file] not in ("long", "arff"):
            assert described(second) == described(first)


def test_coco_comes_back_as_it_went_in_and_pycocotools_reads_it(project, tmp_path):
    load(project, json.dumps(COCO), "in.json")
    project.export(tmp_path / "same.json", ExportOptions(values="answers"))
    assert json.loads((tmp_path / "same.json").read_text()) == COCO | {
        "choices": {"fur": ["short", "long"]}
    }

    mask = np.zeros((10, 20), bool)
    mask[:5, :5] = True
    project.edit(shape_operations.draw_item, 2, (0, 0, 10, 10), encode_mask(mask))
    project.edit(operations.rename_term, "categories", 0, "lion")
    project.export(tmp_path / "done.json", ExportOptions(fill=True))
    reader = CocoReader(tmp_path / "done.json")
    assert sorted(reader.anns) == [7, 8, 9, 10] and reader.cats[1]["name"] == "lion"
    assert [reader.annToMask(reader.anns[id]).sum() for id in (9, 10)] == [3, 100]
    assert all({"occluded", "fur"} <= note["attributes"].keys() for note in reader.anns.values())
    assert reader.anns[10]["category_id"] in reader.cats


def test_cvat_comes_back_with_specs_for_new_attributes(project, tmp_path):
    load(project, CVAT, "in.xml")
    project.edit(operations.add_terms, ATTRIBUTES, ["wet"])
    project.export(tmp_path / "out.xml", ExportOptions(fill=True, sources=False))
    before = ElementTree.fromstring(CVAT)
    after = ElementTree.parse(tmp_path / "out.xml")
    assert [(e.tag, e.attrib) for e in after.find("image")] == [
        (e.tag, e.attrib) for e in before.find("image")
    ]
    assert after.find("image").attrib == before.find("image").attrib
    values = [{a.get("name"): a.text for a in shape} for shape in after.find("image")]
    assert values[0] == {"plate": "AB 12", "parked": "false", "paint": "blue", "wet": "false"}
    assert values[1] == {"wet": "false"} and after.findtext("meta/task/name") == "street"
    specs = {label.findtext("name"): label for label in after.iterfind("meta/task/labels/label")}
    assert specs["car"].findtext("color") == "#ff0000"
    assert specs["tree"].findtext("attributes/attribute/input_type") == "checkbox"


def test_labelme_comes_back_beside_its_image(project, tmp_path):
    Image.new("RGB", (40, 20)).save(tmp_path / "a.png")
    load(project, json.dumps(LABELME), "a.json")
    project.export(tmp_path / "out", ExportOptions(values="answers", format="labelme"))
    assert json.loads((tmp_path / "out" / "a.json").read_text()) == LABELME
    assert (tmp_path / "out" / "a.png").is_file()
    with pytest.raises(WouldOverwrite):
        project.export(tmp_path, ExportOptions(format="labelme"))


@pytest.mark.parametrize("file", ["c.json", "c.xml", "folder"])
def test_outlines_and_groups_survive_a_change_of_format(project, tmp_path, file):
    load(project, CVAT if file != "c.xml" else json.dumps(COCO), "in.file")
    project.export(tmp_path / file, ExportOptions(values="answers", format=FILES[file]))
    with OpenProject(tmp_path / "b.annot", create=True) as other:
        other.commit(other.read_source(tmp_path / file, ImportOptions())[0])
    for old, new in zip(project.labels.items.shape[1:], other.labels.items.shape[1:], strict=True):
        np.testing.assert_equal(shapes.mask_of(old, 40, 20), shapes.mask_of(new, 40, 20))
    assert [other.info()[key] for key in ("yes", "no")] == [
        project.info()[key] for key in ("yes", "no")
    ]


@pytest.mark.parametrize("fields", [True, False])
@pytest.mark.parametrize("sources", [True, False])
@pytest.mark.parametrize("file", FILES)
def test_estimates_never_come_back_as_answers(project, tmp_path, file, sources, fields):
    load(project, "image,x,y,width,height,a,b,c\np.png,1,1,2,2,1,1,\nq.png,1,1,2,2,,,\n")
    project.edit(make_choice, "g", [1, 2])
    before = answers(project)
    path = tmp_path / file
    project.export(
        path, ExportOptions(format=FILES[file], fill=True, sources=sources, fields=fields)
    )
    project.commit(project.read_source(path, ImportOptions())[0])
    # A chosen option does say no to the others.
    assert answers(project) in (before, before | {("p.png#0", "c"): 0})
    assert project.info()["items"] == 2 and project.info()["attributes"] == 3


def test_other_programs_read_arff_mat_xlsx_and_metadata(project, tmp_path):
    load(project, "image,category,tags,=sum,b,remark\np.png,cat,sky,1,0,12.5\nq.png,cat,,0,,7\n")
    np.savez(tmp_path / "v.npz", ids=["p.png", "q.png"], vectors=[[0.5, 1], [2, 3]])
    project.commit(project.read_source(tmp_path / "v.npz", ImportOptions())[0])
    names = ("o.arff", "o.mat", "o.xlsx", "metadata.jsonl")
    losses = [
        project.export(tmp_path / name, ExportOptions(values="answers", fields=False)).warnings
        for name in names
    ]
    assert arff.loadarff(tmp_path / "o.arff")[0].tolist() == [
        (0.5, 1, b"1", b"0"),
        (2, 3, b"0", b"?"),
    ]
    assert losses[0] == ["2 items written without their source's text fields.", "1 tag left out."]
    np.testing.assert_equal(loadmat(tmp_path / "o.mat")["values"], [[1, 0], [0, np.nan]])
    header, first, _ = openpyxl.load_workbook(tmp_path / "o.xlsx").active.rows
    assert (header[9].value, header[9].data_type, first[9].value) == ("=sum", "s", 1)
    assert (header[-1].value, first[-1].value) == ("remark", "12.5")
    lines = [json.loads(line) for line in (tmp_path / "metadata.jsonl").read_text().splitlines()]
    assert lines[1] == {
        "file_name": "q.png",
        "tags": [],
        "id": "q.png",
        "category": "cat",
        "=sum": 0,
        "b": None,
    }


def test_an_export_can_keep_to_some_items_and_to_sure_cells(project, tmp_path):
    load(project, "id,sure,unsure\n" + "".join(f"{i},0,{i % 2}\n" for i in range(60)) + "p,,\n")
    only = {"attributes": np.array([1, 60]), "tags": np.arange(0)}
    project.export(tmp_path / "o.csv", ExportOptions(confidence=0.9, fill=True, only=only))
    assert [(r["id"], r["sure"], r["unsure"]) for r in read_csv(tmp_path / "o.csv")] == [
        ("1", "0", "1"),
        ("p", "0", ""),
    ]


def test_a_failed_export_leaves_the_old_file_and_a_source_is_not_overwritten(project, tmp_path):
    load(project, "image,a\x01\np.png,1\n")
    (tmp_path / "o.xml").write_text("old")
    before = set(tmp_path.iterdir())
    with pytest.raises(AnnotatorError, match="control character"):
        project.export(tmp_path / "o.xml", ExportOptions(values="answers", overwrite=True))
    assert (tmp_path / "o.xml").read_text() == "old" and set(tmp_path.iterdir()) == before
    with pytest.raises(WouldOverwrite):
        project.export(tmp_path / "table.csv", ExportOptions(values="answers"))
    project.export(tmp_path / "table.csv", ExportOptions(values="answers", overwrite=True))
    assert (tmp_path / "table.csv").read_bytes().endswith(b"p.png,1\r\n")


def test_names_in_a_file_keep_an_export_inside_its_folder(project, tmp_path):
    load(
        project,
        f"image,a\n../../up.png,1\n{tmp_path}/abs.png,1\nC:\\x\\..\\w.png,1\na.png,1\na.jpg,0\n..,1\n",
    )
    before = set(tmp_path.rglob("*"))
    project.export(tmp_path / "out", ExportOptions(values="answers", format="labelme"))
    made = set(tmp_path.rglob("*")) - before
    assert all(path.is_relative_to(tmp_path / "out") for path in made)
    assert sum(path.suffix == ".json" for path in made) == 6


def test_a_labelme_export_with_its_copied_images_comes_back_onto_the_same_items(project, tmp_path):
    (tmp_path / "old").mkdir()
    Image.new("RGB", (40, 20)).save(tmp_path / "old" / "a.png")
    load(project, json.dumps(LABELME | {"imagePath": "old\\a.png"}), "a.json")
    before = project.info()
    project.export(tmp_path / "out", ExportOptions(values="answers", format="labelme"))
    project.commit(project.read_source(tmp_path / "out", ImportOptions())[0])
    assert project.info() == before


@pytest.mark.parametrize("file", ["t.csv", "t.xlsx", "t.parquet", "c.json", "n.npz", "m.mat"])
def test_the_same_project_exports_the_same_bytes(project, tmp_path, file, monkeypatch):
    load(
        project,
        "image,category,a\n"
        + "".join(f"{i}.png,k{i % 3},{'10'[i % 2] * (i < 9)}\n" for i in range(30)),
    )
    project.export(tmp_path / file, ExportOptions(values="probabilities"))
    first = (tmp_path / file).read_bytes()
    later = time.time() + 1e6
    shutil.rmtree(project.cache.folder)
    monkeypatch.setattr(time, "time", lambda: later)
    project.export(tmp_path / file, ExportOptions(values="probabilities"))
    assert (tmp_path / file).read_bytes() == first
