"""From a click in the real window to its mask on screen, beside the segmenter's bare call."""

import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from common import add_table, data_folder, fresh_project, publish
from objects import unseen_photos
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from screen import Screen, rest, spread, until

from annotator.common.tasks import no_report
from annotator.objects.networks import SEGMENTER
from annotator.ui.state.jobs.clicker import PICTURES_AHEAD

PHOTOS = 1 + PICTURES_AHEAD
CLICKS = 8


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


def timed_click(screen: Screen) -> float:
    canvas = screen.window.parts.canvas
    items = screen.workspace.document.labels.items
    picture = canvas.viewpoint.transform().mapRect(canvas.viewpoint.bounds()).toRect()
    shares = screen.random.uniform(0.2, 0.8, 2)
    offset = QPoint(int(shares[0] * picture.width()), int(shares[1] * picture.height()))
    count = len(items)
    rest(0.5)
    start = time.perf_counter()
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=picture.topLeft() + offset)
    until(lambda: len(items) > count or time.perf_counter() > start + 5)
    canvas.repaint()
    return time.perf_counter() - start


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
        busy.append(timed_click(screen))
    idle = []
    for image in range(PHOTOS):
        screen.selection.show_image(image)
        until(lambda: screen.selection.image in screen.workspace.pictures.sizes)
        idle += [timed_click(screen) for _ in range(CLICKS)]
    screen.window.close()
    rows = [
        ["Click to the item stored and its mask painted", *spread(idle)],
        ["The same while the next pictures are encoded", *spread(busy)],
        ["Baseline: the bare call for one click, on one core", *spread(bare)],
        ["Baseline: encoding one picture", spread(encoding)[0], "", ""],
    ]
    publish("clicks", ["Milliseconds", "Median", "95th percentile", "Longest"], rows)


if __name__ == "__main__":
    main()
