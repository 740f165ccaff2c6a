"""The main story, with the real encoder and the real learner processes."""

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from annotator.labels.kinds import TAGS
from annotator.processes.worker import START_METHOD
from annotator.ui.dialogs.files.export_form import ExportForm
from tests.helpers import answers, draw_pictures, read_csv


def export_through_dialogs(user, path):
    def respond():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        if isinstance(dialog, ExportForm):
            # Eight answers are too few for a field to be learnt.
            dialog.fill.setChecked(True)
        if isinstance(dialog, ExportForm | QFileDialog):
            dialog.accept()

    timer = QTimer(interval=30)
    timer.timeout.connect(respond)
    timer.start()
    user.press("Ctrl+E")
    timer.stop()
    user.activate(user.window)


@pytest.mark.parametrize("start_method", [START_METHOD])
def test_tick_a_few_watch_the_rest_fill_in_export_and_reopen(user, tmp_path):
    folder = draw_pictures(tmp_path / "shapes")
    user.open(folder)
    window = user.window
    user.wait(lambda: user.workspace.pictures.picture(0))
    assert "discs, squares" in user.notices
    user.push("Use them")
    QApplication.clipboard().setText("round\nred\n")
    user.press("Ctrl+N Ctrl+V Return Return")
    assert list(user.workspace.document.labels.attributes.name) == ["round", "red"]

    user.press("Y D Y D Y D Y D D D D D D D N D N D N D N")
    for image, tag in (
        (0, "grass"),
        (1, "grass"),
        (10, "grass"),
        (8, "sand"),
        (9, "sand"),
        (19, "sand"),
    ):
        user.selection.show_image(image)
        user.press("T")
        user.enter(tag)
    user.settle()
    assert "dinov2-small" in user.workspace.estimates["attributes"].basis
    np.testing.assert_equal(user.beliefs(np.arange(20)) > 0.5, np.arange(20) < 10)
    user.press("F7")
    user.wait(
        lambda: (
            window.parts.heatmap.shown
            and window.parts.heatmap.shown.values[0, 0]
            > 0.6
            > window.parts.heatmap.shown.values[1, 0]
        )
    )
    user.wait(lambda: "round&nbsp;(AP&nbsp;100.0)" in window.parts.curves.legend.text())

    user.selection.show_image(2)
    user.press("Shift+T Y N")
    tags = answers(user.project, TAGS)
    assert (tags["discs/02.png", "grass"], tags["discs/02.png", "sand"]) == (1, 0)

    export_through_dialogs(user, tmp_path / "out.csv")
    rows = read_csv(tmp_path / "out.csv")
    assert [row["round"] for row in rows] == ["1"] * 10 + ["0"] * 10
    assert {row["red"] for row in rows} <= {"0", "1"} and rows[0]["category"] == "discs"

    before = answers(user.project)
    estimates = user.workspace.estimates["attributes"].values
    assert len(before) == 8
    window.close()
    user.open(folder)
    assert (answers(user.project), answers(user.project, TAGS)) == (before, tags)
    assert user.selection.image == 2
    np.testing.assert_equal(user.workspace.estimates["attributes"].values, estimates)
    user.press("Ctrl+Z")
    assert ("discs/02.png", "sand") not in answers(user.project, TAGS)
