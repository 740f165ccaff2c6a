"""From a click in the real window to its mask on screen, beside the segmenter's bare call."""

import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from common import add_table, data_folder, fresh_project, publish
from objects import unseen_photos
from PIL import Image
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtTest import QTest
from screen import Screen, rest, spread, until

from annotator.common.tasks import no_report
from annotator.labels.tables import Items
from annotator.objects.networks import SEGMENTER
from annotator.ui.state.jobs.clicker import PICTURES_AHEAD

PHOTOS = 1 + PICTURES_AHEAD
CLICKS = 12
HELD_SECONDS = 0.08


def bare_seconds(photo: Path) -> tuple[list[float], list[float]]:
    from annotator.vision.objects.segmenter import Segmenter

    segmenter = Segmenter(SEGMENTER)
    start = time.perf_counter()
    encoding = segmenter.encode(Image.open(photo).convert("RGB"))
    encoded = time.perf_counter() - start
    seconds = []
    for _ in range(PHOTOS * CLICKS):
        start = time.perf_counter()
        segmenter.candidates(encoding, [(0.5, 0.5, True)], None)
        seconds.append(time.perf_counter() - start)
    return seconds, [encoded]


class MaskWatch(QObject):
    """Notes when the canvas begins to paint a new item."""

    def __init__(self, items: Items) -> None:
        super().__init__()
        self._items = items
        self._count = len(items)
        self.is_painted = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.is_painted |= event.type() == QEvent.Type.Paint and len(self._items) > self._count
        return False


def timed_click(screen: Screen, held: float = 0) -> float:
    """From the release of a button that was held for so many seconds."""
    canvas = screen.window.parts.canvas
    picture = canvas.viewpoint.transform().mapRect(canvas.viewpoint.bounds()).toRect()
    shares = screen.random.uniform(0.2, 0.8, 2)
    offset = QPoint(int(shares[0] * picture.width()), int(shares[1] * picture.height()))
    watch = MaskWatch(screen.workspace.document.labels.items)
    canvas.installEventFilter(watch)
    rest(0.5)
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=picture.topLeft() + offset)
    pressed = time.perf_counter()
    start = until(lambda: time.perf_counter() > pressed + held) if held else pressed
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=picture.topLeft() + offset)
    return until(lambda: watch.is_painted or time.perf_counter() > start + 5) - start


def main() -> None:
    folder = data_folder(__doc__) / "apascal"
    names = unseen_photos(folder, PHOTOS)
    with ProcessPoolExecutor(1) as apart:
        bare, encoding = apart.submit(bare_seconds, folder / "images" / names[0]).result()
    with fresh_project("clicks") as project:
        add_table(project, ["image", *names], folder / "images")
        project.analyse_all(no_report)
    screen = Screen(project.path)
    clicker = screen.window.parts.clicker
    screen.window.parts.canvas.set_tool("outline")
    until(lambda: clicker.is_ready(0), 20)
    busy = []
    while not clicker.is_ready(PHOTOS - 1):
        busy.append(timed_click(screen, HELD_SECONDS))
    idle = []
    instant = []
    for image in range(PHOTOS):
        screen.selection.show_image(image)
        until(lambda: screen.selection.image in screen.workspace.pictures.sizes)
        for _ in range(CLICKS // 2):
            idle.append(timed_click(screen, HELD_SECONDS))
            instant.append(timed_click(screen))
    screen.window.close()
    rows = [
        ["The button's release to the item stored and its mask painted", *spread(idle)],
        ["The same for a click that takes no time", *spread(instant)],
        ["The first again, while the next pictures are encoded", *spread(busy)],
        ["Baseline: the bare call for one click, on one core", *spread(bare)],
        ["Baseline: encoding one picture", spread(encoding)[0], "", ""],
    ]
    publish("clicks", ["Milliseconds", "Median", "95th percentile", "Longest"], rows)


if __name__ == "__main__":
    main()
