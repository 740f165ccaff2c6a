"""Imports synthetic COCO files of growing size, beside pycocotools loading the same files.

With `--datumaro PYTHON`, an interpreter that has Datumaro also reads back our COCO and CVAT.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import SCRATCH, publish
from PIL import Image

from annotator.labels.kinds import ATTRIBUTES

COUNTS = (125_000, 250_000, 500_000)
PER_IMAGE = 7
CORNERS = 24
FLAGS = 8
READ_BACK = """
import sys, datumaro
found = [a for item in datumaro.Dataset.import_from(*sys.argv[1:]) for a in item.annotations]
polygons = [a for a in found if a.type.name == "polygon"]
print(len(polygons), sum(a.attributes.get("flag 0") is True for a in polygons))
"""


def annotations(count: int) -> Iterator[dict[str, object]]:
    random = np.random.default_rng(0)
    for number in range(count):
        flags = {f"flag {i}": bool(said) for i, said in enumerate(random.random(FLAGS) < 0.2)}
        yield {
            "id": number + 1,
            "image_id": number // PER_IMAGE,
            "category_id": number % 80 + 1,
            "bbox": [0, 0, 400, 400],
            "area": 1000.5,
            "iscrowd": 0,
            "segmentation": [(400 * random.random(2 * CORNERS)).round(2).tolist()],
            ATTRIBUTES: flags | {"size": ("small", "medium", "large")[number % 3]},
        }


def write_file(count: int) -> Path:
    path = SCRATCH / "large.json"
    images = [
        {"id": i, "file_name": f"{i}.jpg", "width": 640, "height": 480}
        for i in range(count // PER_IMAGE + 1)
    ]
    head = {"images": images, "categories": [{"id": i, "name": f"kind {i}"} for i in range(1, 81)]}
    with open(path, "w", encoding="utf-8") as file:
        file.write(json.dumps(head)[:-1] + ', "annotations": [')
        file.writelines("," * (note["id"] != 1) + json.dumps(note) for note in annotations(count))
        file.write("]}")
    return path


def measured(*arguments: object) -> list[object]:
    """Seconds and peak gigabytes of one Python process."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return [time.perf_counter() - started, f"{usage.ru_maxrss / 2**20:.2f}"]


def imported(source: Path) -> tuple[Path, list[object]]:
    (project := SCRATCH / "large.annot").unlink(missing_ok=True)
    return project, measured("-m", "annotator", "import", project, source)


def read_back(python: str) -> None:
    count = 1000
    rows = []
    project, _ = imported(write_file(count))
    yeses = sum(note[ATTRIBUTES]["flag 0"] for note in annotations(count))
    for name, file in (
        ("coco_instances", "coco/annotations/instances_all.json"),
        ("cvat", "cvat/all.xml"),
    ):
        (path := SCRATCH / file).parent.mkdir(parents=True, exist_ok=True)
        (images := SCRATCH / file.split("/")[0] / "images" / "all").mkdir(
            parents=True, exist_ok=True
        )
        for number in range(count // PER_IMAGE + 1):
            Image.new("L", (640, 480)).save(images / f"{number}.jpg")
        measured("-m", "annotator", "export", project, path, "--values", "answers", "--overwrite")
        polygons, found = subprocess.check_output(
            [python, "-c", READ_BACK, path, name], text=True
        ).split()[-2:]
        rows.append([name, f"{polygons} of {count}", f"{found} of {yeses}"])
    publish("datumaro", ["Datumaro's reader", "Polygons", "Yeses of one attribute"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datumaro", metavar="PYTHON")
    SCRATCH.mkdir(exist_ok=True)
    if python := parser.parse_args().datumaro:
        read_back(python)
    rows = []
    for count in COUNTS:
        path = write_file(count)
        peer = measured("-c", f"from pycocotools.coco import COCO; COCO({str(path)!r})")
        rows.append([f"{count:,}", round(path.stat().st_size / 1e6), *imported(path)[1], *peer])
    header = ["Annotations", "MB", "Import, s", "Peak GB", "pycocotools, s", "Peak GB"]
    publish("large-coco", header, rows)


if __name__ == "__main__":
    main()
