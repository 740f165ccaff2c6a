from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from annotator.formats.shared.outlines import parts_of_shape
from annotator.formats.shared.shapes import mask_of
from annotator.labels.records import NO
from annotator.ui.dialogs.find_form import FindForm
from tests.objects.scenes import DETECTED_BOX, scenes_project

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def drawing(user, tmp_path, networks):
    scenes_project(tmp_path, networks, count=5)
    user.open(tmp_path / "p.annot")
    user.press("Esc")
    return user


def click(user, *points, keys=Qt.KeyboardModifier.NoModifier):
    for point in points:
        user.click(user.parts.canvas, user.on_canvas(*point), keys)


def right_click(user, x, y):
    QTest.mouseClick(user.parts.canvas, Qt.MouseButton.RightButton, pos=user.on_canvas(x, y))


def objects(user):
    """Each drawn item's image and category."""
    labels = user.workspace.document.labels
    rows = [row for row in labels.items.live() if labels.items.box(row)]
    return [(labels.items.image[row], labels.category_names([row])[0]) for row in rows]


def shape(user):
    return user.workspace.document.labels.items.shape[user.selection.items.current]


def test_the_tool_and_the_category_stay_on(drawing):
    user = drawing
    user.press("B")
    user.drag((10, 10), (40, 40))
    user.enter("brick")
    user.drag((50, 50), (90, 90))
    user.press("D")
    user.drag((50, 50), (90, 90))
    assert objects(user) == [(0, "brick"), (0, "brick"), (1, "brick")]
    items = user.workspace.document.labels.items
    assert len(items.live()) == 3 + 3
    assert not user.notices
    user.press("Esc")
    user.push("Label objects only")
    assert len(items.live()) == 3

    box = items.box(user.selection.items.current)
    user.press("Ctrl+C D Ctrl+V Alt+Right Alt+Right Alt+Up")
    assert objects(user)[-1] == (2, "brick")
    assert items.box(user.selection.items.current) == (box[0] + 2, box[1] - 1, *box[2:])


def test_draw_and_mend_a_polygon(drawing):
    user = drawing
    user.press("P")
    click(user, (20, 20), (100, 20), (150, 110))
    user.press("Ctrl+Z")
    click(user, (100, 80), (20, 80), (20, 20))
    user.press("Esc")
    user.drag((100, 80), (120, 100))
    user.drag((60, 20), (60, 5))
    right_click(user, 20, 80)
    (points,) = parts_of_shape(shape(user))[1]
    assert points == pytest.approx(np.array([(20, 20), (60, 5), (100, 20), (120, 100)]), abs=1)
    user.press("Ctrl+Z Ctrl+Z")
    assert len(parts_of_shape(shape(user))[1][0]) == 4


def test_paint_and_erase_a_mask(drawing):
    user = drawing
    user.press("Shift+B ] ]")
    user.drag((20, 30), (100, 30))
    user.drag((100, 30), (100, 90))
    user.press("Shift+E")
    user.drag((60, 10), (60, 50))
    mask = mask_of(shape(user), 160, 120)
    assert mask[30, 25] and mask[80, 100] and not mask[30, 60] and not mask[80, 25]
    user.press("Shift+P")
    assert len(parts_of_shape(shape(user))[1]) == 2
    user.press("Shift+B Return")
    user.drag((30, 60), (50, 60))
    assert len(objects(user)) == 2


def test_clicks_are_answered_even_after_moving_on(drawing):
    user = drawing
    user.press("J")
    user.parts.centre.category.lineEdit().setFocus()
    user.enter("brick")
    user.drag((20, 20), (60, 50))
    user.press("D")
    click(user, (80, 60))
    click(user, (90, 60), keys=SHIFT)
    user.wait(lambda: user.parts.clicker.is_ready(4))
    assert objects(user) == [(0, "brick"), (1, "brick")]
    assert mask_of(user.workspace.document.labels.items.shape[5], 160, 120).sum() == pytest.approx(
        1200, abs=80
    )


def test_without_a_model_regions_stand_in(user, tmp_path, networks):
    scenes_project(tmp_path, replace(networks, segmenter=str(tmp_path / "scenes")), count=2)
    user.open(tmp_path / "p.annot")
    user.window.menus.trigger("outline")
    user.wait(lambda: "Regions stand in" in user.notices)
    assert user.parts.canvas.tool_name == "regions"
    user.press("B")
    user.drag((10, 10), (40, 40))
    assert objects(user) == [(0, "")]


def test_review_corrects_a_category_and_a_box(drawing):
    user = drawing
    user.on_dialog(FindForm, lambda form: None)
    user.press("Shift+J Ctrl+Return")
    tiles = user.parts.views.review.tiles
    user.wait(lambda: not user.parts.finder.progress and tiles.page and not tiles.loading)
    first, second = tiles.suggestions.images[:2].tolist()
    user.press("E")
    user.enter("kite")
    user.press("Right B")
    assert sorted(objects(user)) == sorted([(first, "kite"), (second, "airplane")])
    assert user.selection.image == second and user.parts.canvas.hasFocus()
    assert user.project.labels.items.box(user.selection.items.current) == DETECTED_BOX


def test_review_on_the_canvas_and_by_the_page(drawing):
    user = drawing
    finder = user.parts.finder
    canvas = user.parts.canvas
    user.on_dialog(FindForm, lambda form: None)
    user.press("Shift+J")
    user.wait(lambda: len(finder.waiting) == 5 and canvas.suggestions.buttons)
    assert not objects(user)
    (cross,) = (rect for rect, _, verdict in canvas.suggestions.buttons if verdict == NO)
    user.click(canvas, cross.center().toPoint())
    user.press("D Shift+Y")
    assert objects(user) == [(1, "airplane")]
    assert user.workspace.document.labels.items.box(5) == DETECTED_BOX

    user.press("Shift+O")
    tiles = user.parts.views.review.tiles
    user.wait(lambda: tiles.page and not tiles.loading)
    first, _, last = tiles.suggestions.images.tolist()
    user.press("Y Right N Right U Return")
    assert objects(user)[1:] == [(first, "airplane")]
    assert finder.waiting.images.tolist() == [last]
    user.press("Ctrl+Z")
    assert len(finder.waiting) == 3 and tiles.touched.all()
    user.press("Esc")
    user.wait(lambda: not finder.progress)
    assert finder.waiting.images.tolist() == [last]

    user.window.menus.trigger("outline_all")
    user.wait(lambda: "Outlined 2 boxes" in user.notices)
