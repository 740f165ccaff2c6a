import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from annotator.common.tasks import Cancelled, no_return
from annotator.formats import registry
from annotator.labels.edits import operations
from annotator.labels.kinds import TAGS
from annotator.labels.records import OPEN
from annotator.project import ExportOptions
from annotator.ui.app.welcome import Welcome
from annotator.ui.widgets.waiting import ProgressDialog, run_waiting
from tests.helpers import draw_pictures
from tests.ui.screens import visit_screens

CONTROLS = (
    QAbstractButton | QComboBox | QLineEdit | QAbstractSpinBox | QAbstractItemView | QPlainTextEdit
)


def test_one_button_leads_from_no_fields_to_an_export(user, tmp_path):
    user.open(draw_pictures(tmp_path / "pictures"))
    assert "Added 20 images" in user.notices
    bar = user.window.work_bar
    user.push("Add fields")
    user.enter("red")
    user.push("Continue")
    assert bar.score.text() == "Quality: too early to tell"
    for number in range(20):
        user.wait(lambda: user.parts.guide.asked)
        assert bar.go_on.text() == "Continue"
        if user.parts.guide.earlier_answer != OPEN:
            user.press("Return")
        user.press("YN"[number % 2])
    user.push(bar.score.text())
    user.press("Return")
    user.enter("0")
    user.wait(lambda: bar.go_on.text() == "Export…")
    user.open(user.project.path)
    user.press("Shift+H")
    assert user.parts.views.quality.aim.value() == 0


def test_the_welcome_screen_reopens_a_recent_project(labelling, tmp_path):
    user = labelling
    first = labelling.project.path
    user.open(draw_pictures(tmp_path / "gone"))
    second = user.project.path
    user.press("Ctrl+W")
    assert user.application.window.recent.count() == 2
    second.unlink()
    user.application.welcome()
    welcome = user.application.window
    assert isinstance(welcome, Welcome) and welcome.recent.count() == 1
    QTest.keyClick(welcome.recent, Qt.Key.Key_Down)
    QTest.keyClick(welcome.recent, Qt.Key.Key_Return)
    user.follow()
    assert user.project.path == first


def test_the_dark_theme_comes_and_goes(labelling):
    for dark in (True, False):
        labelling.window.menus.actions["dark"].trigger()
        QApplication.processEvents()
        assert (labelling.window.parts.grid.palette().base().color().lightness() < 128) == dark


def test_every_control_has_a_tooltip_a_name_and_a_keyboard_path(labelling, tmp_path):
    user = labelling
    faults = set()
    user.press("Y")
    user.settle()

    def look(screen, top):
        QApplication.processEvents()
        least = top.minimumSizeHint()
        if least.width() > 1366 or least.height() > 700:
            faults.add((screen, "too large"))
        for widget in top.findChildren(QWidget):
            # Qt's own parts of a control, a tab bar or a dock need nothing of their own.
            part = isinstance(widget.parent(), CONTROLS | QTabBar) or isinstance(
                widget, QHeaderView
            )
            if part or widget.objectName().startswith("qt_") or not widget.isVisible():
                continue
            if isinstance(widget, CONTROLS):
                keyed = (
                    isinstance(widget, QAbstractButton) and "(" in widget.text() + widget.toolTip()
                )
                reached = keyed or widget.focusPolicy() & Qt.FocusPolicy.TabFocus
                if not (widget.toolTip() and widget.accessibleName() and reached):
                    faults.add((screen, type(widget).__name__, widget.accessibleName()))

    (table := tmp_path / "t.csv").write_text("id,a\np,1\n")
    visit_screens(user.window, table, look)
    assert not faults


def press_cancel(then):
    def look():
        if isinstance(dialog := QApplication.activeModalWidget(), ProgressDialog):
            QTest.keyClick(dialog, Qt.Key.Key_Escape)
            then()
        else:
            QTimer.singleShot(20, look)

    look()


def test_a_cancelled_export_leaves_the_old_file(labelling, tmp_path, monkeypatch):
    user = labelling
    go_on = threading.Event()
    writer = registry.WRITERS["wide"]
    slow = replace(writer, write=lambda *a: (writer.write(*a), go_on.wait()))
    monkeypatch.setitem(registry.WRITERS, "wide", slow)
    (tmp_path / "out").mkdir()
    (out := tmp_path / "out" / "x.csv").write_text("old")
    press_cancel(then=go_on.set)
    with pytest.raises(Cancelled):
        user.parts.exporting.export_to(out, ExportOptions(values="answers", overwrite=True))
    user.wait(lambda: list(out.parent.iterdir()) == [out])
    assert out.read_text() == "old"
    assert user.workspace.document.do(operations.add_terms, TAGS, ["still usable"])


def test_work_past_its_point_of_no_return_is_not_called_cancelled(labelling):
    go_on = threading.Event()

    def work():
        no_return()
        return go_on.wait()

    press_cancel(then=go_on.set)
    assert run_waiting(labelling.window, "Working…", work)
