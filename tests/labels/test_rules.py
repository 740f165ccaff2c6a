from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.common.errors import AnnotatorError
from annotator.labels.edits import operations
from annotator.labels.edits import rule_operations as rules
from annotator.labels.edits.draft import Draft
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.cells import Cells
from annotator.labels.views.filtering.filter import Filter
from annotator.learn.rule_projection import project_onto_rules
from tests.helpers import load, make_choice

RED, GREEN, BLUE, EYE, FACE, HEAD = range(6)
TABLE = "id,category,red,green,blue,eye,face,head\n"


def ruled_project(project, rows):
    load(project, TABLE + rows)
    project.edit(make_choice, "colour", [RED, GREEN, BLUE])
    project.edit(rules.add_implication, EYE, FACE)
    project.edit(rules.add_implication, FACE, HEAD)
    return lambda: project.cells(ATTRIBUTES, Estimates())


def test_what_follows_is_computed_not_asked_and_goes_with_the_rule(project):
    cells = ruled_project(project, "a,cat,1,,,1,,\nb,cat,0,0,,,,0\nc,car,,,,,,\n")
    project.edit(rules.bar_attributes, [HEAD], [project.labels.categories.find("car")])
    project.reload()
    assert cells().known.tolist() == [[1, 0, 0, 1, 1, 1], [0, 0, 1, 0, 0, 0], [-1, -1, -1, 0, 0, 0]]
    assert cells().askable.sum() == 3 and project.info()["no"] == 3
    assert project.cells(ATTRIBUTES, Estimates()).ruled.sum() == 10
    one = Cells(project.labels, ATTRIBUTES, Estimates(), np.array([0]), np.array([HEAD, GREEN]))
    assert one.known.tolist() == [[YES, NO]]
    project.edit(rules.delete_rules, project.labels.rules.live())
    assert not cells().ruled[:, EYE:].any()
    project.undo()
    project.edit(operations.delete_terms, ATTRIBUTES, [FACE])
    assert cells().known[0].tolist() == [1, 0, 0, 1, OPEN]


def test_an_answer_that_breaks_a_rule_is_kept_and_flagged(project):
    cells = ruled_project(project, "a,,1,1,0,1,,1\nb,,0,0,0,1,,0\nc,car,1,,,,1,\n")
    project.edit(rules.bar_attributes, [FACE], [0])
    flagged = [np.flatnonzero(row).tolist() for row in cells().broken]
    assert flagged == [[RED, GREEN], [RED, GREEN, BLUE, EYE, HEAD], [FACE]]
    answered = cells().answers != OPEN
    assert answered.sum() == 12 and (cells().completed == cells().answers)[answered].all()


def test_a_group_is_off_for_a_category_that_it_does_not_apply_to(project):
    cells = ruled_project(project, "a,ghost,,,,,,\nb,sky,,,,,,\n")
    project.edit(rules.bar_attributes, [RED, GREEN], [0, 1])
    project.edit(rules.bar_attributes, [BLUE], [0])
    assert cells().known[:, :3].tolist() == [[0, 0, 0], [0, 0, 1]] and not cells().broken.any()


def test_contradictions_are_refused_with_the_reason(project):
    ruled_project(project, "a,car,,,,,,\n")
    project.edit(rules.add_implication, HEAD, RED)
    revision = project.revision
    with pytest.raises(
        AnnotatorError, match=r"“eye” could never be yes: “red” and “green”.*colour"
    ):
        project.edit(rules.add_implication, EYE, GREEN)
    with pytest.raises(AnnotatorError, match="“eye” and “head”"):
        project.edit(make_choice, "parts", [EYE, HEAD])
    assert project.revision == revision


def test_rules_that_no_item_of_a_category_could_obey_are_refused(project):
    load(project, "id,category,a,b,x,y,m,n\np,car,,,,,,\n")
    for name, members in {"one": [0, 1], "two": [2, 3], "three": [4, 5]}.items():
        project.edit(make_choice, name, members)
    project.edit(rules.add_implication, 0, 4)
    project.edit(rules.add_implication, 2, 5)
    project.edit(rules.bar_attributes, [1], [0])
    with pytest.raises(AnnotatorError, match="No item of the category “car”"):
        project.edit(rules.bar_attributes, [3], [0])


SIZE = 7
PLACE = st.integers(0, SIZE - 1)


@settings(max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(["", "g", "h"]), min_size=SIZE, max_size=SIZE),
    st.lists(st.tuples(PLACE, PLACE), max_size=6),
    st.integers(0, 1000),
)
def test_estimates_and_the_completed_matrix_obey_any_accepted_rules(families, pairs, seed):
    labels = Labels()
    random = np.random.default_rng(seed)
    accepted = []
    groups = [g for name in "gh" if len(g := np.flatnonzero(np.array(families) == name)) > 1]

    def do(operation, *arguments):
        draft = Draft(labels, "")
        operation(draft, *arguments)
        labels.apply(draft.edit)

    def worlds(implications):
        every = np.array(list(product((0, 1), repeat=SIZE)), np.int8)
        checks = [every[:, g].sum(axis=1) == 1 for g in groups]
        checks += [every[:, a] <= every[:, b] for a, b in implications]
        return every[np.all([np.ones(len(every), bool), *checks], axis=0)]

    do(operations.add_terms, ATTRIBUTES, list("abcdefg"))
    do(lambda draft: draft.add("items", 30))
    for index, members in enumerate(groups):
        do(make_choice, str(index), members)
    for pair in (pair for pair in pairs if pair[0] != pair[1]):
        if worlds([*accepted, pair]).any(axis=0).all():
            do(rules.add_implication, *pair)
            accepted.append(pair)
        else:
            with pytest.raises(AnnotatorError, match="could never be yes"):
                do(rules.add_implication, *pair)
    possible = worlds(accepted)
    truth = random.choice(possible, 30)
    labels.sheets["attributes"].values[:] = np.where(random.random(truth.shape) < 0.2, truth, OPEN)

    values = random.random(truth.shape) ** 3
    everything = (np.arange(30), np.arange(SIZE))
    known = Cells(labels, ATTRIBUTES, Estimates(), *everything).known
    assert (known == truth)[known != OPEN].all()
    for tied in labels.rule_set.tied_sets:
        values[:, tied.columns] = project_onto_rules(
            tied, values[:, tied.columns], known[:, tied.columns]
        )
    cells = Cells(labels, ATTRIBUTES, Estimates(0, values), *everything)
    for members in groups:
        np.testing.assert_allclose(cells.beliefs[:, members].sum(axis=1), 1, atol=1e-6)
    assert all((cells.beliefs[:, a] <= cells.beliefs[:, b] + 1e-6).all() for a, b in accepted)
    assert set(map(tuple, cells.completed)) <= set(map(tuple, possible))
    assert not cells.broken.any()


def test_the_filter_for_open_cells_leaves_out_what_rules_decide(project):
    ruled_project(project, "decided,cat,1,,,1,,\nundecided,cat,1,,,0,,\n")
    _, items = Filter(show="open").apply(project.labels, {}, np.ones(1, bool))
    assert project.labels.items.id[items].tolist() == ["undecided"]
