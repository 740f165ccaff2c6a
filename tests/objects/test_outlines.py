from pathlib import Path

import numpy as np
import pytest

from annotator.formats.shared.outlines import brushed, from_parts, moved
from annotator.formats.shared.shapes import mask_of
from annotator.labels.edits.shape_operations import draw_item, reshape_item
from annotator.objects.outliner import outline_of
from annotator.objects.prompts import Click
from annotator.project import OpenProject
from tests.objects.scenes import scenes_project

SIZE = (160, 120)
TRIANGLE = from_parts("polygon", [np.array([[10.0, 10], [70, 10], [10, 50]])])


def ring_and_dot():
    turns = np.linspace(0, 2 * np.pi, 40)
    ring = brushed(None, 25 * np.c_[np.cos(turns), np.sin(turns)] + (100, 60), 6, False, SIZE)
    return brushed(ring, np.array([[145.0, 105]]), 8, False, SIZE)


def masks(path):
    with OpenProject(Path(path)) as project:
        items = project.labels.items
        return [mask_of(shape, *SIZE) for shape in items.shape[items.live()] if shape]


def agreement(first, second):
    return (first & second).sum() / (first | second).sum()


@pytest.mark.parametrize("size", [(512, 256), (8192, 4096)])
def test_specks_go_unless_they_were_clicked_on(size):
    logits = np.full((256, 256), -1.0)
    logits[64:128, 64:192] = 1
    logits[200:202, 10:12] = logits[10:12, 200:202] = 1
    logits[90, 90] = -1
    box, shape = outline_of(logits, size, [Click(11 / 256, 201 / 256, True)], None)
    assert np.divide(box, size * 2) * 256 == pytest.approx((10, 64, 182, 138), abs=0.6)
    assert mask_of(shape, *size, most=512)[90, 181]


def test_outline_gives_plain_boxes_a_mask_and_keeps_their_box(cli, tmp_path, networks):
    boxes = scenes_project(tmp_path, networks, count=3, examples=2)
    with OpenProject(Path("p.annot")) as project:
        project.edit(draw_item, 2, *TRIANGLE)
    assert "2 of 2 boxes" in cli("outline", "p.annot")
    assert [mask.sum() for mask in masks("p.annot")[:2]] == [1600, 1600]
    with OpenProject(Path("p.annot")) as project:
        items = project.labels.items
        assert [items.box(item) for item in items.live()] == [*boxes[:2], TRIANGLE[0]]
        project.undo()
    assert len(masks("p.annot")) == 1


@pytest.mark.parametrize("format", ["coco", "cvat", "labelme"])
def test_shapes_go_out_whole_and_imported_ones_as_edited(cli, tmp_path, networks, format):
    scenes_project(tmp_path, networks, count=1)
    with OpenProject(Path("p.annot")) as project:
        for outline in (TRIANGLE, ring_and_dot()):
            project.edit(draw_item, 0, *outline, "thing")
    suffix = {"coco": ".json", "cvat": ".xml", "labelme": ""}[format]
    for source, name in (("p.annot", "second"), ("second.annot", "third")):
        cli("export", source, f"{name}{suffix}", "--format", format)
        cli("import", f"{name}.annot", f"{name}{suffix}", "--images", "scenes")
        for before, after in zip(masks(source), masks(f"{name}.annot"), strict=True):
            assert (before == after).all()
        with OpenProject(Path(f"{name}.annot")) as project:
            items = project.labels.items
            first, second = ((items.box(item), items.shape[item]) for item in (0, 1))
            project.edit(reshape_item, 0, *moved(first, (20, 60, 30, 50), SIZE))
            project.edit(reshape_item, 1, *brushed(second, np.array([[75.0, 60]]), 12, True, SIZE))


def test_yolo_has_boxes_or_segments_in_shares(cli, tmp_path, networks):
    scenes_project(tmp_path, networks, count=2)
    with OpenProject(Path("p.annot")) as project:
        project.edit(draw_item, 0, *TRIANGLE, "wedge")
        project.edit(draw_item, 0, *brushed(None, np.array([[100.0, 60]]), 20, False, SIZE), "disc")
    cli("export", "p.annot", "boxes", "--format", "yolo")
    (labels,) = Path("boxes/labels").rglob("00.txt")
    assert np.loadtxt(labels)[0] == pytest.approx(
        [0, 40 / 160, 30 / 120, 60 / 160, 40 / 120], abs=1e-5
    )
    assert "wedge" in Path("boxes/data.yaml").read_text()
    cli("export", "p.annot", "segments", "--format", "yolo-seg")
    cli("import", "back.annot", "segments")
    for before, after in zip(masks("p.annot"), masks("back.annot"), strict=True):
        assert agreement(before, after) > 0.92
