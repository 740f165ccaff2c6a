import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTabBar

from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, YES
from annotator.ui.widgets.docks import is_on_screen
from tests.helpers import answers


def panels(user):
    return {title for title, dock in user.parts.docks.by_title.items() if not dock.isHidden()}


def test_each_workspace_shows_the_panels_that_have_something_to_say(labelling):
    user = labelling
    user.window.showNormal()
    user.window.resize(1366, 740)
    user.parts.docks.reset()
    QApplication.processEvents()
    canvas = user.parts.canvas
    assert canvas.width() * canvas.height() >= 1366 * 740 / 2
    assert len(user.window.menuBar().actions()) <= 6
    assert panels(user) == {"Fields", "Grid", "Images"}
    user.press("F6")
    assert panels(user) == {"Fields", "Grid", "Images", "Gallery"}
    user.press("F7")
    assert panels(user) == {"Grid", "Gallery", "Summary"}
    for rows, value in ((np.arange(8), YES), (np.arange(10, 18), NO)):
        user.workspace.document.do(operations.answer, ATTRIBUTES, rows, np.arange(2), value)
    user.wait(lambda: {"Heatmap", "Curves", "Confusions"} <= panels(user))

    user.press("Shift+M")
    assert user.parts.docks.workspace == "Review" and is_on_screen(user.parts.mistakes)
    user.parts.docks.toggles["Grid"].trigger()
    user.open(user.project.path)
    assert user.parts.docks.workspace == "Review" and "Grid" not in panels(user)
    user.press("F5")
    assert "Grid" in panels(user)
    user.press("F7")
    user.press("F5")
    QApplication.processEvents()
    bars = [child for child in user.window.children() if isinstance(child, QTabBar)]
    assert [bar.tabText(1) for bar in bars if bar.isVisible()] == ["Images"]


def test_the_palette_runs_a_command_on_the_cell_in_focus(labelling):
    user = labelling
    user.press("Ctrl+K")
    palette = QApplication.activePopupWidget()
    QTest.keyClicks(palette.box, "exclu")
    assert palette.shown[0].name == "Exclude or include"
    QTest.keyClick(palette.box, Qt.Key.Key_Return)
    user.wait(lambda: user.project.labels.items.excluded[0])


def test_a_context_menu_answers_the_cell_under_the_pointer(labelling):
    user = labelling
    grid = user.parts.grid
    grid.setFocus()
    point = grid.cell(1, 2).center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, grid.mapToGlobal(point))
    QApplication.sendEvent(grid.viewport(), event)
    menu = user.window.menus.context
    yes = next(action for action in menu.actions() if action.text() == "Yes")
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(yes).center())
    assert answers(user.project) == {(user.project.labels.items.id[1], "round"): YES}


@pytest.mark.parametrize(
    ("typed", "given"),
    [("suns", {"suns"}), ("sea, SUNS\t", {"sea", "sunset"}), ("sun, ", {"sun"})],
)
def test_tab_takes_the_match_shown_and_enter_what_was_typed(labelling, typed, given):
    user = labelling
    user.workspace.document.do(operations.add_terms, TAGS, ["sunset", "sun"])
    user.press("T")
    user.enter(typed)
    assert {tag for _, tag in answers(user.project, TAGS)} == given


def test_thumbnails_show_how_much_is_answered(labelling):
    user = labelling
    user.press("Y Down N Down U D Y")
    # The category, which came with the folder, is one of the four fields.
    assert user.parts.images.done_shares(np.arange(3)) == pytest.approx([1, 0.5, 0.25])
