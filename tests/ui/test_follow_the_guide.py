import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from annotator.labels.edits import operations
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import NO, OPEN, UNSURE, YES, How
from annotator.labels.tables import NONE
from annotator.project.summaries import FIGURES
from annotator.ui.widgets.docks import bring_forward
from tests.helpers import answers, chosen, make_choice


def sheet(user, what=ATTRIBUTES):
    return user.workspace.document.labels.sheets[what]


def page_of(user, keys):
    sweep = user.parts.views.sweep
    old = sweep.tiles.page
    user.press(keys)
    user.wait(lambda: sweep.tiles.page and sweep.tiles.page is not old and not sweep.tiles.loading)
    return sweep.tiles.page


def test_answering_questions_one_after_another(labelling):
    user = labelling
    guide = labelling.window.parts.guide
    asked = []
    user.settle()
    user.press("Q")
    for key in "YNUQ":
        user.wait(lambda: guide.asked and guide.asked not in asked)
        asked.append(guide.asked)
        assert guide.asked == (user.selection.items.current, user.selection.fields.current)
        user.press(key)
    assert [sheet(user).values[cell] for cell in asked] == [YES, NO, OPEN, OPEN]
    assert sheet(user).hows[asked[2]] == UNSURE and len({key for _, key in asked}) == 1
    user.press("Ctrl+Z Ctrl+Z")
    assert guide.asked == asked[1] and sheet(user).values[asked[1]] == OPEN
    user.press("D" if user.selection.image == 0 else "A")
    assert not guide.bar.isVisible()
    user.wait(lambda: " answers (" in user.parts.status.line.text())


def test_sweeping_pages(labelling):
    user = labelling
    tiles = labelling.window.parts.views.sweep.tiles
    user.settle()
    page = page_of(user, "Shift+Q")
    assert len(page.rows) == 20 and (np.diff(page.estimates) <= 0).all()
    assert not user.parts.grid.isVisible() and (tiles.marks == NO).all()
    user.press("Space Shift+Right Right U Z")
    assert user.parts.views.sweep.closeup.isVisible()
    user.press("Esc X Shift+Del")
    left = Qt.MouseButton.LeftButton
    keys = Qt.KeyboardModifier.NoModifier
    QTest.mousePress(tiles.viewport(), left, keys, tiles.tile(3).center())
    QTest.mouseMove(tiles.viewport(), tiles.tile(5).center())
    QTest.mouseRelease(tiles.viewport(), left, keys, tiles.tile(5).center())
    assert (sheet(user).values == OPEN).all() and tiles.page is page

    assert page_of(user, "Return").key != page.key
    assert sheet(user).values[page.rows, page.key].tolist() == [1, 1, -1, 1, 1, 1] + [0] * 14
    hows = sheet(user).hows[page.rows, page.key]
    assert hows[0] == How.TICKED and (hows[6:] == How.CONFIRMED).all()
    assert page_of(user, "Ctrl+Z") is page and not sheet(user).hows.any()

    assert tiles.marks[:6].tolist() == [1, 1, -2, 1, 1, 1]
    assert page_of(user, "Ctrl+Shift+Z").key != page.key
    user.workspace.document.undo()
    tiles.show_page(page)
    user.press("Y Right Y Ctrl+Z Esc")
    assert np.argwhere(sheet(user).values != OPEN).tolist() == [[page.rows[0], page.key]]
    assert user.parts.grid.isVisible() and user.selection.items.current == page.rows[0]
    assert len(user.workspace.document.labels.items.included()) == 20


def test_a_pinned_sweep_stays_until_nothing_is_left(labelling):
    user = labelling
    sweep = labelling.window.parts.views.sweep
    user.settle()
    page = page_of(user, "L")
    assert sweep.controls.pin.isChecked() and page.key == 0
    user.press("Return")
    user.wait(lambda: "Nothing is left" in sweep.tiles.hint())
    assert page_of(user, "P").key != 0


