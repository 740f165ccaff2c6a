"""Label Studio's results, read by their controls, objects and regions."""

from itertools import groupby

import numpy as np
import pytest

from annotator.common.errors import AnnotatorError
from annotator.formats.shared.shapes import mask_of
from annotator.labels.kinds import TAGS
from tests.formats.layouts import bring, objects, yeses
from tests.helpers import answers, chosen

BOX = {"x": 10, "y": 25, "width": 20, "height": 50}
FAR_BOX = BOX | {"x": 60}


def result(control, kind, options, region=None, place=None, **more):
    value = (place or {}) | ({} if options is None else {kind: options})
    size = {"original_width": 100, "original_height": 80} if place else {}
    named = {"id": region, "from_name": control, "to_name": "image", "type": kind}
    return named | size | {"value": value} | more


def task(data, *results, **more):
    data = data if isinstance(data, dict) else {"image": data}
    return {"data": data, "annotations": [{"completed_by": 1, "result": results} | more]}


def bring_tasks(project, *tasks):
    return bring(project, {"a.png": None, "b.png": None, "e.json": tasks}, "e.json")


def packed(mask):
    """Run lengths as the brush stores them: the first pixel value by value, and then in runs."""
    values = np.repeat(mask.ravel() * 255, 4).tolist()
    bits = f"{len(values):032b}{7:05b}" + "".join(f"{width - 1:04b}" for width in (3, 4, 8, 16))
    bits += f"000{3:03b}" + "".join(f"{value:08b}" for value in values[:4])
    for value, run in groupby(values[4:]):
        bits += f"111{len(list(run)) - 1:016b}{value:08b}"
    return np.packbits([int(bit) for bit in bits]).tolist()


def test_controls_that_share_an_option_stay_apart(project):
    warnings = bring_tasks(
        project,
        task(
            "a.png",
            result("roof", "choices", ["moss", "cracks"]),
            result("wall", "choices", ["paint"]),
        ),
        task(
            "b.png",
            result("roof", "choices", ["moss"]),
            result("wall", "choices", ["cracks", "paint"]),
        ),
    )
    cracks = {cell: value for cell, value in answers(project).items() if "cracks" in cell[1]}
    assert cracks == {
        ("a.png", "roof=cracks"): 1,
        ("a.png", "wall=cracks"): 0,
        ("b.png", "roof=cracks"): 0,
        ("b.png", "wall=cracks"): 1,
    }
    assert not warnings


def test_results_on_one_region_are_one_item_in_any_order(project):
    results = [
        result("label", "rectanglelabels", ["cup"], "r1", BOX),
        result("colour", "rectanglelabels", ["red"], "r1", BOX),
        result("colour", "rectanglelabels", ["blue"], "r2", FAR_BOX),
        result("label", "rectanglelabels", ["jug"], "r2", FAR_BOX),
    ]
    bring_tasks(project, task("a.png", *results))
    assert [category for _, category, _ in objects(project)] == ["cup", "jug"]
    assert chosen(project, "colour") == ["red", "blue"]


def test_a_second_label_is_a_field(project):
    labels = [["chipped", "cup"], ["cup"], ["jug"]]
    results = [result("l", "rectanglelabels", own, f"r{n}", BOX) for n, own in enumerate(labels)]
    bring_tasks(project, task("a.png", *results))
    assert [category for _, category, _ in objects(project)] == ["cup", "cup", "jug"]
    assert answers(project) == {(f"a.png#{n}", "chipped"): int(n == 0) for n in range(3)}


@pytest.mark.parametrize(
    ("data", "first", "second"),
    [
        ({"before": "a.png", "after": "b.png"}, {"to_name": "before"}, {"to_name": "after"}),
        ({"pages": ["a.png", "b.png"]}, {"item_index": 0}, {"item_index": 1}),
    ],
)
def test_each_box_goes_on_its_own_picture_or_the_file_is_refused(project, data, first, second):
    unclear = [result("l", "rectanglelabels", ["cup"], "r", BOX, to_name="left")]
    with pytest.raises(AnnotatorError, match="which"):
        bring_tasks(project, task(data, *unclear))
    jug = result("l2", "rectanglelabels", ["jug"], "r2", BOX, **second)
    bring_tasks(
        project, task(data, jug, result("l1", "rectanglelabels", ["cup"], "r1", BOX, **first))
    )
    assert sorted(own[:2] for own in objects(project)) == [("a.png", "cup"), ("b.png", "jug")]


@pytest.mark.parametrize(
    ("kind", "place", "box"),
    [
        ("rectangle", BOX | {"y": 75, "height": -50}, (10, 20, 20, 40)),
        ("rectangle", BOX | {"x": 50, "rotation": 90}, (10, 20, 40, 20)),
        ("ellipse", {"x": 50, "y": 50, "radiusX": 20, "radiusY": 10}, (30, 32, 40, 16)),
        (
            "ellipse",
            {"x": 50, "y": 50, "radiusX": 20, "radiusY": 10, "rotation": 90},
            (42, 20, 16, 40),
        ),
        ("keypoint", {"x": 50, "y": 50, "width": 0.4}, (50, 40, 0, 0)),
        ("polygon", {"points": [[10, 25], [30, 25], [30, 75]]}, (10, 20, 20, 40)),
    ],
)
def test_a_shape_takes_its_label_and_choices(project, kind, place, box):
    results = [
        result("shape", kind, None, "r", place),
        result("what", "labels", ["wheel"], "r", place),
        result("colour", "choices", ["red"], "r", place),
    ]
    bring_tasks(project, task("a.png", *results))
    assert objects(project) == [("a.png", "wheel", box)]
    assert yeses(project) == {("a.png#0", "colour=red")} and not answers(project, TAGS)


def test_a_brush_is_a_mask_and_a_damaged_one_keeps_its_label(project):
    mask = np.zeros((80, 100), bool)
    mask[10:30, 40:45] = True
    mask[12, 41] = False
    results = [
        result("brush", "brushlabels", [label], label, {"format": "rle", "rle": runs})
        for label, runs in (("car", packed(mask)), ("bus", [0, 1]))
    ]
    assert "Masks that cannot be read" in bring_tasks(project, task("a.png", *results))
    assert objects(project) == [
        ("a.png", "car", (40, 10, 5, 20)),
        ("a.png", "bus", (0, 0, 100, 80)),
    ]
    assert (mask_of(project.labels.items.shape[0], 100, 80) == mask).all()


def test_cancelled_work_and_other_kinds_are_counted_and_change_nothing(project):
    warnings = bring_tasks(
        project,
        task("a.png", result("kind", "choices", ["dog"]), result("remark", "textarea", None)),
        task("b.png", result("l", "rectanglelabels", ["car"], "r", BOX), was_cancelled=True),
    )
    assert answers(project) == {("a.png", "kind=dog"): 1} and not answers(project, TAGS)
    assert "cancelled annotations (1): b.png" in warnings and "“textarea” (1): remark" in warnings


@pytest.mark.parametrize("kind", ["taxonomy", "choices"])
def test_a_path_is_named_by_its_end_unless_that_is_unclear(project, kind):
    bring_tasks(
        project,
        task(
            "a.png",
            result("species", kind, [["bird"], ["bird", "gull"]]),
            result("is", kind, [["bird", "other"]]),
        ),
        task(
            "b.png",
            result("species", kind, [["bird", "tern"]]),
            result("is", kind, [["fish", "other"]]),
        ),
    )
    assert chosen(project, "species") == ["gull", "tern"]
    assert yeses(project) >= {("a.png", "is=bird/other"), ("b.png", "is=fish/other")}
