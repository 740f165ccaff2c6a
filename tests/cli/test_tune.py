"""`complete --tune`, on an encoder of random weights."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from annotator.labels.kinds import ATTRIBUTES
from annotator.learn.measures import Judgement
from annotator.learn.stacking.problem import OtherModel
from annotator.project import OpenProject
from annotator.training.inputs import item_features
from annotator.training.learner import train
from tests.helpers import answers, choose, draw_pictures, project_to_tune


def tuned_chances(path="p.annot"):
    with OpenProject(Path(path)) as project:
        tuned = item_features.tuned_model(project.feature_set(), project.labels.items.live())
        return {
            project.labels.terms(kind).name[term]: tuned.judgement.chances[:, place]
            for (kind, term), place in tuned.places.items()
        }


def test_tuning_learns_serves_new_pictures_and_can_be_dropped(cli, tmp_path, monkeypatch):
    with OpenProject(project_to_tune(tmp_path)) as project:
        before = answers(project)
    assert "Held-out answers" in cli("complete", "p.annot", "--tune")
    red = tuned_chances()["colour=red"]
    unseen = ~np.isnan(red)
    assert unseen[120:].all() and unseen[:120].sum() == 18
    is_red = np.arange(140) // 2 % 2 == 0
    assert red[unseen & is_red].min() > red[unseen & ~is_red].max()
    with OpenProject(Path("p.annot")) as project:
        assert answers(project) == before

    cli("import", "p.annot", draw_pictures(tmp_path / "more" / "new", 71).parent)
    assert "Warning" not in cli("analyse", "p.annot")
    assert not np.isnan(tuned_chances()["colour=red"][120:]).any()

    # From here on, only its folder matters.
    monkeypatch.setattr("annotator.vision.tuning.descent.MOST_STEPS", 2)
    cli("complete", "p.annot", "--tune")
    assert len(list(Path("p.annot-cache").glob("tuned-*"))) == 1
    shutil.copy("p.annot", "moved.annot")
    Path("p.annot-cache").rename("moved.annot-cache")
    assert tuned_chances("moved.annot")
    assert "no longer in the cache" in cli("complete", "p.annot")
    assert "tuned encoder" not in cli("complete", "p.annot", "--no-tune")
    with OpenProject(Path("moved.annot")) as project:
        project.settings = replace(project.settings, learn_from=("train",))
        assert not project.analysis_plan().tuning()


def test_only_the_fields_that_it_helps_change(tmp_path, monkeypatch):
    with OpenProject(project_to_tune(tmp_path)) as project:
        list(project.analyse())
        labels = project.labels
        plain = train(project.feature_set(), project.snapshot(ATTRIBUTES))[1]
        luck = labels.fields.find("luck").key
        said = labels.sheets[ATTRIBUTES].values[:, luck]
        chances = {(ATTRIBUTES, luck): np.where(said == 0, 0.05, 0.95)}
        chances |= {
            (ATTRIBUTES, term): np.full(140, 0.5) for term in labels.fields.find("colour").terms
        }
        judgement = Judgement(np.column_stack(list(chances.values())), np.zeros(140, bool))
        tuned = OtherModel(None, judgement, {term: place for place, term in enumerate(chances)})
        monkeypatch.setattr(item_features, "tuned_model", lambda *_: tuned)
        trained, estimates = train(project.feature_set(), project.snapshot(ATTRIBUTES))
        assert estimates.tuned_fields.tolist() == [luck] and "tuned for 1 field" in estimates.basis
        assert estimates.values[120:, luck].min() > 0.75 > plain.values[120:, luck].mean()
        others = np.arange(3) != luck
        assert (estimates.values[:, others] == plain.values[:, others]).all()

        choose(project, labels.items.id[120], "luck", "no")
        assert trained.catch_up(project.snapshot(ATTRIBUTES)).values[121:].min() > 0.75


@pytest.mark.parametrize(
    ("answered", "options", "cause"),
    [(99, (), "at least 100 answers"), (120, ("--method", "br"), "automatic method")],
)
def test_what_cannot_be_tuned_is_refused(cli, tmp_path, answered, options, cause):
    project_to_tune(tmp_path, answered)
    assert cause in cli("complete", "p.annot", "--tune", *options, fails=True)
