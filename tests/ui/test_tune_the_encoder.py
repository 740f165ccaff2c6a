from annotator.ui.dialogs.models_form import ModelsForm
from annotator.ui.widgets.forms import Form
from tests.helpers import project_to_tune


def start(user):
    user.on_dialog(Form, lambda form: None)
    user.parts.editors.tune(user.parts.tuner)


def test_tuning_shows_progress_can_be_cancelled_and_gives_a_verdict(user, tmp_path):
    user.open(project_to_tune(tmp_path))
    start(user)
    user.wait(lambda: "tuning the encoder" in user.parts.status.stage.text())
    user.push("Cancel")
    assert not user.parts.status.cancel.isVisible() and not user.parts.status.stage.text()
    assert not user.project.settings.tuning

    start(user)
    user.wait(lambda: "Held-out answers" in user.notices)
    features = user.project.feature_set()
    assert features.from_tuning(features.plan.tuning().name).known.any()

    user.on_dialog(ModelsForm, lambda form: form.tuned.setChecked(False))
    user.press("Ctrl+M")
    assert not user.project.analysis_plan().tuning()
    user.on_dialog(ModelsForm, lambda form: form.tuned.click())
    user.press("Ctrl+M")
    assert user.project.analysis_plan().tuning()


def test_it_says_why_it_cannot_tune(labelling):
    labelling.parts.editors.tune(labelling.parts.tuner)
    assert "classic features" in labelling.notices
