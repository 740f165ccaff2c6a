import os
import shutil
import sys
import time

import numpy as np
import pytest

from annotator.common.errors import AnnotatorError
from annotator.labels.edits import operations
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import NO, YES
from annotator.labels.settings import CLASSIC, Settings
from annotator.project import ImportOptions, OpenProject, Restorable, restore
from annotator.store.backups import DAYS_KEPT, list_backups
from annotator.store.cache.analysis_cache import FILE_NAME, AnalysisResults
from tests.helpers import answers, draw_pictures, load

ONE = np.array([0])
DAMAGE = {
    "cut short": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "no header": lambda data: bytes(200) + data[200:],
    "scribbled on": lambda data: data[:8192] + b"\xab" * (len(data) - 8192),
}


def filled(path):
    with OpenProject(path, create=True) as project:
        load(project, "id,a\n" + "".join(f"{i},{i % 2}\n" for i in range(500)))
    with OpenProject(path) as project:
        for value in (YES, NO):
            project.edit(operations.answer, ATTRIBUTES, ONE, ONE, value)
        project.undo()
        return answers(project)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_project_is_restored_with_every_answer_and_its_history(cli, tmp_path, damage):
    before = filled(path := tmp_path / "p.annot")
    path.write_bytes(broken := DAMAGE[damage](path.read_bytes()))
    assert "annotator restore" in cli("info", "p.annot", fails=True)
    assert "Restored the backup" in cli("restore", "p.annot")
    with OpenProject(path) as project:
        assert answers(project) == before
        assert project.redo().title == "no for “a”"
    assert next(tmp_path.glob("*/replaced-*")).read_bytes() == broken


def test_one_changed_byte_in_the_answers_is_noticed(tmp_path):
    filled(path := tmp_path / "p.annot")
    with OpenProject(path) as project, project.file.transaction() as db:
        (packed,) = db.execute("SELECT said FROM answers").fetchone()
    path.write_bytes(path.read_bytes().replace(packed, packed[:-1] + bytes([packed[-1] ^ 1])))
    with pytest.raises(Restorable, match="damaged"):
        OpenProject(path)


def test_earlier_days_are_kept_and_used_when_the_latest_is_damaged_too(tmp_path):
    filled(path := tmp_path / "p.annot")
    for day in range(5, 0, -1):
        os.utime(list_backups(path)[0], (time.time() - day * 86_400,) * 2)
        with OpenProject(path) as project:
            before = answers(project)
            project.edit(operations.answer, ATTRIBUTES, np.array([2 * day]), ONE, YES)
    assert len(list_backups(path)) == 1 + DAYS_KEPT
    list_backups(path)[0].write_text("junk")
    restore(path)
    with OpenProject(path) as project:
        assert answers(project) == before


def test_a_new_project_of_the_same_name_does_not_mix_into_the_old_backup(tmp_path, caplog):
    filled(path := tmp_path / "p.annot")
    path.unlink()
    with pytest.raises(Restorable, match="no such file"):
        OpenProject(path)
    with OpenProject(path, create=True) as project:
        load(project, "id,b\nx,1\n")
    (displaced,) = tmp_path.glob("*/displaced-*")
    assert [OpenProject(p).info()["items"] for p in (*list_backups(path), displaced)] == [1, 500]
    assert displaced.name in caplog.text


def test_without_a_backup_restoring_changes_nothing(tmp_path):
    (path := tmp_path / "p.annot").write_text("junk")
    with pytest.raises(AnnotatorError, match="no sound backup"):
        restore(path)
    assert path.read_text() == "junk"


@pytest.mark.parametrize("damage", [*DAMAGE, "deleted"])
def test_a_cache_lost_during_analysis_is_made_again(project, tmp_path, damage, caplog):
    project.commit(project.read_source(draw_pictures(tmp_path / "x"), ImportOptions())[0])
    project.settings = Settings(CLASSIC)
    file = project.cache.folder / FILE_NAME
    run = project.analyse()
    next(progress for progress in run if progress.done > 8)
    if damage == "deleted":
        shutil.rmtree(file.parent)
    else:
        # In one step, or a running batch could find it empty and quietly begin a new one.
        (spoilt := tmp_path / "spoilt").write_bytes(DAMAGE[damage](file.read_bytes()))
        spoilt.replace(file)
    list(run)
    assert len(project.cache.parts(CLASSIC)) == len(project.cache.files()) == 20
    assert ("damaged" in caplog.text) == (damage not in ("deleted", "emptied"))


def test_damaged_estimates_are_made_again(project):
    load(project, "id,a\np,1\nq,\n")
    before = project.estimates(ATTRIBUTES).values
    saved = project.cache.folder / "attributes.npz"
    saved.write_bytes(saved.read_bytes()[:300])
    np.testing.assert_equal(project.estimates(ATTRIBUTES).values, before)


def test_two_programs_may_answer_at_once(project):
    load(project, "id,a\np,\nq,\n")
    with OpenProject(project.path) as other:
        project.edit(operations.answer, ATTRIBUTES, ONE, ONE, YES)
        load(other, "id,a\np,0\nq,0\n", "more.csv")
        assert answers(other) == {("p", "a"): YES, ("q", "a"): NO}


def test_an_error_that_is_no_damage_leaves_the_cache(project):
    project.cache.put("x", AnalysisResults({}, {}, [("digest", "image", np.ones((1, 4)))]))

    def failing(db):
        raise ValueError("not the cache's fault")

    with pytest.raises(ValueError, match="fault"):
        project.cache._use(failing)
    assert project.cache.parts("x") == {("digest", "image")}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_folder_name_that_is_not_utf8_keeps_the_embeddings(project, tmp_path, caplog):
    pictures = draw_pictures(tmp_path / "pictures", each=1)
    project.commit(project.read_source(pictures, ImportOptions()).edit)
    project.settings = Settings(encoder=CLASSIC)
    list(project.analyse())
    identity = project.cache_identity()
    latin = draw_pictures(tmp_path / os.fsdecode(b"caf\xe9"), each=2)
    draft = Draft(project.labels, "x")
    draft.add("images", 1, name="latin.png", path=f"{latin.name}/discs/01.png")
    project.commit(draft.edit)
    *_, last = project.analyse()
    assert not last.problems
    assert project.cache.file_state(project.labels.images.path[2]) is not None
    assert project.cache_identity() == identity
    assert "damaged" not in caplog.text
