"""The brightness and contrast with which the canvas shows pictures. Models never see them."""

import numpy as np
from PySide6.QtGui import QImage, QPixmap

STEP = 1.25
MOST_STEPS = 8


class Tone:
    def __init__(self) -> None:
        self._steps = np.zeros(2, int)
        self._last = 0, QPixmap()

    def change(self, brightness: int, contrast: int) -> None:
        self._steps = np.add(self._steps, (brightness, contrast)).clip(-MOST_STEPS, MOST_STEPS)
        self._last = 0, QPixmap()

    def reset(self) -> None:
        self.change(*-self._steps)

    @property
    def caption(self) -> str:
        """Empty while pictures are shown as they are."""
        named = zip(("Brightness", "Contrast"), self._steps.tolist(), strict=True)
        return " · ".join(f"{name} {steps:+}" for name, steps in named if steps)

    def applied(self, pixmap: QPixmap) -> QPixmap:
        if not self._steps.any():
            return pixmap
        if self._last[0] != pixmap.cacheKey():
            image = pixmap.toImage().convertToFormat(QImage.Format.Format_RGBX8888)
            colours = np.frombuffer(image.bits(), np.uint8).reshape(-1, 4)[:, :3]
            brightness, contrast = STEP ** self._steps.astype(float)
            # A power keeps black and white in their places.
            levels = np.linspace(0, 1, 256) ** (1 / brightness)
            middle = levels[colours[::97]].mean()
            levels = (middle + (levels - middle) * contrast).clip(0, 1)
            colours[:] = np.round(255 * levels).astype(np.uint8)[colours]
            self._last = pixmap.cacheKey(), QPixmap.fromImage(image)
        return self._last[1]
