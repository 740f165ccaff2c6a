import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import annotator
from tests.helpers import attribute_data

EXAMPLES = re.findall(
    r"```python\n(.*?)```", (Path(__file__).parents[1] / "docs/api.md").read_text("utf-8"), re.S
)


@pytest.mark.parametrize("example", EXAMPLES, ids=["project", "model", "completer"])
def test_the_examples_in_the_docs_run_without_qt(example, tmp_path):
    check = "\nimport sys\nassert 'PySide6' not in sys.modules"
    subprocess.run([sys.executable, "-c", example + check], cwd=tmp_path, check=True)


def test_wrong_arguments_are_named(tmp_path):
    with annotator.Project(tmp_path / "p.annot", create=True) as project:
        with pytest.raises(annotator.AnnotatorError, match="no item “x”"):
            project.answer("x", "a", True)
        with pytest.raises(annotator.AnnotatorError, match="values must be one of"):
            project.array("complete")
        assert project.array().shape == (0, 0)


def test_the_completer_keeps_answers_and_takes_missing_categories():
    features, categories, truth, given = attribute_data(200, 3)
    names = [None if index % 3 == 0 else f"kind {c}" for index, c in enumerate(categories)]
    labels = np.where(given < 0, np.nan, given)
    model = clone(annotator.AttributeCompleter("concat"))
    completed = model.fit_transform(features, labels, names)
    assert (completed == given)[given >= 0].all() and (model.completed_ == truth).mean() > 0.85
    with pytest.raises(ValueError, match="only 1, 0 and NaN"):
        model.fit(features, given)


def test_added_vectors_take_the_place_of_a_chosen_encoder(cli, tmp_path):
    features, _, truth, _ = attribute_data(200, 1)
    rows = (f"{row},{said if row % 2 else ''}\n" for row, said in enumerate(truth[:, 0]))
    Path("table.csv").write_text("id,a\n" + "".join(rows))
    np.savez("vectors.npz", ids=np.arange(200).astype(str), vectors=features)
    cli("import", "p.annot", "table.csv")
    cli("analyse", "p.annot", "--encoder", "classic")
    with annotator.Project("p.annot") as project:
        assert "instead of classic" in project.add("vectors.npz")[0]
        assert roc_auc_score(truth[::2], project.array("probabilities")[::2]) > 0.8
    assert "supplied vectors" in cli("complete", "p.annot")


class TakingAnyTarget(annotator.AttributeCompleter):
    """scikit-learn's checks give arbitrary numbers as targets. This turns them into yes and no."""

    def fit(self, X, y, categories=None):
        if y is not None:
            y = np.asarray(np.real(np.asarray(y)), float)
            y = (y > 0).reshape(len(y), -1) if y.size else y
        return super().fit(X, y, categories)


EXACT_CHECKS = ("check_methods_sample_order_invariance", "check_methods_subset_invariance")


@parametrize_with_checks([TakingAnyTarget("concat"), TakingAnyTarget()])
def test_the_completer_passes_scikit_learns_checks(estimator, check):
    if check.func.__name__ in EXACT_CHECKS:
        pytest.skip("they ask for more digits than float32 has; the next test stands in")
    check(estimator)


def test_a_rows_prediction_does_not_depend_on_the_rows_beside_it():
    features, _, _, given = attribute_data(200, 3)
    model = annotator.AttributeCompleter().fit(features, np.where(given < 0, np.nan, given))
    together = model.predict_proba(features)
    for rows in (np.arange(200)[::-1], [7], [150, 3]):
        np.testing.assert_allclose(model.predict_proba(features[rows]), together[rows], atol=1e-5)
