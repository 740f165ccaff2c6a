import numpy as np
from PySide6.QtCore import QPoint, Qt

from annotator.labels.records import NO, OPEN, YES, How
from annotator.labels.tables import NONE


def cells(user):
    return user.workspace.document.labels.sheets["attributes"].values


def test_a_key_answers_a_range_as_one_edit(labelling):
    user = labelling
    user.press("G Down Shift+Down Shift+Right Y")
    assert np.argwhere(cells(user) == YES).tolist() == [[1, 0], [1, 1], [2, 0], [2, 1]]
    user.press("Ctrl+A N")
    assert (cells(user) == NO).all()
    user.press("Ctrl+Z Esc Del")
    assert np.argwhere(cells(user) == YES).tolist() == [[1, 0], [1, 1], [2, 0]]
    grid = user.parts.grid
    user.click(grid, grid.cell(4, 3).center())
    user.click(grid, grid.cell(6, 3).center(), Qt.KeyboardModifier.ControlModifier)
    user.press("N")
    assert np.argwhere(cells(user) == NO).tolist() == [[4, 2], [6, 2]]


def test_looking_and_typing_write_nothing(labelling):
    user = labelling
    revision = labelling.project.revision
    user.press("D S W A Down G Right G Right O R R + - 0 Ctrl+F")
    user.enter("any yes")
    assert not len(user.selection.shown_items)
    user.press("Y Return Del F X")
    assert user.project.revision == revision


def test_sorting_and_the_gallery_follow_the_estimates(labelling):
    user = labelling
    user.press("Y D N D Y D N D D D Y D N")
    user.settle()
    grid = user.parts.grid
    user.click(grid, QPoint(grid.cell(0, 1).center().x(), grid.cell(0, 1).top() - 8))
    ranked = user.beliefs(user.selection.shown_items)
    assert (np.diff(ranked) <= 0).all() and len(set(ranked)) > 10
    user.parts.gallery.open_only.setChecked(True)
    user.press("G")
    order = user.parts.gallery.crops.order.copy()
    assert len(order) == 14 and (np.diff(user.beliefs(order)) <= 0).all()
    guesses = user.beliefs(order[:3]) >= 0.5
    user.press("Shift+Right Shift+Right Return")
    assert (cells(user)[order[:3], 0] == guesses).all() and cells(user)[order[3], 0] == OPEN
    assert (
        user.workspace.document.labels.sheets["attributes"].hows[order[:3], 0] == How.CONFIRMED
    ).all()
    user.settle()
    np.testing.assert_equal(user.parts.gallery.crops.order, order)


def test_clicking_a_mark_answers_and_clicking_again_clears(labelling):
    attributes = labelling.window.parts.item_panel.fields
    for expected in (NO, OPEN):
        labelling.click(attributes, attributes.button(1, NO).center())
        assert cells(labelling)[0, attributes.order[1]] == expected


def test_notes_exclusion_and_suggested_categories(labelling):
    user = labelling
    items = labelling.workspace.document.labels.items
    user.press("Shift+N")
    user.enter("blurry")
    user.press("X D")
    user.selection.pick_field(user.workspace.document.labels.fields.find("category"))
    user.press("Del")
    assert (items.note[0], items.excluded[0], items.category[1]) == ("blurry", True, NONE)
    user.settle()
    assert np.isnan(user.beliefs(np.array([0]))[0])
    user.press("Shift+C")
    assert user.workspace.document.labels.category_names(np.array([1]))[0] == "discs"


def test_the_filter_is_shared(labelling):
    user = labelling
    user.press("Ctrl+F")
    user.enter("Squares")
    assert list(user.selection.shown_images) == list(range(10, 20))
    user.press("G Ctrl+A Y")
    assert (cells(user)[10:] == YES).all() and (cells(user)[:10] == OPEN).all()
    user.press("F7")
    user.wait(lambda: user.parts.heatmap.shown)
    assert user.parts.heatmap.shown.row_names.tolist() == ["squares"]
