import numpy as np
import pytest

from annotator.labels.masks import decode_mask
from tests.helpers import answers


def test_draw_move_resize_and_delete_a_box(labelling):
    user = labelling
    items = labelling.workspace.document.labels.items
    user.press("B")
    user.drag((100, 90), (20, 30))
    assert user.selection.items.current == 20
    assert items.box(20) == pytest.approx((20, 30, 80, 60), abs=1)
    user.press("Esc")
    user.drag((60, 60), (10, 70))
    assert items.box(20) == pytest.approx((0, 40, 80, 60), abs=1)
    user.drag((80, 100), (120, 110))
    assert items.box(20) == pytest.approx((0, 40, 120, 70), abs=2)
    user.click(user.parts.canvas, user.on_canvas(150, 10))
    assert user.selection.items.current == 0
    user.click(user.parts.canvas, user.on_canvas(50, 70))
    user.press("Y Shift+Del")
    assert not answers(user.project)
    user.press("Ctrl+Z")
    assert answers(user.project) == {(items.id[20], "red"): 1}


def test_regions_become_an_item_or_hold_a_tag(labelling):
    user = labelling
    canvas = labelling.window.parts.canvas
    labels = labelling.workspace.document.labels
    user.settle()
    user.press("R")
    user.wait(lambda: canvas.regions.regions is not None)
    user.click(canvas, user.on_canvas(80, 60))
    user.press("M")
    mask = decode_mask(labels.items.shape[20])
    assert mask[60, 80] and not mask[2, 2]

    user.click(canvas, user.on_canvas(2, 2))
    user.press("T")
    user.enter("grass")
    assert decode_mask(labels.pins.shape[0])[2, 2]
    user.press("Esc")
    for image in (6, 8, 16):
        user.selection.show_image(image)
        user.press("T")
        user.enter("sand")
    user.press("Esc")
    user.settle()

    def brightness(x, y):
        return canvas.grab().toImage().pixelColor(user.on_canvas(x, y)).valueF()

    user.selection.show_image(1)
    user.wait(lambda: user.workspace.pictures.picture(1) and canvas.regions.regions is not None)
    plain = np.array([brightness(6, 6), brightness(75, 58)])
    user.parts.tag_panel.tags.pointed.emit(labels.tags.find("grass"))
    user.wait(lambda: canvas.spotlight.evidence)
    grass, disc = np.array([brightness(6, 6), brightness(75, 58)]) / plain
    assert grass > disc + 0.2
