"""The ImageNet classifier and the text encoder, for real."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.settings import DEFAULT_CLASSIFIER, TEXT_ENCODER
from annotator.project import OpenProject
from tests.helpers import draw_pictures, read_csv


@pytest.fixture
def shapes(cli, tmp_path):
    cli("import", "p.annot", draw_pictures(tmp_path / "pictures", each=4), "--no-folder-categories")
    return Path("p.annot")


def test_auxiliary_labels_from_imagenet(cli, shapes):
    with OpenProject(shapes) as project:
        project.edit(operations.add_terms, ATTRIBUTES, ["red"])
    assert "needs the images analysed" in cli("complete", shapes, "--auxiliary", "pooling")
    assert "Warning" not in cli("analyse", shapes, "--encoder", "classic")
    assert "helped by ImageNet's classes" in cli("complete", shapes)
    with OpenProject(shapes) as project:
        project.edit(operations.add_terms, "categories", ["Balls", "envelope", "xqzw"])
        posteriors = project.feature_set().posteriors().vectors
    np.testing.assert_allclose(posteriors.sum(axis=1), 1, atol=0.01)
    printed = cli("complete", shapes, "--auxiliary", "propagation")
    assert (
        "matched to the categories" in printed
        and "left out of semantic propagation: xqzw" in printed
    )
    with OpenProject(shapes) as project:
        assert set(project.estimates(ATTRIBUTES).category_chances.argmax(axis=1)) <= {0, 1}
    said = cli("analyse", shapes, "--classifier", "no_such_net", fails=True)
    assert "no_such_net could not be loaded" in said


def test_the_classifier_runs_only_on_request(shapes):
    with OpenProject(shapes) as project:
        project.edit(operations.add_terms, ATTRIBUTES, ["red"])
        assert not project.analysis_plan().classifier
        project.settings = replace(project.settings, auxiliary="pooling")
        assert project.analysis_plan().classifier == DEFAULT_CLASSIFIER


def test_names_and_definitions_speak_before_the_first_tick(cli, shapes):
    assert "Warning" not in cli("analyse", shapes, "--encoder", TEXT_ENCODER)
    red = np.arange(8) % 2 == 0
    with OpenProject(shapes) as project:
        project.edit(operations.add_terms, ATTRIBUTES, ["red", "code 7"])
        project.edit(operations.define_term, ATTRIBUTES, 1, "a blue shape")
        project.edit(operations.add_terms, "categories", ["a circle", "a square"])
        project.edit(operations.add_terms, TAGS, ["green background"])
        estimates = project.estimates(ATTRIBUTES)
        tags = project.estimates(TAGS).values[:, 0]
        assert estimates.values[red, 0].min() > estimates.values[~red, 0].max()
        assert estimates.values[~red, 1].mean() > estimates.values[red, 1].mean()
        assert estimates.category_chances.argmax(axis=1).tolist() == [0] * 4 + [1] * 4
        assert tags[[0, 1, 4, 5]].mean() > 2 * tags[[2, 3, 6, 7]].mean()
    cli("export", shapes, "out.csv", "--values", "probabilities", "--no-fields")
    assert float(read_csv("out.csv")[0]["red"]) == pytest.approx(estimates.values[0, 0], rel=1e-5)
