"""Why a cell holds what it does: its history, its category's rate, and the items most like it."""

import time
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from annotator.common.arrays import Ints, block
from annotator.common.aspects import Place
from annotator.common.wording import counted
from annotator.labels.clues.hints import HintTable, hint_sources
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN, YES
from annotator.labels.tables import NONE
from annotator.ui.state import Document, LiveEstimates, Pictures
from annotator.ui.state.explain import explain, row_caption, statements
from annotator.ui.widgets import basic
from annotator.ui.widgets.basic import described, heading, label
from annotator.ui.widgets.cell_painter import CellPainter
from annotator.ui.widgets.forms import InfoDialog
from annotator.ui.widgets.tiles import Tiles, draw_text, draw_thumbnail, fitted

NEIGHBOURS = 12
FOCUS_SIDE = 128
# With fewer answers, where a model looks is a matter of chance.
ANSWERS_FOR_FOCUS = 15


def history(labels: Labels, what: SheetKind, row: int, key: int) -> list[str]:
    """A line for each answer that a cell has been given, newest first."""
    return [
        f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(said.time))}   "
        f"{said.text}   {said.how.name.lower()}, {said.author}"
        for said in statements(labels, what, row, key)
    ]


def _rate_among_peers(labels: Labels, row: int, key: int, rows: Ints, answers: Ints) -> str:
    """What the other answered items have, of the same category if there is one."""
    among = "other items"
    category = labels.items.category[row]
    if category != NONE and key != CATEGORY_FIELD:
        answers = answers[labels.items.category[rows] == category]
        among += f" of the category “{labels.categories.name[category]}”"
    if not len(answers):
        return f"No {among} have been answered."
    name = "Yes"
    value = YES
    if labels.fields[key].is_choice:
        value = int(np.bincount(answers).argmax())
        name = f"“{labels.fields[key].options[value]}”"
    share = 100 * np.mean(answers == value)
    return f"{name} for {share:.0f} % of the {among} ({counted(len(answers), 'answer')})."


def _hints_on(labels: Labels, what: SheetKind, row: int, key: int) -> list[str]:
    """A line for each source that says something of a cell."""
    field = labels.fields[key] if what.has_items else None
    terms = [(field.vocabulary, own) for own in field.terms] if field else [(TAGS, key)]
    lines = []
    for source in hint_sources(labels):
        table = HintTable.of(source, what, labels.extras(what)[[row]])
        own = (place for place, term in enumerate(table.fields) if term in terms)
        if (best := max(own, key=table.chances.__getitem__, default=None)) is not None:
            chance = float(table.chances[best])
            value = table.values[best][1] or ("yes" if chance >= 0.5 else "no")
            sure = chance if table.values[best][1] else max(chance, 1 - chance)
            lines.append(
                f"{source.name} hints at “{value}”{f' ({100 * sure:.0f} %)' * (sure < 1)}."
            )
    return lines


def _tagged_images(labels: Labels, rows: Ints) -> Ints:
    """Those of some images on which any tag is answered."""
    said = block(labels.sheets[TAGS].values, rows, labels.tags.live())
    return rows[(said != OPEN).any(axis=1)]


@dataclass(eq=False)
class Neighbours(Tiles):
    """Crops of the answered items or images most like the one explained, with their answers."""

    document: Document
    estimates: LiveEstimates
    pictures: Pictures
    what: SheetKind
    rows: Ints
    key: int

    def __post_init__(self) -> None:
        super().__init__("The most similar answered items", QSize(100, 110))
        self.setFixedHeight(226)
        self.pictures.thumbnail_ready.connect(self.repaint_soon)

    def count(self) -> int:
        return len(self.rows)

    def hint(self) -> str:
        return "" if self.count() else "None yet: this needs answers, and the images analysed."

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        labels = self.document.labels
        shown = CellPainter(self.estimates.values(self.what, self.rows, np.array([self.key])))
        for index in visible:
            rect = self.tile(index).adjusted(3, 3, -3, -3)
            row = self.rows[index]
            crop = self.pictures.crop(self.what, row)
            draw_thumbnail(painter, rect.adjusted(0, 0, 0, -19), crop, "")
            if not crop:
                draw_text(painter, rect, labels.row_names(self.what)[row], middle=True)
            strip = QRect(rect.left(), rect.bottom() - 16, rect.width(), 17)
            shown.draw(painter, strip, index)


