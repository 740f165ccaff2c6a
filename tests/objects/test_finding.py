import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import pytest

from annotator.common.boxes import overlap
from annotator.labels.edits import operations
from annotator.labels.edits.shape_operations import draw_item, review_suggestions
from annotator.learn.objects.proposals import Proposals, relearnt_logits
from annotator.objects.kinds import EVERYDAY_KINDS, everyday_kind
from annotator.objects.networks import DETECTOR, download_note
from annotator.project import OpenProject
from annotator.project.objects import ProjectObjects
from tests.objects.scenes import DETECTED_BOX, scenes_project

BOX = ["x", "y", "width", "height"]


def found(cli, *options):
    cli("find", "p.annot", "--out", "found.csv", *options)
    return pandas.read_csv("found.csv")


def review(verdicts):
    """Judge the first waiting suggestions."""
    with OpenProject(Path("p.annot")) as project:
        waiting = ProjectObjects(project).saved_suggestions().waiting(project.labels)
        accepted = np.array(verdicts)
        project.edit(review_suggestions, waiting.take(slice(len(verdicts))), accepted, accepted)


def test_suggestions_are_no_items_until_they_are_accepted(cli, tmp_path, networks):
    scenes_project(tmp_path, networks, count=4)
    (tmp_path / "scenes/03.png").write_text("damaged")
    assert "1 picture cannot be read" in cli("find", "p.annot")
    table = found(cli)
    assert list(table) == ["image", *BOX, "category", "score"]
    assert table[[*BOX, "category"]].values.tolist() == [[*DETECTED_BOX, "airplane"]] * 3
    cli("export", "p.annot", "before.json")
    assert "airplane" not in Path("before.json").read_text()

    review([True, False])
    assert found(cli).image.tolist() == ["02.png"]
    cli("export", "p.annot", "after.json")
    coco = json.loads(Path("after.json").read_text())
    first = [
        own["bbox"] for own in coco["annotations"] if own["image_id"] == coco["images"][0]["id"]
    ]
    assert first == [list(DETECTED_BOX)]

    with OpenProject(Path("p.annot")) as project:
        project.edit(operations.rename_term, "categories", 0, "jet")
        project.edit(draw_item, 2, (42, 33, 80, 60))
    assert "airplane" not in set(found(cli).category)
    with OpenProject(Path("p.annot")) as project:
        for _ in range(3):
            project.undo()
    assert len(found(cli)) == 3


def test_a_kind_keeps_the_name_that_it_was_asked_for_by(cli, tmp_path, networks):
    scenes_project(tmp_path, networks, count=2)
    assert set(found(cli, "--category", "Aeroplanes").category) == {"Aeroplanes"}
    assert found(cli, "--category", "dog").empty
    assert "five examples" in cli("find", "p.annot", "--category", "weed", fails=True)
    assert "written as" in cli("find", "p.annot", "--out", "found.json", fails=True)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("TV_monitor", "tv"), ("buses", "bus"), ("bus", "bus"), ("skis", "skis"), ("cares", None)],
)
def test_names_of_everyday_kinds(name, kind):
    assert everyday_kind(name) == (kind and EVERYDAY_KINDS.index(kind))


def test_three_examples_find_the_others_without_the_detector(cli, tmp_path, networks):
    boxes = scenes_project(tmp_path, replace(networks, detector="missing"), examples=3)
    best = found(cli).head(7).sort_values("image")
    assert best.image.tolist() == [f"{number:02}.png" for number in range(3, 10)]
    assert (overlap(best[BOX].values, np.array(boxes[3:])) > 0.6).all()
    assert set(best.category) == {"brick"}


def test_a_network_that_fails_leaves_the_other_one_working(cli, tmp_path, networks):
    scenes_project(tmp_path, replace(networks, detector=str(tmp_path / "scenes")), examples=3)
    assert "could not be loaded" in cli("find", "p.annot", "--category", "cat", fails=True)
    assert set(found(cli, "--category", "cat", "--category", "brick").category) == {"brick"}


def test_verdicts_move_the_proposals_that_look_alike():
    looks = np.tile(np.eye(2), (10, 1))
    proposals = Proposals(np.zeros((20, 4)), np.zeros(20), looks)
    logits = relearnt_logits(proposals, right=np.array([0, 2, 4]), wrong=np.array([1, 3, 5]))
    assert logits[18] > 1 and logits[19] < -1


def test_a_download_says_its_size(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert "167 MB" in download_note([DETECTOR])
    assert not download_note([str(tmp_path)])
