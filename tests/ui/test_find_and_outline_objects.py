from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from annotator.exchange.importing.options import ImportOptions
from annotator.formats.shared.outlines import parts_of_shape
from annotator.formats.shared.shapes import ellipse, mask_of
from annotator.labels.edits import operations
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.edits.shape_operations import draw_item
from annotator.labels.fields.schema import typed_schema
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.masks import decode_mask
from annotator.labels.records import NO, YES
from annotator.labels.settings import CLASSIC
from annotator.labels.suggestions import not_looked_over
from annotator.project import OpenProject
from annotator.project.quality import wholly_right
from annotator.ui.app.next_step import LOOK_OVER
from annotator.ui.dialogs.find_form import FindForm
from annotator.ui.guided import page_view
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


def test_a_click_asks_for_the_outline_that_its_press_began(drawing, monkeypatch):
    user = drawing
    user.press("J")
    prompts = []
    monkeypatch.setattr(user.parts.clicker, "ask", lambda prompt, _: prompts.append(prompt))
    point = user.on_canvas(80, 60)
    QTest.mousePress(user.parts.canvas, Qt.MouseButton.LeftButton, pos=point)
    assert len(prompts) == 1
    QTest.mouseRelease(user.parts.canvas, Qt.MouseButton.LeftButton, pos=point + QPoint(1, 1))
    assert prompts == [prompts[0]] * 2


def test_a_click_after_an_undo_builds_on_the_clicks_that_are_left(drawing, monkeypatch):
    user = drawing
    user.press("J")
    prompts = []

    def outline_at_once(prompt, done):
        prompts.append(prompt)
        done(((10, 10, 20 * len(prompt.clicks), 20), ""))

    monkeypatch.setattr(user.parts.clicker, "ask", outline_at_once)
    click(user, (20, 20))
    click(user, (40, 20), (60, 20), keys=SHIFT)
    user.press("Ctrl+Z")
    click(user, (80, 20), keys=SHIFT)
    assert prompts[-1].box is None
    assert [own.x for own in prompts[-1].clicks] == pytest.approx([20, 40, 80], abs=1)
    assert len(objects(user)) == 1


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


def test_a_review_marks_duplicates_and_ends_with_a_look_for_missed_objects(drawing, monkeypatch):
    user = drawing
    views = user.parts.views
    document = user.workspace.document
    document.do(draw_item, 0, (45, 35, 50, 40), "", "airplane")
    user.on_dialog(FindForm, lambda form: None)
    user.press("Shift+J")
    user.wait(lambda: len(user.parts.finder.waiting) == 5 and not user.parts.finder.progress)
    user.press("Ctrl+Return")
    tiles = views.review.tiles
    user.wait(lambda: tiles.page and views.review.is_ready)
    assert tiles.suggestions.images[tiles.are_duplicates].tolist() == [0]

    monkeypatch.setattr(page_view, "HOLD_SECONDS", 1000)
    user.press("Return")
    user.wait(lambda: views.missed.tiles.page and not views.missed.tiles.loading)
    user.press("Return")
    assert len(not_looked_over(document.labels)) == 5
    monkeypatch.setattr(page_view, "HOLD_SECONDS", 0)
    views.missed.hold()
    user.press("Right Space Right Space Return")
    assert not_looked_over(document.labels).tolist() == [1, 2]
    user.wait(lambda: "on 2 pictures" in wholly_right(user.workspace.quality.now))

    for image in (1, 2):
        assert user.selection.image == image
        user.drag((5, 5), (30, 25))
        user.enter("kite")
        user.press("Ctrl+Return")
    assert objects(user)[-2:] == [(1, "kite"), (2, "kite")]
    user.wait(lambda: "looked over every picture" in wholly_right(user.workspace.quality.now))
    assert user.parts.next_step.step is not LOOK_OVER
    document.undo()
    assert user.parts.next_step.step is LOOK_OVER


def test_evidence_lights_the_object_and_one_key_pins_it(user, tmp_path):
    (tmp_path / "pictures").mkdir()
    for number in range(16):
        picture = Image.new("RGB", (160, 120), "#9a9")
        left = 10 + 90 * (number % 4 < 2)
        ImageDraw.Draw(picture).ellipse((left, 35, left + 50, 85), ("red", "blue")[number % 2])
        picture.save(tmp_path / "pictures" / f"{number:02}.png")
    with OpenProject(tmp_path / "p.annot", create=True) as project:
        project.commit(project.read_source(tmp_path / "pictures", ImportOptions())[0])
        project.settings = replace(project.settings, encoder=CLASSIC)
        project.save_settings()
        project.edit(apply_schema, typed_schema("blue"))
        project.edit(operations.answer, ATTRIBUTES, np.arange(3, 16, 2), [0], YES)
        project.edit(operations.tag, np.arange(2, 16, 2), ["cherry"])
    user.open(tmp_path / "p.annot")
    user.settle()
    canvas = user.parts.canvas
    disc = mask_of(ellipse(125, 60, 25, 25)[1], 160, 120)

    def is_on_disc(mask):
        mask = np.asarray(Image.fromarray(mask).resize((160, 120)))
        return (mask & disc).sum() > 0.7 * mask.sum()

    user.press("Shift+T")
    user.wait(lambda: canvas.spotlight.evidence)
    user.press("Ctrl+P")
    (shape,) = user.project.labels.pins.shape
    assert is_on_disc(decode_mask(shape)) and user.project.labels.is_tagged()[0]

    user.press("I D Shift+W")
    user.wait(lambda: canvas.spotlight.evidence)
    assert canvas.spotlight.evidence.wanted[:2] == (1, "blue")
    user.on_canvas(0, 0)
    user.press("Ctrl+P")
    assert is_on_disc(mask_of(user.project.labels.items.shape[16], 160, 120))
    assert user.project.labels.sheets[ATTRIBUTES].values[16, 0] == YES