class FocusView(QWidget):
    """An item or image, dimmed outside the place that a model looks at most."""

    def __init__(
        self, document: Document, pictures: Pictures, what: SheetKind, row: int, place: Place | None
    ) -> None:
        super().__init__()
        self._pictures = pictures
        self._picture = document.labels.place(what, row)
        self._place = place
        self.setFixedSize(FOCUS_SIDE, FOCUS_SIDE)
        described(self, "Where the model looks")
        pictures.thumbnail_ready.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        image, box = self._picture
        crop = self._pictures.thumbnail(image, box if self._place else None)
        if not crop:
            return
        target = fitted(crop, self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(target, crop)
            if self._place:
                shade = np.zeros((FOCUS_SIDE, FOCUS_SIDE, 4), np.uint8)
                shade[..., 3] = 200 * (1 - (1.6 * self._place.window(FOCUS_SIDE)).clip(0, 1))
                size = FOCUS_SIDE, FOCUS_SIDE
                painter.drawImage(target, QImage(shade.data, *size, QImage.Format.Format_RGBA8888))


class WhyDialog(InfoDialog):
    """Explains one cell by its history, its category's rate and the items most like it."""

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        estimates: LiveEstimates,
        pictures: Pictures,
        what: SheetKind,
        row: int,
        key: int,
    ) -> None:
        labels = document.labels
        title = heading(row_caption(labels, what, row))
        rows = labels.rows(what)
        answers = estimates.values(what, rows, np.array([key])).answers[:, 0]
        others = (answers != OPEN) & (rows != row)
        answered = rows[others]
        if what.has_items:
            learnt_from = len(answered)
            rate = _rate_among_peers(labels, row, key, answered, answers[others])
        else:
            # People type the tags that apply, so a tag's own answers may all be yes.
            learnt_from = len(_tagged_images(labels, rows[rows != row]))
            yeses = np.count_nonzero(answers[others] == YES)
            rate = f"Yes for {yeses:,} of {counted(learnt_from, 'other tagged image')}."
        lines = [explain(document, estimates, what, row, key), rate]
        lines += _hints_on(labels, what, row, key)
        focus = None
        if learnt_from >= ANSWERS_FOR_FOCUS:
            learnt = estimates[what]
            focus = learnt.focus(labels.fields[key]) if what.has_items else learnt.tag_focus(key)
        if focus:
            lines.append(f"For this {what.value_noun}, the model looks most at {focus.words}.")
        self.summary = label("\n".join(lines))
        said = "\n".join(history(labels, what, row, key)) or "Nobody has answered it."
        self.history = described(QPlainTextEdit(said, readOnly=True), "The cell's history")

        points = estimates[what].likeness.at(np.append(answered, row)).vectors.astype(np.float32)
        nearest = np.argsort(np.square(points[:-1] - points[-1]).sum(axis=1))
        # A row without a vector lies at zero, which is near everything.
        nearest = nearest[points[nearest].any(axis=1) & points[-1].any()][:NEIGHBOURS]
        self.neighbours = Neighbours(document, estimates, pictures, what, answered[nearest], key)
        parts = label("History"), (self.history, 1), label("Answered, and most like it")
        views = [FocusView(document, pictures, what, row, focus.place)] if focus else []
        top = basic.row((self.summary, 1), *views)
        super().__init__(parent, "Why?", title, top, *parts, self.neighbours)
        self.resize(660, 560)
