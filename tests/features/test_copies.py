from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from annotator.common.tasks import no_report
from annotator.labels import copies
from annotator.labels.edits import operations
from annotator.labels.kinds import TAGS
from annotator.project import ImportOptions
from annotator.vision.copies import candidates
from tests.helpers import answers, chosen, draw_copies, load, read_csv

GROUPS = [
    ["0.png", "0-same.png", "0-small.jpg"],
    ["1.png", "1-cropped.jpg"],
    ["2.png", "2-rough.jpg"],
]


def found(project):
    return sorted(sorted(project.labels.items.id[g]) for g in project.find_copies(no_report))


@pytest.mark.parametrize("most_exact", [10_000, 3])
def test_copies_are_found_and_other_colours_are_not(project, tmp_path, monkeypatch, most_exact):
    monkeypatch.setattr(candidates, "MOST_EXACT", most_exact)
    folder = draw_copies(tmp_path / "pictures")
    Image.fromarray(np.array(Image.open(folder / "3.png"))[..., ::-1]).save(folder / "swapped.png")
    (folder / "broken.png").write_text("no picture")
    project.commit(project.read_source(folder, ImportOptions())[0])
    assert found(project) == sorted(map(sorted, GROUPS))
    Image.open(folder / "4.png").save(folder / "2-rough.jpg")
    assert ["2-rough.jpg", "4.png"] in found(project)


def test_boxes_on_one_picture_are_no_copies(project, tmp_path):
    folder = draw_copies(tmp_path / "pictures")
    rows = ["a,3.png,0,0,90,90", "b,3.png,0,0,90,90", "c,3.png,1,1,90,90"]
    rows += ["d,0.png,20,20,80,80", "e,0-same.png,22,20,80,80", "f,gone.png,0,0,9,9"]
    load(project, "\n".join(["id,image,x,y,width,height", *rows]), images=folder)
    assert found(project) == [["d", "e"]]


def test_splits_are_warned_of_until_the_copies_are_excluded(cli, tmp_path):
    draw_copies(tmp_path / "pictures")
    Path("t.csv").write_text(
        "image,split,big\n0.png,train,\n0-small.jpg,test,1\n2.png,train,\n2-rough.jpg,train,\n3.png,test,\n"
    )
    cli("import", "p.annot", "t.csv", "--images", "pictures")
    cli("complete", "p.annot", "--auxiliary", "categories")
    warning = "straddle the splits test and train in 1 group"
    assert warning in cli("analyse", "p.annot", "--encoder", "classic")
    assert warning in cli("copies", "p.annot")
    printed = cli("copies", "p.annot", "--exclude", "--out", "copies.csv")
    assert "Excluded 2 items" in printed and warning not in printed
    kept = [(row["group"], row["id"]) for row in read_csv("copies.csv") if row["excluded"] == "0"]
    assert kept == [("1", "0-small.jpg"), ("2", "2.png")]


def test_only_answers_that_copies_agree_on_are_shared(project, tmp_path):
    load(project, "fields: {colour: [red, blue]}", "schema.yaml")
    table = "image,colour,big,tags\n0.png,red,1,sky\n0-same.png,blue,,\n0-small.jpg,,,\n3.png,,,\n"
    load(project, table, images=draw_copies(tmp_path / "pictures"))
    project.edit(copies.share_answers, project.find_copies(no_report))
    assert chosen(project, "colour") == ["red", "blue", None, None]
    assert chosen(project, "big") == ["yes", "yes", "yes", None]
    assert set(answers(project, TAGS)) == {(name, "sky") for name in GROUPS[0]}


def test_a_folder_added_again_brings_only_what_is_new(project, tmp_path):
    folder = draw_copies(tmp_path / "pictures")

    def add():
        edit, warnings = project.read_source(folder, ImportOptions())
        return project.commit(edit), warnings

    add()
    project.undo()
    add()
    count = len(project.labels.items.live())
    project.edit(operations.delete_images, project.labels.images.live()[:1])
    project.edit(operations.delete_items, project.labels.items.live()[:1])
    edit, (warning,) = add()
    assert edit is None and "deleted here" in warning
    Image.new("RGB", (9, 9)).save(folder / "new.png")
    add()
    batches = project.labels.items.batch[project.labels.items.live()]
    assert list(batches) == ["pictures"] * (count - 2) + ["pictures (2)"]
