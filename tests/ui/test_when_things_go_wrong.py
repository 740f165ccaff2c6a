import numpy as np
import pytest

from annotator.labels.errors import AnnotatorError
from annotator.project import Project
from tests.helpers import answers, load


def test_a_killed_learner_is_restarted_and_nothing_is_lost(labelling):
    user = labelling
    user.press("Y")
    user.settle()
    user.space.background.learners["attributes"].process.kill()
    user.wait(lambda: "attribute learner stopped" in user.notices)
    assert np.isfinite(user.space.belief(np.arange(20), 0)).all()
    user.press("D N")
    user.settle()
    assert len(answers(user.project)) == 2 and not user.space.failures


def test_a_failed_open_keeps_the_open_project(labelling, tmp_path):
    (tmp_path / "junk.annot").write_text("junk")
    (tmp_path / "bad.csv").write_text("id,a\np,1\nq,maybe\n")
    for name in ("junk.annot", "bad.csv"):
        with pytest.raises(AnnotatorError, match=name):
            labelling.application.open(tmp_path / name)
    assert not (tmp_path / "bad.annot").exists()
    labelling.press("Y")
    assert len(answers(labelling.project)) == 1


def test_a_table_with_missing_images_stays_usable(user, tmp_path):
    (tmp_path / "t.csv").write_text("id,image,a\np,gone.jpg,\nq,,\n")
    user.open(tmp_path / "t.csv")
    assert "1 image missing" in user.notices
    user.wait(lambda: user.space.problems == {0: "file not found"})
    user.press("Y S N")
    assert answers(user.project) == {("p", "a"): 1, ("q", "a"): 0}


def test_an_import_by_another_program_shows_up(labelling):
    with Project(labelling.project.path) as other:
        load(other, "id,new\ndiscs/03.png,1\n")
    labelling.wait(lambda: len(labelling.selection.columns) == 4)
    labelling.press("Y")
    assert len(answers(labelling.project)) == 2
