"""Lays files out in a folder, imports them, and says what the project then has."""

import json

from PIL import Image

from annotator.labels.kinds import ATTRIBUTES
from annotator.project import ImportOptions
from tests.helpers import answers


def lay_out(project, files):
    """Write files under `data/`. A picture is given as None."""
    folder = project.path.parent / "data"
    for number, (name, content) in enumerate(files.items()):
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (100, 80), (40 * number % 256, 0, 0)).save(path)
        else:
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def bring(project, files, name="", **options):
    edit, warnings = project.read_source(lay_out(project, files) / name, ImportOptions(**options))
    project.commit(edit)
    return " ".join(warnings)


def objects(project):
    """Each item's file, category and box."""
    labels = project.labels
    rows = labels.items.live()
    paths = (path.removeprefix("data/") for path in labels.images.path[labels.items.image[rows]])
    return list(zip(paths, labels.category_names(rows), map(labels.items.box, rows), strict=True))


def yeses(project, what=ATTRIBUTES):
    return {cell for cell, value in answers(project, what).items() if value}
