"""Asks in which format, and at which size, to save a plot."""

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from annotator.report.sizes import MOST_CENTIMETRES, PAGE_WIDTHS
from annotator.ui.widgets.basic import choice, described, label, row
from annotator.ui.widgets.forms import Form, FormRows

KINDS = {
    ".pdf": "PDF drawing",
    ".svg": "SVG drawing",
    ".png": "PNG picture, 300 dots an inch",
    ".csv": "The numbers, as CSV",
}
NOTE = "Text stays readable at this size. Where names or values do not fit, some are left out."


class FigureForm(Form):
    def __init__(self, parent: QWidget, roomy: tuple[float, float]) -> None:
        """`roomy` is the size in centimetres that has room for every name."""
        self._roomy = roomy
        self.kind = choice("The file's format", KINDS)
        widths = {roomy[0]: "Room for every name"} | PAGE_WIDTHS
        self.preset = choice("A usual size", widths)
        self.sides = [
            described(QDoubleSpinBox(suffix=" cm", decimals=1, minimum=5), name)
            for name in ("Width", "Height")
        ]
        for side in self.sides:
            side.setMaximum(MOST_CENTIMETRES)
        fields: FormRows = {
            "Format": self.kind,
            "Size": self.preset,
            "Width and height": row((self.sides[0], 1), label("×"), (self.sides[1], 1)),
        }
        super().__init__(parent, "Save the plot", "Save…", fields, NOTE)
        self.preset.activated.connect(self._take_preset)
        self._take_preset()

    def centimetres(self) -> tuple[float, float]:
        return self.sides[0].value(), self.sides[1].value()

    def _take_preset(self) -> None:
        width = float(self.preset.currentData())
        height = self._roomy[1] * width / self._roomy[0]
        self.sides[0].setValue(width)
        self.sides[1].setValue(max(height, min(self._roomy[1], 0.85 * width)))
