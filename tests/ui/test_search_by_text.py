from annotator.labels.settings import TEXT_ENCODER, Settings
from annotator.project import ImportOptions, OpenProject
from tests.helpers import draw_pictures


def test_the_most_like_pictures_come_first(user, tmp_path):
    with OpenProject(tmp_path / "p.annot", create=True) as project:
        project.commit(
            project.read_source(draw_pictures(tmp_path / "pictures", 4), ImportOptions())[0]
        )
        project.settings = Settings(encoder=TEXT_ENCODER)
        project.save_settings()
    user.open(project.path)
    user.settle()
    user.press("Esc /")
    user.enter("a blue square")
    user.wait(lambda: user.selection.search)
    assert set(user.selection.shown_images[:2]) == set(user.selection.shown_items[:2]) == {5, 7}
    user.press("/ Ctrl+A Del")
    assert list(user.selection.shown_images) == list(range(8))


def test_without_a_text_encoder_it_says_what_is_needed(labelling):
    labelling.press("/")
    assert "Accurate encoder" in labelling.notices
