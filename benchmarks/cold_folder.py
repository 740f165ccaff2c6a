"""From launching on 4,000 pictures never seen before to questions with estimates from them.

A field is typed at once, and the encoder has been downloaded. Needs a screen.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

PAGE = 40
LAUNCHES = 3


def measure(folder: Path, launched: float) -> dict[str, float]:
    from screen import Screen, until

    from annotator.labels.edits.schema_operations import apply_schema
    from annotator.labels.fields.schema import typed_schema
    from annotator.labels.kinds import ATTRIBUTES

    screen = Screen(folder)
    screen.workspace.document.do(apply_schema, typed_schema("colour: black, white"))
    guide = screen.window.parts.guide
    guide.next()

    def analysed() -> int:
        return int(screen.workspace.estimates[ATTRIBUTES].likeness.vectors.any(axis=1).sum())

    stages = {
        "The first question": lambda: guide.asked,
        "Estimates from some pictures": analysed,
        f"Estimates from a page of {PAGE}": lambda: analysed() >= PAGE,
    }
    seconds = {}
    for name, is_reached in stages.items():
        until(is_reached, 50)
        seconds[name] = time.time() - launched
    screen.window.close()
    return seconds


def launch_on_a_copy(pictures: Path, folder: Path) -> dict[str, float]:
    """In a process of its own, which loads none of the benchmarks' libraries."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    # File by file, since a read-only folder's project would be kept elsewhere, with its cache.
    for picture in pictures.iterdir():
        shutil.copyfile(picture, folder / picture.name)
    settings = os.environ | {"COLD_FOLDER": str(folder), "COLD_START": str(time.time())}
    return json.loads(subprocess.check_output([sys.executable, __file__], env=settings))


def main() -> None:
    from common import SCRATCH, data_folder, publish

    pictures = data_folder(__doc__) / "catalogue" / "images"
    runs = [launch_on_a_copy(pictures, SCRATCH / "cold") for _ in range(LAUNCHES)]
    rows = [[name, statistics.median(run[name] for run in runs)] for name in runs[0]]
    publish("cold-folder", ["From launch to", "Seconds"], rows)


if __name__ == "__main__":
    if "COLD_FOLDER" in os.environ:
        print(json.dumps(measure(Path(os.environ["COLD_FOLDER"]), float(os.environ["COLD_START"]))))
    else:
        main()
