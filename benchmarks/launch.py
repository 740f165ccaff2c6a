"""Launch to the first picture, and a key to the next, on 20,000 files, beside labelme.

Both programs are watched from outside, on a virtual screen of their own: keys go in through the X
server, and a picture counts as shown when its colour reaches the screen. Needs Xvfb and openbox.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
from common import SCRATCH, publish
from PIL import Image, ImageDraw
from Xlib import XK, X, display
from Xlib.ext import xtest

FILES = 20_000
LAUNCHES = 5
STEPS = 40
WIDTH = 1366
HEIGHT = 768
SCREEN = ":77"
COLOURS = [(255, 0, 255), (0, 255, 0), (0, 255, 255)]


def make_folder(data: Path) -> Path:
    """Links to aPascal's photos, each with a patch whose colour differs from its neighbours'."""
    folder = SCRATCH / "launch"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    photos = sorted((data / "apascal" / "images").iterdir())[: 100 * len(COLOURS)]
    for number, path in enumerate(photos):
        photo = Image.open(path).convert("RGB").resize((500, 375))
        ImageDraw.Draw(photo).rectangle((170, 110, 330, 265), COLOURS[number % len(COLOURS)])
        photo.save(folder / f"{number:05}.jpg", quality=90)
    for number in range(len(photos), FILES):
        os.link(folder / f"{number % len(photos):05}.jpg", folder / f"{number:05}.jpg")
    return folder


def wait(seen: Callable[[], object], every: float) -> None:
    end = time.monotonic() + 60
    while not seen():
        assert time.monotonic() < end, "the picture never appeared"
        time.sleep(every)


def run(command: list[object], pixels: np.ndarray, steps: int) -> tuple[float, list[float]]:
    """Seconds to the first picture, and to each next one."""

    def patch(colour: tuple[int, ...], part: np.ndarray) -> np.ndarray:
        return (np.abs(part[..., 2::-1].astype(int) - colour) < 12).all(axis=-1)

    homes = {f"XDG_{kind}_HOME": str(SCRATCH / "home") for kind in ("DATA", "CONFIG")}
    settings = os.environ | homes | {"DISPLAY": SCREEN}
    wait(lambda: not any(patch(colour, pixels[::8, ::8]).any() for colour in COLOURS), 0.05)
    start = time.perf_counter()
    program = psutil.Popen(list(map(str, command)), env=settings, stderr=subprocess.DEVNULL)
    try:
        # More than the thumbnails can show.
        wait(lambda: patch(COLOURS[0], pixels[::16, 224::16]).sum() > 30, 0.01)
        launched = time.perf_counter() - start
        server = display.Display(SCREEN)
        nexts = []
        time.sleep(3 if steps else 0.5)
        y, x = np.median(np.argwhere(patch(COLOURS[0], pixels[:, 224:])), axis=0).astype(int)
        xtest.fake_input(server, X.MotionNotify, x=int(x) + 124, y=int(y) + 100)
        for kind in (X.ButtonPress, X.ButtonRelease):
            xtest.fake_input(server, kind, 1)
        for step in range(1, steps + 1):
            server.sync()
            time.sleep(0.4)
            start = time.perf_counter()
            for kind in (X.KeyPress, X.KeyRelease):
                xtest.fake_input(server, kind, server.keysym_to_keycode(XK.XK_d))
            server.flush()
            wait(lambda step=step: patch(COLOURS[step % len(COLOURS)], pixels[y, x + 224]), 0.0005)
            nexts.append(time.perf_counter() - start)
        server.close()
        return launched, nexts
    finally:
        program.kill()
        program.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labelme", type=Path, help="its command, in an environment of its own")
    given = parser.parse_args()
    folder = make_folder(given.data)
    ours = Path(sys.executable).with_name("annotator")
    server = subprocess.Popen(
        ["Xvfb", SCREEN, "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", SCRATCH]
    )
    time.sleep(1.5)
    subprocess.Popen("openbox", env=os.environ | {"DISPLAY": SCREEN}, stderr=subprocess.DEVNULL)
    time.sleep(1)
    pixels = np.memmap(SCRATCH / "Xvfb_screen0", mode="r")[-WIDTH * HEIGHT * 4 :].reshape(
        HEIGHT, WIDTH, 4
    )
    commands = {
        "labelme": [given.labelme, folder],
        "annotator, first open": [ours, folder],
        "annotator, again": [ours, folder],
    }
    launches = {name: [] for name in commands}
    nexts = {name: [] for name in commands}
    try:
        for turn in range(LAUNCHES):
            for old in folder.glob("*.annot*"):
                shutil.rmtree(old) if old.is_dir() else old.unlink()
            for name, command in commands.items():
                launched, steps = run(command, pixels, STEPS if turn == LAUNCHES - 1 else 0)
                launches[name].append(launched)
                nexts[name] += steps
    finally:
        server.terminate()
    rows = [
        [name, f"{np.median(launches[name]):.2f}", *(1000 * np.percentile(nexts[name], [50, 95]))]
        for name in commands
    ]
    publish("launch", ["Program", "Launch, s", "Next image, ms", "95th percentile"], rows)


if __name__ == "__main__":
    main()
