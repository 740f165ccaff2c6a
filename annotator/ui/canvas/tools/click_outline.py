"""Outlines the object under a click, or in a dragged box."""

from dataclasses import dataclass, field, replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform

from annotator.common.arrays import Box
from annotator.labels.records import YES
from annotator.labels.tables import NONE
from annotator.project.objects import Click, Prompt
from annotator.project.pictures import Outline
from annotator.ui.canvas.item_marks import draw_path
from annotator.ui.canvas.scene import CanvasScene
from annotator.ui.canvas.tools.box import BoxTool
from annotator.ui.state.jobs.clicker import Clicker
from annotator.ui.widgets.theme import ACCENT, ANSWER_COLOURS, WARNING
from annotator.ui.widgets.tiles import Keys

DOT_COLOURS = {True: ANSWER_COLOURS[YES].lighter(170), False: WARNING}


@dataclass(eq=False)
class ClickedObject:
    image: int
    category: str
    prompt: Prompt
    item: int = NONE
    """NONE until its first outline has come."""
    outline: Outline | None = None
    """The item's outline after the latest of these clicks."""
    unanswered: int = 0
    steps: dict[Outline | None, Prompt] = field(default_factory=dict)
    """For each outline that the item has had, the clicks that gave it."""


class ClickOutlineTool(BoxTool):
    def __init__(self, scene: CanvasScene, clicker: Clicker) -> None:
        super().__init__(scene)
        self._clicker = clicker
        self._objects: list[ClickedObject] = []
        """The objects that await an outline, followed by the one clicked most recently."""
        clicker.readied.connect(scene.changed)
        clicker.failed.connect(self._objects.clear)
        scene.document.reshaped.connect(self._follow_undo)

    def hint(self) -> str:
        if not self._clicker.is_ready(self.scene.selection.image):
            return "Reading this picture… You can click already."
        return "Click an object, or drag a box. Shift+click adds, right-click takes away."

    def switch(self, is_on: bool) -> None:
        self.reset()
        self._clicker.prepare(is_on)

    def press(self, point: QPointF, keys: Keys) -> None:
        """Most clicks make a new object, whose outline is worked out while the button is down."""
        if not keys and self.scene.bounds().contains(point):
            prompt = self._new().prompt._replace(clicks=(Click(point.x(), point.y(), True),))
            self._clicker.ask(prompt, lambda _: None)

    def click(self, point: QPointF, keys: Keys) -> None:
        if not self.scene.bounds().contains(point):
            return
        if keys & Keys.ControlModifier:
            self.right_click(point)
        else:
            own = self._being_refined() if keys & Keys.ShiftModifier else None
            self._ask(own or self._new(), Click(point.x(), point.y(), True))

    def right_click(self, point: QPointF) -> None:
        if own := self._being_refined():
            self._ask(own, Click(*self.scene.inside(point), False))

    def take_box(self, box: Box) -> None:
        self._ask(self._new(box))

    def _new(self, box: Box | None = None) -> ClickedObject:
        image = self.scene.selection.image
        prompt = Prompt(self._clicker.objects.picture_file(image), box=box)
        return ClickedObject(image, self.scene.category, prompt)

    def _follow_undo(self) -> None:
        """Go back or forth with the item, so that the next click builds on the outline on show."""
        for own in self._objects:
            if not own.unanswered and (outline := self.scene.outline(own.item)) in own.steps:
                own.outline = outline
                own.prompt = own.steps[outline]

    def _is_intact(self, own: ClickedObject) -> bool:
        """Whether nothing else, such as a brush, has changed its item."""
        return self.scene.outline(own.item) == own.outline

    def _being_refined(self) -> ClickedObject | None:
        """The object that a further click refines: the last one, or else the selected item."""
        current = self.scene.selection.items.current
        for last in self._objects[-1:]:
            is_current = last.item == current or (last.item == NONE and last.unanswered)
            if last.image == self.scene.selection.image and is_current and self._is_intact(last):
                return last
        if not (outline := self.scene.outline(current)):
            return None
        return replace(self._new(outline[0]), item=current, outline=outline)

    def _ask(self, own: ClickedObject, *clicks: Click) -> None:
        own.prompt = own.prompt._replace(clicks=(*own.prompt.clicks, *clicks))
        own.unanswered += 1
        self._objects[:] = [*(o for o in self._objects if o.unanswered and o is not own), own]
        self._clicker.ask(own.prompt, partial(self._take, own, own.prompt))

    def _take(self, own: ClickedObject, prompt: Prompt, outline: Outline | None) -> None:
        scene = self.scene
        if not outline:
            scene.notices.flash("No object was seen there. Try a box around it.", 4000)
        elif own.item == NONE and not scene.document.labels.images.removed[own.image]:
            own.item = scene.add_to(own.image, outline, own.category)
            own.outline = scene.outline(own.item)
        elif own.item != NONE and self._is_intact(own):
            scene.reshape(own.item, outline)
            own.outline = scene.outline(own.item)
        if own.outline:
            own.steps[own.outline] = prompt
        own.unanswered -= 1
        scene.changed.emit()

    def paint(self, painter: QPainter, view: QTransform, pointer: QPointF | None) -> None:
        for own in self._objects:
            is_shown = own.unanswered or (own.item != NONE and self._is_intact(own))
            if own.image != self.scene.selection.image or not is_shown:
                continue
            if own.unanswered and own.prompt.box:
                path = QPainterPath()
                path.addRect(view.mapRect(QRectF(*own.prompt.box)))
                draw_path(painter, path, ACCENT, width=1)
            painter.setPen(QColor("black"))
            for x, y, is_on_object in own.prompt.clicks:
                painter.setBrush(DOT_COLOURS[is_on_object])
                painter.drawEllipse(view.map(QPointF(x, y)), 4, 4)
