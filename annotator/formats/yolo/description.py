"""What the files around YOLO's labels say: the classes' names, key points, and the splits."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from annotator.formats.files.context import Malformed, ReadContext

NAME_FILES = ("classes.txt", "obj.names", "classes.names", "labels.txt", "_darknet.labels")


@dataclass
class YoloDescription:
    names: dict[int, str] = field(default_factory=dict)
    has_key_points: bool = False
    listed: dict[Path, str] = field(default_factory=dict)
    """The split of each picture, or folder of pictures, that a split names."""

    def split_of(self, picture: Path) -> str:
        picture = picture.resolve()
        return next(filter(None, map(self.listed.get, [picture, *picture.parents])), "")


def described_near(context: ReadContext, folder: Path) -> YoloDescription:
    """From the nearest list of classes, or YAML file with names."""
    for place in [folder, *folder.resolve().parents[:2]]:
        for path in filter(Path.is_file, (place / name for name in NAME_FILES)):
            lines = context.text(path).strip().splitlines()
            described = _from_yaml(context, place) or YoloDescription()
            described.names = dict(enumerate(map(str.strip, lines)))
            return described
        if found := _from_yaml(context, place):
            return found
    return YoloDescription()


def _from_yaml(context: ReadContext, folder: Path) -> YoloDescription | None:
    for path in sorted(filter(Path.is_file, folder.glob("*.y*ml"))):
        try:
            # Everything as text, or a class named `no` would become false.
            said = yaml.load(context.text(path), yaml.BaseLoader)
        except yaml.YAMLError:
            raise Malformed(f"{path.name} beside it is not valid YAML") from None
        if names := isinstance(said, dict) and said.get("names"):
            numbered = names.items() if isinstance(names, dict) else enumerate(names)
            by_number = {int(number): str(name) for number, name in numbered}
            return YoloDescription(by_number, "kpt_shape" in said, _listed(context, folder, said))
    return None


def _listed(context: ReadContext, folder: Path, said: dict[str, Any]) -> dict[Path, str]:
    listed: dict[Path, str] = {}
    for split in ("train", "val", "test"):
        given = said.get(split) or []
        for path in (folder / name for name in (given if isinstance(given, list) else [given])):
            lines = context.text(path).splitlines() if path.is_file() else []
            places = [path.parent / line.strip() for line in lines if line.strip()] or [path]
            listed = {place.resolve(): split for place in places} | listed
    return listed


def class_on_line(line: int, number: int) -> str:
    """How the list of estimates names an estimated class."""
    return f"line {line}: class {number}"
