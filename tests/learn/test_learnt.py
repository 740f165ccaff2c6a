"""Which fields count as learnt, from whole fits of projects."""

import numpy as np
import pytest

from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.learn.evaluation.learnt import rank_lead
from tests.helpers import load


def learnt_names(project, columns, vectors, what=ATTRIBUTES):
    """`columns` have values for the first of the vectors' rows."""
    rows = zip(*columns.values(), strict=True)
    lines = [",".join(map(str, (f"{n}.jpg", *row))) for n, row in enumerate(rows)]
    lines += [f"{n}.jpg" + "," * len(columns) for n in range(len(lines), len(vectors))]
    load(project, "\n".join([",".join(["image", *columns]), *lines]), what=what)
    path = project.path.with_name("v.npz")
    np.savez(path, ids=[f"{n}.jpg" for n in range(len(vectors))], vectors=vectors)
    project.commit(project.read_vectors(path).edit)
    learnt = project.estimates(what).learnt
    return {
        project.labels.value_name(what, key)
        for key in project.labels.value_keys(what)
        if key in learnt
    }


@pytest.mark.parametrize("seed", range(4))
def test_an_easy_field_is_learnt_from_a_dozen_answers(project, seed):
    random = np.random.default_rng(seed)
    lids = random.permutation(np.arange(12) % 2)
    colours = random.permutation(np.arange(12) % 3)
    vectors = random.normal(0, 0.1, (60, 16))
    vectors[:, 0] += np.tile(lids, 5)
    vectors[:, 1:4] += np.eye(3)[np.tile(colours, 5)]
    columns = {"lid": lids, "colour": np.array(["red", "green", "blue"])[colours]}
    assert learnt_names(project, columns, vectors) == {"lid", "colour"}


@pytest.mark.parametrize("what", [ATTRIBUTES, TAGS])
@pytest.mark.parametrize("answered", [12, 40, 150])
def test_chance_is_hardly_ever_learnt_though_the_same_items_have_every_answer(
    project, answered, what
):
    random = np.random.default_rng(answered)
    columns = {f"luck {n}": random.integers(2, size=answered) for n in range(30)}
    assert len(learnt_names(project, columns, random.normal(size=(200, 32)), what)) <= 1


def test_the_lead_of_shuffled_answers_has_mean_zero_and_deviation_one():
    random = np.random.default_rng(0)
    chances = random.dirichlet([1, 2, 3], 30).round(1)
    values = random.choice(3, 30, p=[0.6, 0.3, 0.1])
    leads = [rank_lead(random.permutation(values), chances) for _ in range(3000)]
    assert (np.mean(leads), np.std(leads)) == pytest.approx((0, 1), abs=0.05)
