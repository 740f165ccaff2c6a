"""Fields with options in the window: the Item panel, questions, sweeps and plots."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from annotator.labels.edits import field_answers
from annotator.labels.edits.guideline_operations import set_guideline, toggle_example
from annotator.labels.fields.topics import Topic
from annotator.labels.records import UNSURE, How
from annotator.ui.dialogs.files.import_form import ImportForm
from tests.helpers import chosen, field_cells
from tests.ui.test_follow_the_guide import page_of

MANY = "red, blue, navy blue, green, olive, teal, pink, grey, black, white, brown"
TRUTH = np.arange(20) % 2


@pytest.fixture
def with_field(labelling):
    """Makes `colour` the one field that is open."""

    def add(options):
        user = labelling
        user.workspace.document.undo()
        user.press("Ctrl+N")
        user.enter(f"colour: {options}")
        user.press("Return")
        user.settle()
        return user, user.workspace.document.labels.fields.find("colour")

    return add


def teach(user, field, rows):
    user.workspace.document.do(field_answers.choose, field, rows, TRUTH[rows])
    user.settle()


def test_a_digit_chooses_and_another_replaces_it(with_field):
    user, _ = with_field("red, blue, green")
    user.press("1 2")
    assert chosen(user.project, "colour")[0] == "blue"
    user.press("Ctrl+Z 7")
    assert chosen(user.project, "colour")[0] == "red"
    grid = user.parts.grid
    assert "red" in grid.tip_at(grid.cell(0, 1).center())
    user.press("G Down Shift+Down 3")
    assert chosen(user.project, "colour")[:4] == ["red", "green", "green", None]
    chips = user.parts.item_panel.picker.chips
    place = [chip.value for chip in chips.chips].index(1)
    QTest.mouseClick(chips, Qt.MouseButton.LeftButton, pos=chips.rects[place].center())
    assert chosen(user.project, "colour")[:3] == ["red", "blue", "blue"]


def test_typing_finds_an_option_and_adds_one_only_when_told_to(with_field):
    user, _ = with_field(MANY)
    user.press("E")
    user.enter("nav")
    user.press("D E")
    user.enter("mauve")
    assert chosen(user.project, "colour")[:2] == ["navy blue", None]
    user.press("Shift+Return")
    assert chosen(user.project, "colour")[:2] == ["navy blue", "mauve"]
    user.push("Look for it")
    sweep = user.parts.views.sweep
    user.wait(lambda: sweep.tiles.page)
    assert sweep.controls.option.currentText() == "mauve" and len(sweep.tiles.page.rows) == 18


@pytest.mark.parametrize("options", ["red, blue, green", MANY])
def test_a_question_marks_the_likeliest_and_takes_every_kind_of_answer(with_field, options):
    user, colour = with_field(options)
    teach(user, colour, np.array([0, 1, 6, 7, 10, 11, 16, 17]))
    guide = user.parts.guide
    picker = guide.bar.picker

    def next_question(asked):
        user.wait(lambda: guide.asked and guide.asked[0] not in asked)
        asked.append(guide.asked[0])

    asked = []
    user.press("Q")
    next_question(asked)
    likeliest = picker.offer.likeliest
    QTest.keyClicks(user.window.focusWidget(), "-")
    assert guide.asked[0] == asked[0] and picker.offer.likeliest != likeliest
    second = picker.offer.likeliest
    user.press("Return")
    next_question(asked)
    under_two = picker.offer.under(2)
    user.press("2")
    next_question(asked)
    QTest.keyClicks(user.window.focusWidget(), "?")
    cells = field_cells(user.project, "colour")
    assert cells.answers[asked, 0].tolist() == [second, under_two, -1]
    assert cells.hows[asked, 0].tolist() == [How.CONFIRMED, How.TICKED, UNSURE]
    user.press("Ctrl+Z Ctrl+Z")
    assert guide.asked[0] == asked[1] and chosen(user.project, "colour")[asked[1]] is None


def test_guidelines_stand_beside_the_question_and_can_be_printed(with_field, tmp_path):
    user, colour = with_field("red, blue")
    user.workspace.document.do(set_guideline, Topic.of(colour), "Ignore the <b>ground</b>")
    user.workspace.document.do(toggle_example, Topic.of(colour, 1), 1)
    user.press("Q")
    view = user.parts.guide.bar.guidelines
    user.wait(lambda: view.isVisible() and "item:1" in view.toHtml())
    assert "Ignore the <b>ground</b>" in view.toPlainText()
    user.parts.inspecting.guidelines_to(tmp_path / "guide.html")
    page = (tmp_path / "guide.html").read_text()
    assert "&lt;b&gt;ground" in page and page.count("data:image/") == 1


def test_one_key_labels_a_cluster(with_field):
    user, _ = with_field("red, blue")
    page = page_of(user, "Shift+Q")
    assert page.alike and page.blocks[0] > 2
    user.press("2 Esc")
    said = np.array(chosen(user.project, "colour"))
    assert sorted(np.flatnonzero(said == "blue")) == sorted(page.rows[: page.blocks[0]])
    assert "red" not in said


def test_strays_are_selected_and_given_their_option(with_field):
    user, colour = with_field("red, blue, green")
    teach(user, colour, np.array([0, 1, 6, 7, 10, 11, 16, 17]))
    page = page_of(user, "L")
    tiles = user.parts.views.sweep.tiles
    assert page.guesses.tolist() == sorted(TRUTH[page.rows]) and page.blocks == (6, 6)
    user.press("Space")
    user.click(tiles, tiles.tile(7).center())
    user.press("3 Return")
    cells = field_cells(user.project, "colour")
    expected = np.where(np.isin(np.arange(12), [0, 7]), 2, page.guesses)
    assert (cells.answers[page.rows, 0] == expected).all()
    assert ((cells.hows[page.rows, 0] == How.TICKED) == (expected == 2)).all()
    assert page_of(user, "Ctrl+Z") is page and (tiles.marks == expected).all()


def test_a_cell_of_the_confusion_matrix_opens_its_items(with_field):
    user, colour = with_field("red, blue")
    user.workspace.document.do(field_answers.choose, colour, np.array([0]), 1)
    teach(user, colour, np.arange(1, 20))
    user.press("F7")
    heatmap = user.parts.heatmap
    user.wait(lambda: heatmap.shown is not None)
    assert list(heatmap.shown.column_fields) == ["colour"] * 2
    heatmap = user.parts.confusions
    user.wait(lambda: heatmap.shown is not None)
    tallies = heatmap.shown.tallies
    assert tallies.sum(axis=1).tolist() == [9, 11] and np.trace(tallies) >= 17
    heatmap.show_cell(1, 0)
    assert 0 in user.selection.shown_items and len(user.selection.shown_items) == tallies[1, 0]


def test_the_import_preview_makes_a_field_of_a_text_column(labelling, tmp_path):
    user = labelling
    rows = [f"discs/{number:02}.png,{number % 3 + 40}" for number in range(10)]
    (table := tmp_path / "sizes.csv").write_text("\n".join(["id,size", *rows]))

    def tick_size(form):
        box = form.columns.boxes["size"]
        assert box.currentData() == "text"
        box.setCurrentIndex(box.findData("field"))
        box.activated.emit(box.currentIndex())

    user.on_dialog(ImportForm, tick_size)
    user.parts.importing.import_path(table)
    assert chosen(user.project, "size")[:4] == ["40", "41", "42", "40"]


def test_the_import_preview_asks_which_column_names_the_picture(labelling, tmp_path):
    user = labelling
    (table := tmp_path / "t.csv").write_text(
        "Lager\nBild;Farbe\ndiscs/00.png;rot\ndiscs/01.png;blau"
    )

    def describe(form):
        assert list(form.columns.boxes) == ["Bild", "Farbe"] and not form.verb.isEnabled()
        for header, role in (("Bild", "image"), ("Farbe", "field")):
            box = form.columns.boxes[header]
            box.setCurrentIndex(box.findData(role))
            box.activated.emit(box.currentIndex())

    user.on_dialog(ImportForm, describe)
    user.parts.importing.import_path(table)
    assert chosen(user.project, "Farbe")[:2] == ["rot", "blau"]


def test_fields_are_typed_one_after_another(labelling):
    user = labelling
    user.press("Ctrl+N")
    user.enter("colour: red, blue")
    user.enter("gender: men, women")
    user.press("Return 2")
    assert chosen(user.project, "gender")[0] == "women"


def test_checks_offer_options_with_no_estimate(with_field):
    user, colour = with_field("red, blue, green")
    teach(user, colour, np.arange(12))
    user.press("Shift+A")
    view = user.parts.views.checks
    assert np.isnan(view.picker.offer.chances).all()
    row = view.asked.row
    user.press("3")
    assert chosen(user.project, "colour")[row] == "green"


def test_a_field_is_answered_straight_through_from_the_view_of_quality(with_field):
    user, field = with_field("red, blue")
    teach(user, field, np.array([0, 1, 3]))
    user.wait(lambda: user.workspace.quality.now.fields[-1].doubts.answered == 3)
    user.press("Shift+H Down Down Y 1")
    table = user.parts.views.quality.table
    texts = [table.item(2, column).text() for column in (0, 4, 5)]
    assert texts == ["colour", "short, not learnt", "3"]
    user.press("Return")
    user.enter("80")
    user.wait(lambda: table.item(2, 3).text() == "80")
    assert table.item(1, 3).text() == "95" and table.hasFocus()
    user.push("Answer straight through")
    for row in (2, 4, 5):
        user.wait(lambda row=row: user.parts.guide.asked == (row, field.key))
        user.press("2")
    assert chosen(user.project, "colour")[2:7] == ["blue"] * 4 + [None]


@pytest.mark.parametrize(("key", "result"), [("Return", "blue"), ("1", "red")])
def test_a_doubtful_answer_is_asked_again_once(with_field, key, result):
    user, field = with_field("red, blue")
    teach(user, field, np.arange(20))
    user.workspace.document.do(field_answers.choose, field, np.array([4]), 1)
    user.settle()
    user.press("Q")
    user.wait(lambda: user.parts.guide.asked == (4, field.key))
    assert "really blue?" in user.parts.guide.bar.question.text()
    user.press(key)
    assert chosen(user.project, "colour")[4] == result
    assert field_cells(user.project, "colour").hows[4, 0] == How.CHECKED
    user.wait(lambda: "Nothing is left" in user.notices)


def test_a_stray_enter_in_a_check_does_not_turn_letters_into_keys(with_field):
    user, colour = with_field("red, blue, purple, a, b, c, d, e, f, g")
    teach(user, colour, np.arange(12))
    user.press("Shift+A")
    row = user.parts.views.checks.asked.row
    user.press("Return Tab")
    user.enter("pur")
    assert chosen(user.project, "colour")[row] == "purple"
