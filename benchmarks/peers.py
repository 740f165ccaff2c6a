"""Checks exports with other tools' own readers. They are too heavy for the tests.

Install them first: pip install datasets datumaro labelme ultralytics
"""

import shutil
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import publish
from PIL import Image

from annotator.formats.shared.outlines import brushed, from_parts
from annotator.labels.edits import operations
from annotator.labels.edits.shape_operations import NewObject, add_objects
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import YES
from annotator.project import ExportOptions, ImportOptions, OpenProject

SIZE = 160, 120
OBJECTS = 6


def build(folder: Path) -> OpenProject:
    """Two pictures in two splits, one of them turned by EXIF, each with three kinds of shape."""
    turned = Image.Exif()
    turned[0x0112] = 6
    for split, size, exif in (("train", SIZE, Image.Exif()), ("val", SIZE[::-1], turned)):
        (folder / "pictures" / split).mkdir(parents=True)
        Image.new("RGB", size, "teal").save(folder / "pictures" / split / "a.jpg", exif=exif)
    (table := folder / "pictures.csv").write_text("image,split\ntrain/a.jpg,train\nval/a.jpg,val")
    project = OpenProject(folder / "p.annot", create=True)
    project.commit(project.read_source(table, ImportOptions(images=folder / "pictures")).edit)
    outlines = [
        ((5, 5, 30, 20), ""),
        from_parts("polygon", [np.array([[50.0, 10], [90, 10], [50, 50]])]),
        brushed(None, np.array([[120.0, 80]]), 15, False, SIZE),
    ]
    project.edit(add_objects, [NewObject(i, *own, "jug") for i in (0, 1) for own in outlines])
    project.edit(operations.add_terms, ATTRIBUTES, ["lid"])
    project.edit(operations.answer, ATTRIBUTES, project.labels.items.live(), np.array([0]), YES)
    return project


def by_datasets(path: Path) -> int:
    import datasets

    splits = datasets.load_dataset("imagefolder", data_dir=str(path.parent))
    return sum(own["lid"] for rows in splits.values() for row in rows for own in _objects(row))


def _objects(row: dict) -> list[dict]:
    found = row["objects"]
    return [{"lid": lid} for lid in found["lid"]] if isinstance(found, dict) else found


def by_datumaro(format: str) -> Callable[[Path], int]:
    def read(path: Path) -> int:
        import datumaro

        # It insists on finding the pictures in its own places.
        root = path.parent.parent
        shutil.copytree(root / "pictures", path.parent / "images")
        (root / "images" / "default").mkdir(parents=True, exist_ok=True)
        places = {
            (item.id, round(own.get_bbox()[0]))
            for item in datumaro.Dataset.import_from(str(path), format)
            for own in item.annotations
            if own.attributes.get("lid") is True
        }
        return len(places)

    return read


def by_labelme(path: Path) -> int:
    from labelme._label_file import read_label_file

    files = [read_label_file(str(file)) for file in path.rglob("*.json")]
    return sum(shape["flags"]["lid"] for file in files for shape in file.shapes)


def by_ultralytics(task: str) -> Callable[[Path], int]:
    def read(path: Path) -> int:
        from ultralytics.data.dataset import YOLODataset
        from ultralytics.data.utils import check_det_dataset

        data = check_det_dataset(str(path / "data.yaml"), autodownload=False)
        splits = [
            YOLODataset(data[s], data=data, task=task, augment=False) for s in ("train", "val")
        ]
        key = "segments" if task == "segment" else "bboxes"
        return sum(len(label[key]) for split in splits for label in split.labels)

    return read


CHECKS = [
    ("huggingface", "pictures/metadata.jsonl", "datasets", by_datasets),
    ("coco", "annotations/instances_default.json", "datumaro", by_datumaro("coco_instances")),
    ("cvat", "cvat/annotations.xml", "datumaro", by_datumaro("cvat")),
    ("labelme", "labelme", "labelme", by_labelme),
    ("yolo", "boxes", "ultralytics", by_ultralytics("detect")),
    ("yolo-seg", "segments", "ultralytics", by_ultralytics("segment")),
]


def main() -> None:
    rows = []
    with TemporaryDirectory() as temporary, build(Path(temporary)) as project:
        for format, name, peer, read in CHECKS:
            (path := Path(temporary, name)).parent.mkdir(exist_ok=True)
            project.export(path, ExportOptions(values="answers", format=format))
            rows.append([f"`{format}`", f"{peer} {version(peer)}", f"{read(path)} of {OBJECTS}"])
    publish("peers", ["Export", "Read by", "Objects found"], rows)


if __name__ == "__main__":
    main()
