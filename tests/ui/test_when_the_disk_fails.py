import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QMessageBox

from annotator.common.errors import AnnotatorError
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES
from annotator.project import ExportOptions, OpenProject, restore
from tests.helpers import answers


@pytest.fixture
def disk(tmp_path):
    """A real file system of 4 MB."""
    (folder := tmp_path / "disk").mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=4m", "none", folder]
    if not shutil.which("mount") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("mounting a file system needs the administrator")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def move_to(user, folder):
    user.parts.file_watcher.continue_in(folder / "p.annot")
    user.follow()


def test_a_full_disk_refuses_the_tick_and_keeps_the_rest(disk, labelling):
    user = labelling
    move_to(user, disk)
    user.press("Y")
    user.settle()
    with suppress(OSError), open(disk / "filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    with pytest.raises(AnnotatorError, match="No space left"):
        user.project.export(disk / "out.csv", ExportOptions(values="answers"))
    user.workspace.document.do(operations.set_note, 0, os.urandom(100_000).hex())
    assert "Not saved" in user.notices and "the disk is full" in user.notices
    assert user.workspace.document.labels.items.note[0] == "" and not list(disk.glob("*out*"))
    (disk / "filler").unlink()
    user.press("D N")
    with OpenProject(disk / "p.annot") as saved:
        assert len(answers(saved)) == 2


def test_a_read_only_project_can_be_studied_and_continued_elsewhere(disk, labelling, tmp_path):
    user = labelling
    user.press("Y")
    move_to(user, disk)
    user.window.close()
    shutil.rmtree(user.project.cache.folder, ignore_errors=True)
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    user.open(disk / "p.annot")
    user.press("D N")
    user.settle()
    assert "Not saved" in user.notices and "read-only" in user.notices
    assert (
        len(answers(user.project)) == 1
        and "classic" in user.workspace.estimates["attributes"].basis
    )
    (tmp_path / "elsewhere").mkdir()
    move_to(user, tmp_path / "elsewhere")
    user.press("D N")
    assert len(answers(user.project)) == 2 and user.project.image_path(0).is_file()


def test_answers_outlive_their_folder(labelling, tmp_path):
    user = labelling
    (tmp_path / "doomed").mkdir()
    move_to(user, tmp_path / "doomed")
    user.press("Y D N")
    shutil.rmtree(tmp_path / "doomed")
    user.press("D Y")
    assert "Not saved" in user.notices and "replaced or deleted" in user.notices
    user.wait(lambda: "Your answers are kept in" in user.notices)
    user.push("Continue there")
    user.follow()
    assert len(answers(user.project)) == 2 and not (tmp_path / "doomed").exists()


def test_answers_outlive_a_folder_that_vanishes_just_before_quitting(labelling, tmp_path):
    user = labelling
    user.press("Y")
    user.project.path.unlink()
    user.on_dialog(QMessageBox, lambda box: setattr(user, "told", box.text()))
    user.window.close()
    assert "kept in" in user.told
    with OpenProject(Path(user.told.partition("kept in ")[2].removesuffix("."))) as rescued:
        assert len(answers(rescued)) == 1


def test_a_folder_that_comes_back_and_goes_again_is_rescued_anew(labelling, tmp_path):
    user = labelling
    here = tmp_path / "here"
    away = tmp_path / "away"
    here.mkdir()
    move_to(user, here)
    user.press("Y")
    here.rename(away)
    user.wait(lambda: "Your answers are kept in" in user.notices)
    away.rename(here)
    user.wait(lambda: "back in its place" in user.notices)
    assert "kept in" not in user.notices
    user.press("D N")
    user.project.path.unlink()
    user.wait(lambda: "Your answers are kept in" in user.notices)
    user.push("Continue there")
    user.follow()
    assert len(answers(user.project)) == 2


def test_work_that_an_older_copy_overwrites_is_offered_back(labelling):
    user = labelling
    path = labelling.project.path
    user.press("Y")
    older = path.read_bytes()
    user.press("D N D Y")
    user.project.back_up()
    path.write_bytes(older)
    user.wait(lambda: "The work that it lacks" in user.notices)
    assert len(answers(user.project)) == 1
    user.push("Merge it in")
    assert len(answers(user.project)) == 3


def test_a_project_that_is_restored_under_the_window_can_be_reopened(labelling):
    user = labelling
    path = labelling.project.path
    user.press("Y D N")
    user.project.back_up()
    os.truncate(path, 5000)
    restore(path)
    user.wait(lambda: "Another file has taken the place" in user.notices)
    user.push("Open the new file")
    user.follow()
    user.press("D D D Y")
    assert len(answers(user.project)) == 3


def test_opening_a_damaged_project_offers_its_backup(labelling):
    user = labelling
    path = labelling.project.path
    user.press("Y D N")
    user.window.close()
    path.write_bytes(path.read_bytes()[:5000])
    user.on_dialog(QMessageBox, lambda box: user.push("Restore", box))
    user.open(path)
    assert len(answers(user.project)) == 2 and "Restored the backup" in user.notices


def test_a_deleted_cache_and_a_replaced_image_are_analysed_again(labelling):
    user = labelling
    user.press("Y D N A")
    user.settle()
    user.wait(lambda: user.parts.file_watcher._cache is not None)
    before = user.workspace.estimates["attributes"].values.copy()
    shutil.rmtree(user.project.cache.folder)
    user.wait(lambda: "cache was deleted or damaged" in user.notices)
    user.wait(
        lambda: (
            np.array_equal(user.workspace.estimates["attributes"].values, before)
            and user.workspace.estimates.up_to_date(ATTRIBUTES)
            and len(user.project.cache.files()) == 20
        )
    )
    Image.new("RGB", (50, 70), "black").save(user.project.image_path(0))
    user.wait(lambda: "1 image changed on disk" in user.notices)
    user.wait(lambda: user.workspace.pictures.sizes.get(0) == (50, 70))
    user.wait(lambda: not np.array_equal(user.workspace.estimates["attributes"].values, before))
    assert len(answers(user.project)) == 2
