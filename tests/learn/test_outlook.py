"""Whether a field can be learnt, on synthetic vectors with simulated answers."""

import numpy as np
import pytest

from annotator.labels.edit import Vectors
from annotator.labels.edits import field_answers
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import YES
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.outlook import cautions, outlooks
from annotator.project.questions import best_questions
from tests.helpers import field_cells

COUNT = 800
EVERY = np.arange(COUNT)


@pytest.fixture
def truth(project):
    """By field, each item's value. The vectors show `seen`, and say nothing of `unseen`."""
    random = np.random.default_rng(0)
    seen = random.integers(3, size=COUNT)
    vectors = random.normal(size=(COUNT, 16)) + 0.6 * random.normal(size=(3, 16))[seen]
    draft = Draft(project.labels, "simulated")
    rows = draft.add("items", COUNT, id=list(map(str, EVERY)))
    draft.edit.vectors.append(Vectors("items", rows, vectors.astype(np.float32)))
    project.commit(draft.edit)
    project.edit(apply_schema, typed_schema("seen: a, b, c; unseen: p, q, r"))
    return {"seen": seen, "unseen": random.choice(3, COUNT, p=[0.5, 0.3, 0.2])}


def answer(project, truth, name, rows):
    project.edit(field_answers.choose, project.labels.fields.find(name), rows, truth[name][rows])


def whole(project):
    return SheetSlice.whole(project.labels, ATTRIBUTES, project.estimates(ATTRIBUTES))


def test_only_the_field_that_the_vectors_do_not_show_is_given_up(project, truth):
    for name in truth:
        answer(project, truth, name, EVERY[:20])
    assert [outlook.helps for outlook in outlooks(whole(project)).values()] == [True, None]
    for name in truth:
        answer(project, truth, name, EVERY[:200])
    seen, unseen = outlooks(whole(project)).values()
    assert seen.helps and seen.accuracy > seen.commonest_accuracy + 30
    assert not unseen.helps and unseen.accuracy < unseen.commonest_accuracy + 5
    assert seen.answers_for(95) < 250 < 450 < unseen.answers_for(95)
    assert (seen.answers_for(50), seen.answers_for(100)) == (0, 600)
    (caution,) = cautions(whole(project))
    assert "“unseen”" in caution


def test_the_promised_number_of_answers_reaches_about_the_aim(project, truth):
    answer(project, truth, "seen", EVERY[:60])
    answer(project, truth, "unseen", EVERY)
    needed = next(iter(outlooks(whole(project)).values())).answers_for(97)
    assert 20 < needed < 400
    for _ in range(4):
        estimates = project.estimates(ATTRIBUTES)
        asked = best_questions(project.labels, ATTRIBUTES, estimates, EVERY, needed // 4)
        answer(project, truth, "seen", np.array(asked)[:, 0])
    completed = field_cells(project, "seen", estimates=project.estimates(ATTRIBUTES)).completed
    assert np.mean(completed[:, 0] == truth["seen"]) == pytest.approx(0.97, abs=0.02)


def test_yeses_without_noes_get_a_warning_on_completing_and_exporting(project, truth, cli):
    project.edit(apply_schema, typed_schema("striped"))
    project.edit(field_answers.choose, project.labels.fields.find("striped"), EVERY[:200], YES)
    project.close()
    for command in (["complete"], ["export", "out.csv"]):
        assert "“striped”. It needs some noes" in cli(command[0], project.path, *command[1:])
    assert "noes" not in cli("export", project.path, "said.csv", "--values", "answers")
