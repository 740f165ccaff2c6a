"""What keys do to the selected shapes: copy, paste, nudge and trace."""

from functools import partial

import numpy as np

from annotator.common.arrays import Box
from annotator.common.wording import counted
from annotator.labels.edits.shape_operations import NewObject, add_objects, reshape_items
from annotator.project.pictures import Outline, Size, from_parts, moved, traced
from annotator.ui.canvas.easel import Easel
from annotator.ui.widgets.threads import painting_meanwhile

# In the screen's pixels: how far a pasted shape steps aside from one that it would hide.
STEP_ASIDE = 12


class ShapeKeys:
    def __init__(self, easel: Easel) -> None:
        self._easel = easel
        self._copied: list[tuple[Outline, str]] = []
        self._copied_from: Size = 1, 1

    def copy(self) -> None:
        """Shapes and their categories, without other answers."""
        if selected := self._selected():
            names = self._easel.document.labels.category_names(np.array(list(selected)))
            self._copied = list(zip(selected.values(), names, strict=True))
            self._copied_from = self._easel.size
            self._easel.notices.flash(f"Copied {counted(len(selected), 'shape')}.", 2500)

    def paste(self) -> None:
        """At the same place, in shares of the picture."""
        easel = self._easel
        image = easel.selection.image
        items = self._easel.document.labels.items
        if not self._copied or image not in self._easel.pictures.sizes:
            return
        taken = {items.box(item) for item in items.on(image).tolist()}
        scales = np.tile(np.divide(easel.size, self._copied_from), 2)
        objects = []
        for outline, name in self._copied:
            box = tuple(np.multiply(outline[0], scales).round(2).tolist())
            step = max(1, round(STEP_ASIDE * easel.pixel))
            while box in taken and box != (aside := self._shifted(box, step, step)):
                box = aside
            objects.append(NewObject(image, *moved(outline, box, self._copied_from), name))
        first = len(items)
        if self._easel.document.do(add_objects, objects):
            easel.selection.reveal(first)
            easel.selection.pick_all(np.arange(first, first + len(objects)))

    def nudge(self, across: int, down: int) -> None:
        """By one of the picture's pixels, or of the screen's if those are larger."""
        step = max(1, round(self._easel.pixel))
        size = self._easel.size
        outlines = {
            item: moved(outline, self._shifted(outline[0], across * step, down * step), size)
            for item, outline in self._selected().items()
        }
        self._easel.document.do(reshape_items, outlines)

    def make_polygons(self) -> None:
        trace = partial(traced, size=self._easel.size)
        selected = self._selected()
        outlines = painting_meanwhile(
            lambda: {item: from_parts("polygon", trace(own)) for item, own in selected.items()}
        )
        self._easel.document.do(reshape_items, outlines)

    def _selected(self) -> dict[int, Outline]:
        """Those on the picture in view."""
        selection = self._easel.selection
        here = self._easel.document.labels.items.on(selection.image)
        rows = here[selection.items.holds(here)].tolist()
        found = {item: outline for item in rows if (outline := self._easel.outline(item))}
        if not found or selection.image not in self._easel.pictures.sizes:
            self._easel.notices.flash("Select a box or an outline first.", 3000)
            return {}
        return found

    def _shifted(self, box: Box, across: float, down: float) -> Box:
        """No further than the picture's edges."""
        x, y, width, height = box
        room = self._easel.size
        across = min(max(across, min(-x, 0)), max(room[0] - x - width, 0))
        down = min(max(down, min(-y, 0)), max(room[1] - y - height, 0))
        return x + across, y + down, width, height