def test_sweeping_categories_and_tags(labelling):
    user = labelling
    controls = user.parts.views.sweep.controls
    items = user.workspace.document.labels.items
    user.workspace.document.do(operations.set_categories, np.arange(4, 16), [""] * 12, How.TICKED)
    user.workspace.document.do(operations.tag, np.arange(2), ["grass"])
    user.settle()
    user.selection.pick_field(user.workspace.document.labels.fields[CATEGORY_FIELD])
    user.selection.reveal(5)
    page = page_of(user, "L")
    assert page.key == CATEGORY_FIELD and sorted(page.rows) == list(range(4, 16))
    user.press("N Return")
    assert items.category[page.rows].tolist() == [NONE, *page.guesses[1:]]
    user.settle()
    refused = user.workspace.estimates.field_cells(page.rows[:1], np.array([CATEGORY_FIELD]))
    assert refused.completed[0, 0] == 1 - page.guesses[0]
    controls.what.setFocus()
    page = page_of(user, "Down")
    user.press("Return")
    assert len(page.rows) == 18 and (sheet(user, TAGS).values != OPEN).all()


def test_a_rule_between_the_options_of_one_field_is_refused(labelling):
    user = labelling
    user.press("Y")
    user.workspace.document.do(make_choice, "sort", user.project.labels.attributes.live())
    user.press("Ctrl+R")
    dialog = user.parts.editors.rules
    user.activate(dialog)
    dialog.then.setCurrentIndex(1)
    user.push("Add rule", dialog)
    assert "could never be yes" in dialog.problem.text() and dialog.rules.count() == 0
    assert [field.name for field in user.workspace.document.labels.fields] == ["category", "sort"]
    assert chosen(user.project, "sort")[0] == "red"


def test_rules_show_in_the_grid_and_breaches_are_listed(labelling):
    user = labelling
    user.press("Ctrl+R")
    dialog = user.parts.editors.rules
    user.activate(dialog)
    dialog.then.setCurrentIndex(1)
    user.push("Add rule", dialog)
    dialog.reject()
    user.activate(user.window)
    user.press("G Y")
    grid = user.parts.grid
    assert "by a rule" in grid.tip_at(grid.cell(0, 2).center())
    user.press("Right N Down N Left Y")
    assert "breaks a rule" in grid.tip_at(grid.cell(0, 2).center())
    user.settle()

    tiles = user.parts.mistakes.tiles
    user.press("Shift+M")
    user.wait(lambda: tiles.count() == 4 and tiles.current() == 0)
    kept, fixed = map(tuple, tiles.cells[:2])
    before = sheet(user).values.copy()
    user.press("Return V")
    assert (sheet(user).values[kept], sheet(user).values[fixed]) == (
        before[kept],
        1 - before[fixed],
    )
    assert sheet(user).hows[kept] == How.CHECKED

    bring_forward(user.parts.summary.table)
    model = user.parts.summary.model
    user.wait(lambda: model.rowCount() >= 3)
    parts = [FIGURES.index(name) for name in ("answered", "by rule", "open")]
    assert (model.figures[:, parts].sum(axis=1) == 20).all()


def test_a_doubtful_tag_is_asked_again(labelling, monkeypatch):
    # Twenty pictures never make a tagger that sure.
    monkeypatch.setattr("annotator.learn.asking.mistakes.DOUBTFUL_OF_TWO", 2)
    user = labelling
    user.workspace.document.do(operations.add_terms, TAGS, ["red"])
    for value in (NO, YES):
        user.workspace.document.do(
            operations.answer, TAGS, np.arange(1 - value, 20, 2), np.array([0]), value
        )
    user.workspace.document.do(operations.answer, TAGS, np.array([5]), np.array([0]), YES)
    user.settle()
    user.press("Shift+T Q")
    user.wait(lambda: user.parts.guide.asked == (5, 0))
    assert "really yes?" in user.parts.guide.bar.question.text()
    user.press("N")
    sheet = user.project.labels.sheets[TAGS]
    assert (sheet.values[5, 0], sheet.hows[5, 0]) == (NO, How.CHECKED)
    assert answers(user.project) == {}
