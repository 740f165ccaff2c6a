"""What keys do to the selected shapes: copy, paste, nudge and trace."""

from functools import partial

import numpy as np

from annotator.common.arrays import Box
from annotator.common.wording import counted
from annotator.labels.edits.shape_operations import NewObject, add_objects, reshape_items
from annotator.project.pictures import Outline, Size, from_parts, moved, traced
from annotator.ui.canvas.scene import CanvasScene
from annotator.ui.widgets.threads import painting_meanwhile

# In the screen's pixels: how far a pasted shape steps aside from one that it would hide.
STEP_ASIDE = 12


class ShapeKeys:
    def __init__(self, scene: CanvasScene) -> None:
        self._scene = scene
        self._copied: list[tuple[Outline, str]] = []
        self._copied_from: Size = 1, 1

    def copy(self) -> None:
        """Copy the selected shapes and their categories, without other answers."""
        if selected := self._selected():
            names = self._scene.document.labels.category_names(np.array(list(selected)))
            self._copied = list(zip(selected.values(), names, strict=True))
            self._copied_from = self._scene.size
            self._scene.notices.flash(f"Copied {counted(len(selected), 'shape')}.", 2500)

    def paste(self) -> None:
        """Paste the copied shapes at the same place, scaled to this picture's size."""
        scene = self._scene
        image = scene.selection.image
        items = self._scene.document.labels.items
        if not self._copied or image not in self._scene.pictures.sizes:
            return
        taken = {items.box(item) for item in items.on(image).tolist()}
        scales = np.tile(np.divide(scene.size, self._copied_from), 2)
        objects = []
        for outline, name in self._copied:
            box = tuple(np.multiply(outline[0], scales).round(2).tolist())
            step = max(1, round(STEP_ASIDE * scene.pixel))
            while box in taken and box != (aside := self._shifted(box, step, step)):
                box = aside
            objects.append(NewObject(image, *moved(outline, box, self._copied_from), name))
        first = len(items)
        if self._scene.document.do(add_objects, objects):
            scene.selection.reveal(first)
            scene.selection.pick_all(np.arange(first, first + len(objects)))

    def nudge(self, across: int, down: int) -> None:
        """Move the shapes by one picture pixel, or one screen pixel if that is larger."""
        step = max(1, round(self._scene.pixel))
        size = self._scene.size
        outlines = {
            item: moved(outline, self._shifted(outline[0], across * step, down * step), size)
            for item, outline in self._selected().items()
        }
        self._scene.document.do(reshape_items, outlines)

    def make_polygons(self) -> None:
        trace = partial(traced, size=self._scene.size)
        selected = self._selected()
        outlines = painting_meanwhile(
            lambda: {item: from_parts("polygon", trace(own)) for item, own in selected.items()}
        )
        self._scene.document.do(reshape_items, outlines)

    def _selected(self) -> dict[int, Outline]:
        """The outlines of the selected items on the current picture."""
        selection = self._scene.selection
        here = self._scene.document.labels.items.on(selection.image)
        rows = here[selection.items.holds(here)].tolist()
        found = {item: outline for item in rows if (outline := self._scene.outline(item))}
        if not found or selection.image not in self._scene.pictures.sizes:
            self._scene.notices.flash("Select a box or an outline first.", 3000)
            return {}
        return found

    def _shifted(self, box: Box, across: float, down: float) -> Box:
        """A box moved by an offset, but not past the picture's edges."""
        x, y, width, height = box
        room = self._scene.size
        across = min(max(across, min(-x, 0)), max(room[0] - x - width, 0))
        down = min(max(down, min(-y, 0)), max(room[1] - y - height, 0))
        return x + across, y + down, width, height
