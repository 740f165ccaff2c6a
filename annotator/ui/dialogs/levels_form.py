"""The range and the bands by which deep pictures are shown."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from annotator.common.errors import AnnotatorError
from annotator.common.levels import EACH, Levels, typed_numbers
from annotator.project.pictures import PictureFile, read_crop
from annotator.ui.widgets.basic import line_edit
from annotator.ui.widgets.forms import Form, FormRows
from annotator.ui.widgets.threads import throttled

PREVIEW_SIDE = 300
PAUSE_MS = 300
NOTE = "The model sees the pictures as you do, so they are analysed again. Answers and boxes stay."


class LevelsForm(Form):
    """Shows one picture as the levels that are being typed would."""

    def __init__(self, parent: QWidget, file: PictureFile) -> None:
        self._file = file
        levels = file.levels
        self.range = line_edit(
            "Automatic; or 0, 4095; or “each” for its own", "The values of black and of white"
        )
        typed = ", ".join(f"{value:.9g}" for value in levels.range)
        self.range.setText("each" if levels.range == EACH else typed)
        self.bands = line_edit(
            "Automatic, or such as 4, 1, 2", "One for grey, or red, green and blue"
        )
        self.bands.setText(", ".join(map(str, levels.bands)))
        rows: FormRows = {"Black, white": self.range, "Bands": self.bands}
        self._advice = "\n".join([*levels.lines(), NOTE])
        super().__init__(parent, "Range and bands", "Apply", rows, self._advice)
        self._preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self._preview.setFixedHeight(PREVIEW_SIDE)
        self.page.insertWidget(0, self._preview)
        show_soon = throttled(self, PAUSE_MS, self._show)
        for box in (self.range, self.bands):
            box.textChanged.connect(show_soon)
        self._show()

    def levels(self) -> Levels:
        """Raises an error that says what is wrong with the typed numbers."""
        old = self._file.levels
        range = typed_numbers(self.range.text())
        return old.changed(range if range or old.range else None, typed_numbers(self.bands.text()))

    def _show(self) -> None:
        self.verb.setEnabled(False)
        try:
            levels = self.levels()
            self.verb.setEnabled(True)
            pixels, _ = read_crop(self._file._replace(levels=levels), None, PREVIEW_SIDE)
        except AnnotatorError as error:
            self.note.setText(str(error))
            return
        self.note.setText(self._advice)
        image = QImage(
            pixels.tobytes(), *pixels.size, 3 * pixels.width, QImage.Format.Format_RGB888
        )
        self._preview.setPixmap(QPixmap.fromImage(image.scaledToHeight(PREVIEW_SIDE)))
