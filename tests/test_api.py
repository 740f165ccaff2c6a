import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import annotator
from tests.helpers import attribute_data

EXAMPLES = re.findall(
    r"```python\n(.*?)```", (Path(__file__).parents[1] / "docs/api.md").read_text("utf-8"), re.S
)


@pytest.mark.parametrize("example", EXAMPLES, ids=["project", "completer"])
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
