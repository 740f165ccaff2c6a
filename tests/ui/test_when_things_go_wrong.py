import numpy as np
import pytest

from annotator.jobs.placing import checked
from annotator.labels.answers import OPEN, YES
from annotator.labels.edit import Edit, Vectors
from annotator.labels.errors import AnnotatorError
from annotator.labels.settings import CLASSIC, Settings
from annotator.project import Project
from annotator.ui.import_form import ImportForm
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
    user.on_dialog(ImportForm, lambda form: None)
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


def test_a_failing_model_leaves_the_last_estimates_and_says_so(labelling, tmp_path):
    user = labelling
    user.press("Y D N")
    user.settle()
    before = user.space.estimates["attributes"].values
    # Reading a file would refuse these, so they go in as an edit.
    broken = Edit(
        "vectors", "x", 0, vectors=[Vectors("items", np.arange(20), np.full((20, 4), np.nan))]
    )
    user.space.commit(broken)
    user.space.set_settings(Settings())
    user.wait(lambda: "attributes" in user.space.failures)
    assert "The model failed" in user.notices and "last estimates" in user.window.status.line.text()
    np.testing.assert_equal(user.space.estimates["attributes"].values, before)
    user.space.set_settings(Settings(encoder=CLASSIC))
    user.settle()
    assert "attributes" not in user.space.failures


def test_estimates_that_are_not_numbers_are_never_passed_on():
    with pytest.raises(AnnotatorError, match="NaN"):
        checked(np.array([[0.5], [np.nan]]), np.array([[YES], [OPEN]]))
