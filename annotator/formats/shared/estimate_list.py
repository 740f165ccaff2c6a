"""A file that lists the estimates in a folder of text files, which have no place for a mark."""

import json
import os
from functools import cache
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.formats.shared.export_job import ExportJob

FILE_NAME = "estimated.json"
KEY = "estimated by annotator"


def write_estimate_list(folder: Path, export: ExportJob, marks: dict[str, list[str]]) -> None:
    """`marks` has the estimates of each written file, by its path in the export."""
    earlier = _listed(export.path)
    merged = {name: own for name, own in sorted((earlier | marks).items()) if own}
    if merged or earlier:
        text = json.dumps({KEY: merged}, indent=1, ensure_ascii=False)
        (folder / FILE_NAME).write_text(text, "utf-8")


class EstimateLists:
    """Finds a file's estimates in the lists of the folders above it."""

    def __init__(self) -> None:
        self._listed = cache(_listed)

    def of(self, path: Path) -> list[str]:
        path = Path(os.path.abspath(path))
        for folder in path.parents:
            if listed := self._listed(folder):
                return listed.get(path.relative_to(folder).as_posix(), [])
        return []


def _listed(folder: Path) -> dict[str, list[str]]:
    path = folder / FILE_NAME
    if not path.is_file() or KEY.encode() not in (data := path.read_bytes()):
        return {}
    try:
        return dict(json.loads(data)[KEY])
    except (ValueError, KeyError, TypeError):
        raise AnnotatorError(f"{path}: this list of estimates is damaged.") from None
