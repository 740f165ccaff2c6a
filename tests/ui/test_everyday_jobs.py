"""A shop's table, a photo library and objects on photos, by keys and clicks."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from annotator.common.errors import AnnotatorError
from annotator.exchange.exporting.options import ExportOptions
from annotator.exchange.importing.options import ImportOptions
from annotator.labels.edits import field_answers, field_operations, operations, shape_operations
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.records import YES
from annotator.labels.settings import CLASSIC
from annotator.labels.views.filtering.filter import Filter
from annotator.project import OpenProject
from annotator.ui.app.next_step import EXPORT
from annotator.ui.controllers import exporting
from annotator.ui.controllers.jobs import keywords
from annotator.ui.dialogs.files.export_form import ExportForm
from annotator.ui.dialogs.recent_dialog import RecentDialog
from annotator.ui.guided import page_view
from tests.helpers import chosen


def define(user, *lines):
    labels = user.project.labels
    user.workspace.document.do(operations.delete_terms, ATTRIBUTES, labels.attributes.live())
    for line in lines:
        user.workspace.document.do(apply_schema, typed_schema(line))


def tags_of(user, image):
    labels = user.project.labels
    return list(labels.tags.name[labels.sheets[TAGS].values[image] == YES])


def test_questions_come_in_runs_and_letters_are_no_shortcuts(labelling):
    user = labelling
    define(user, "colour: red, blue", "usage: casual, formal")
    user.settle()
    user.press("Ctrl+Return")
    asked = []
    for _ in range(16):
        user.wait(lambda: user.parts.guide.asked)
        asked.append(cell := user.parts.guide.asked)
        user.enter({"colour": "blue", "usage": "casual"}[user.project.labels.fields[cell[1]].name])
    assert sum(one[0] != two[0] and one[1] != two[1] for one, two in pairwise(asked)) <= 1
    given = [*chosen(user.project, "colour"), *chosen(user.project, "usage")]
    assert given.count("blue") + given.count("casual") == 16 == 40 - given.count(None)
    assert user.parts.canvas.tool_name == "select"


def test_keys_stay_and_can_be_assigned_and_the_grid_copies_and_pastes(labelling):
    user = labelling
    document = user.workspace.document
    define(user, "colour: " + ", ".join(f"shade {own}" for own in "abcdefghij") + ", =red")
    colour = user.project.labels.fields.find("colour")
    document.do(field_answers.choose, colour, np.arange(4), 10)
    user.settle()
    user.selection.show_cell(ATTRIBUTES, 5, colour.key)
    picker = user.parts.item_panel.picker
    assert [(chip.name, chip.key) for chip in picker.chips.chips][::9] == [
        ("shade a", "1"),
        ("=red", ""),
    ]
    picker.chips.menu_wanted.emit(10, picker.pos())
    picker.keys_menu.actions()[1].trigger()
    picker.keys_menu.close()
    user.activate(user.window)
    user.parts.grid.setFocus()
    user.press("2 Shift+Down Ctrl+C")
    clipboard = QGuiApplication.clipboard()
    assert clipboard.text().splitlines() == ["'=red", "'=red?"]
    user.press("Down Ctrl+V")
    assert chosen(user.project, "colour")[5:9] == ["=red", None, "=red", None]
    before = chosen(user.project, "colour")
    for text, cause in (("Shade A\nmauve", "“mauve” is no value"), ("shade a\n" * 30, "30 rows")):
        clipboard.setText(text)
        try:
            user.parts.clipboard.paste()
            said = user.notices
        except AnnotatorError as error:
            said = str(error)
        assert cause in said and chosen(user.project, "colour") == before

    def shown(text):
        user.selection.set_filter(Filter(text))
        return len(user.selection.shown_items)

    clipboard.setText("SHADE C")
    user.press("Ctrl+V")
    user.settle()
    assert shown("shade c") == shown("Colour = Shade C") >= shown("shade c discs") >= 2
    assert shown("discs/08 shade c") == 1 and shown("shade c 00.png discs") == 0
    assert shown('"shade c"') == 0
    assert shown("=red") > chosen(user.project, "colour").count("=red")
    form = user.export_form()
    assert form.preview.item(0, 2).text() == "=red" and form.preview.rowCount() == 5


def test_any_recent_change_can_be_taken_back(labelling):
    user = labelling
    define(user, "colour: red, blue, green")
    user.parts.grid.setFocus()
    user.press("Right 2 3 X Down 1 Down Shift+Del Ctrl+Shift+H")
    dialog = user.window.findChild(RecentDialog)
    colour = user.project.labels.fields.find("colour")
    user.workspace.document.do(field_operations.swap_options, colour, 0, 1)

    def take_back(title):
        (cell,) = dialog.table.findItems(title, Qt.MatchFlag.MatchExactly)
        dialog.table.selectRow(cell.row())
        was = dialog.table.item(cell.row(), 3).text()
        user.push("Take it back", dialog)
        return was

    take_back("“colour: blue”")
    assert chosen(user.project, "colour")[:2] == ["green", "red"]
    assert take_back("“colour: green”") == "blue"
    take_back("exclude 1 item")
    take_back("delete 1 item")
    assert chosen(user.project, "colour")[:2] == ["blue", "red"]
    assert len(user.project.labels.items.included()) == 20


def test_a_library_goes_from_typed_photos_to_pages_to_files_beside_them(
    labelling, tmp_path, monkeypatch
):
    user = labelling
    document = user.workspace.document
    monkeypatch.setattr(keywords, "PHOTOS_TO_TYPE", 5)
    define(user)
    document.do(operations.delete_terms, "categories", user.project.labels.categories.live())
    document.do(operations.add_terms, TAGS, ["sky", "white-tailed"])
    user.open(user.project.path)
    assert not user.parts.item_panel.isVisible()
    images = user.parts.images
    user.click(images, images.tile(0).center())
    user.click(images, images.tile(2).center(), Qt.KeyboardModifier.ShiftModifier)
    user.press("T")
    QTest.keyClicks(user.parts.tag_panel.adder, "s")
    user.press("Tab")
    user.enter(", white")
    assert [tags_of(user, image) for image in range(4)] == [["sky", "white"]] * 3 + [[]]

    user.settle()
    user.press("Ctrl+Return")
    for _ in range(2):
        assert not tags_of(user, image := user.selection.image)
        user.enter("sky")
        assert tags_of(user, image) == ["sky"]
    revision = user.project.revision
    user.press("Return Return Return")
    assert "enough to learn from" in user.notices and not user.parts.views.task
    assert user.project.revision == revision
    user.press("Ctrl+Return")
    user.wait(lambda: user.parts.views.sweep.tiles.page)
    assert user.parts.views.sweep.tiles.page.what is TAGS
    user.press("Esc")

    def choose_xmp(form):
        assert form.kind.format == "xmp"
        form.values.setCurrentIndex(form.values.findData("answers"))

    monkeypatch.setattr(exporting, "ask_which", lambda _, text, first, *others: first)
    user.on_dialog(ExportForm, choose_xmp)
    user.press("Ctrl+E")
    written = list((tmp_path / "pictures").rglob("*.xmp"))
    assert len(written) == 5 and all(own.with_suffix(".png").exists() for own in written)
    assert "15 pictures with no tag" in user.notices
    notice = user.parts.notices.bars[-1]
    assert user.parts.views.geometry().contains(notice.geometry())


@pytest.mark.parametrize("turns", [0, 1])
def test_a_box_asks_for_its_category_and_delete_deletes_it(labelling, tmp_path, turns):
    user = labelling
    items = user.project.labels.items
    user.press("Shift+R " * turns + "B")
    user.drag((20, 30), (80, 70))
    assert items.box(20) == pytest.approx((20, 30, 60, 40), abs=1)
    user.enter("squ")
    assert chosen(user.project, "category")[20] == "squares"

    user.parts.exporting.export_to(tmp_path / "c.json", ExportOptions(values="answers"))
    assert len(json.loads((tmp_path / "c.json").read_text())["annotations"]) == 1
    assert "20 whole-image items left out" in user.notices
    user.workspace.document.do(shape_operations.keep_to_objects)
    assert list(items.included()) == [20] and items.category[0] >= 0 and not items.removed[0]

    user.press("Esc Y")
    user.click(user.parts.canvas, user.on_canvas(50, 50))
    user.press("Del")
    assert items.removed[20]


def test_brightness_and_hidden_shapes_change_the_view_alone(labelling):
    user = labelling
    canvas = user.parts.canvas
    user.workspace.document.do(shape_operations.draw_item, 0, (10, 10, 20, 20))

    def colour(x, y):
        point = user.on_canvas(x, y)
        return canvas.grab().toImage().pixelColor(point)

    grass = colour(4, 4)
    revision = user.project.revision
    assert colour(10, 20) != grass
    user.press("Shift+K")
    assert colour(10, 20) == grass
    user.press(". .")
    assert colour(4, 4).value() > grass.value() + 15
    user.press("Shift+V")
    assert colour(4, 4) == grass != colour(10, 20) and user.project.revision == revision


def test_the_button_leads_through_pages_and_checks_to_the_export(user, tmp_path, monkeypatch):
    monkeypatch.setattr(page_view, "HOLD_SECONDS", 0)
    (tmp_path / "pictures").mkdir()
    for number in range(90):
        colour = (200 - number, 40, 40) if number % 3 else (40, 40, 200 - number)
        Image.new("RGB", (40, 40), colour).save(tmp_path / "pictures" / f"{number:02}.png")
    with OpenProject(tmp_path / "p.annot", create=True) as project:
        project.commit(project.read_source(tmp_path / "pictures", ImportOptions())[0])
        project.edit(apply_schema, typed_schema("colour: blue, red"))
        project.edit(operations.tag, np.arange(0, 90, 3), ["cool"])
        project.settings = replace(project.settings, encoder=CLASSIC)
        project.save_settings()
    user.open(project.path)
    user.settle()
    user.wait(lambda: user.workspace.quality.is_settled)
    views = user.parts.views
    tiles = views.sweep.tiles
    paged = []
    user.press("Ctrl+Return")
    while user.parts.next_step.step is not EXPORT or views.task:
        user.wait(lambda: (tiles.page and views.sweep.is_ready) or views.task is not views.sweep)
        if page := tiles.page:
            paged.append(page.what)
            for place, row in enumerate(page.rows.tolist()):
                tiles.current = place
                user.press(("12" if page.what.has_items else "YN")[row % 3 > 0])
            user.press("Return")
        elif asked := views.checks.asked or (
            user.parts.guide.asked and (ATTRIBUTES, *user.parts.guide.asked)
        ):
            user.press(("12" if asked[0].has_items else "YN")[asked[1] % 3 > 0])
        elif user.parts.next_step.step is not EXPORT:
            user.press("Ctrl+Return")
        user.settle()
    assert paged[0] is ATTRIBUTES and paged[-1] is TAGS
    assert user.workspace.quality.now.state == "met"
