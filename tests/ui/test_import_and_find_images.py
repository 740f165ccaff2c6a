import json

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from annotator.labels.views.filtering.filter import Filter
from annotator.ui.dialogs.files.import_form import ImportForm
from annotator.ui.dialogs.files.relink_form import RelinkForm
from tests.formats.samples import COCO
from tests.helpers import answers


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window, kind(QPoint(5, 5), *rest))


# The oldest Qt allowed takes whole points only, which the newest deprecates.
@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")
def test_a_dropped_file_is_previewed_and_its_falses_can_stay_open(labelling, tmp_path):
    user = labelling
    seen = []
    (tmp_path / "c.json").write_text(json.dumps(COCO))

    def choose(form):
        seen.append(form.found.toPlainText())
        form.defaults.setCurrentIndex(form.defaults.findData("open"))

    user.on_dialog(ImportForm, choose)
    drop(user.window, tmp_path / "c.json")
    user.wait(lambda: user.project.info()["items"] == 23)
    assert "COCO" in seen[0] and "3 not found" in seen[0] and "2 fields: occluded, fur" in seen[0]
    assert ("7", "occluded") not in answers(user.project) and ("8", "occluded") in answers(
        user.project
    )
    user.activate(user.window)
    user.press("Ctrl+Z")
    assert user.project.info()["items"] == 20


def test_the_dialog_asks_what_minus_one_means(labelling, tmp_path):
    (tmp_path / "t.csv").write_text("id,a\np,0\nq,-1\n")

    def choose(form):
        assert not form.verb.isEnabled() and form.minus_one.isVisible()
        form.minus_one.setCurrentIndex(form.minus_one.findData("no"))

    labelling.on_dialog(ImportForm, choose)
    labelling.window.parts.importing.import_path(tmp_path / "t.csv")
    assert answers(labelling.project) == {("q", "a"): 0}


def test_exporting_what_the_filter_shows(labelling, tmp_path):
    user = labelling
    user.selection.set_filter(Filter("discs"))
    form = user.export_form()
    form.format.setCurrentText("COCO")
    form.filtered.setChecked(True)
    user.parts.exporting.export_to(tmp_path / "o.json", form.options())
    assert len(json.loads((tmp_path / "o.json").read_text())["annotations"]) == 10


def test_a_moved_folder_is_noticed_and_found(labelling, tmp_path):
    user = labelling
    user.wait(lambda: len(user.project.file.fingerprints()) == 20)
    (tmp_path / "pictures").rename(tmp_path / "moved")
    user.open(user.project.path)
    user.wait(lambda: "20 images moved" in user.notices)
    user.on_dialog(RelinkForm, RelinkForm.search)
    user.push("Find…")
    user.wait(
        lambda: (
            not user.workspace.pictures.problems
            and user.selection.image in user.workspace.pictures.sizes
        )
    )
