"""Makes the demo project, with simulated answers."""

from pathlib import Path
from random import Random

import numpy as np
import platformdirs

from annotator.demo.scenes import TAGS, draw_scene
from annotator.demo.things import ATTRIBUTES
from annotator.labels.cancelling import checkpoint, no_return
from annotator.labels.draft import Draft
from annotator.labels.importing import import_source
from annotator.labels.matching import Files
from annotator.labels.records import What
from annotator.labels.source import Column, Entry, Source
from annotator.project import Project
from annotator.store.files import reporting

PICTURES = 240
ANSWERED_SHARE = 0.25
TAGGED_SHARE = 0.3


def demo_project() -> Path:
    """The user's demo, made on first use."""
    path = platformdirs.user_data_path("annotator") / "demo" / "Synthetic demo.annot"
    with reporting(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with Project(path, create=True) as project:
            unfinished = project.revision == 0
        if unfinished:
            build_demo(path)
    return path


def build_demo(path: Path, pictures: int = PICTURES) -> None:
    folder = path.parent / "synthetic"
    folder.mkdir(parents=True, exist_ok=True)
    random = Random(0)
    source = Source("synthetic demo")
    said: dict[What, dict[str, dict[int, bool]]] = {
        "attributes": {name: {} for name in ATTRIBUTES},
        "tags": {name: {} for name in TAGS},
    }
    for number in range(1, pictures + 1):
        checkpoint(1)
        scene = draw_scene(random)
        name = f"synthetic-{number:03}.jpg"
        scene.picture.save(folder / name, quality=92)
        if number > 1 and random.random() < TAGGED_SHARE:
            for tag in TAGS:
                said["tags"][tag][len(source.entries)] = tag in scene.tags
        for category, box, has in scene.things:
            for attribute in ATTRIBUTES:
                if random.random() < ANSWERED_SHARE:
                    said["attributes"][attribute][len(source.entries)] = attribute in has
            source.entries.append(Entry(image=name, box=box, category=category))
    for what, columns in said.items():
        for name, cells in columns.items():
            entries = np.array(list(cells), int)
            values = np.array(list(cells.values()), np.int8)
            source.columns[what].append(Column(name, entries, values))

    no_return()
    with Project(path, create=True) as project:
        draft = Draft(project.labels, "simulated")
        import_source(draft, source, Files(lambda name: f"{folder.name}/{name}", lambda _: True))
        project.commit(draft.edit)
        draft = Draft(project.labels, "simulated", "define attributes")
        draft.set(
            "attributes", project.labels.attributes.live(), definition=list(ATTRIBUTES.values())
        )
        project.commit(draft.edit)
