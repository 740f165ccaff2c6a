import numpy as np
import pytest

from annotator.labels.edits import operations
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import TAGS
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.cells import Cells
from annotator.project import OpenProject
from annotator.training.rules import training_answers


@pytest.fixture
def project(tmp_path):
    with OpenProject(tmp_path / "p.annot", create=True) as project:
        project.edit(lambda draft: draft.add("images", 3, name=["a", "b", "c"]))
        project.edit(operations.tag, np.array([0]), ["animal | bird|heron", "sky"])
        yield project


def cells(project, estimates=None):
    tags = project.labels.tags
    return Cells(project.labels, TAGS, estimates or Estimates(), np.arange(3), tags.live())


def test_a_child_implies_its_parents_which_are_no_answers(project):
    assert list(project.labels.tags.name) == ["animal", "animal|bird", "animal|bird|heron", "sky"]
    project.edit(operations.finish_tags, np.array([0]))
    project.edit(operations.answer, TAGS, np.array([1]), [0], NO)
    assert cells(project).answers[0].tolist() == [OPEN, OPEN, YES, YES]
    known = [[YES] * 4, [NO, NO, NO, OPEN], [OPEN] * 4]
    assert cells(project).known.tolist() == known
    assert training_answers(project.snapshot(TAGS), np.arange(3), np.arange(4)).tolist() == known
    guesses = Estimates(0, np.tile(np.float32([0.1, 0.1, 0.9, 0.1]), (3, 1)))
    assert cells(project, guesses).completed[1:].tolist() == [[NO] * 4, [YES, YES, YES, NO]]


def test_a_leaf_names_its_tag_and_a_branch_moves_whole(project):
    tags = project.labels.tags
    project.edit(operations.tag, np.array([1]), ["Heron"])
    project.edit(operations.rename_term, TAGS, 1, "fauna|birds")
    assert list(tags.name) == ["animal", "fauna|birds", "fauna|birds|heron", "sky", "fauna"]
    assert cells(project).known[1].tolist() == [OPEN, YES, YES, OPEN, YES]
