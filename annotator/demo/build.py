"""Makes the demo project, with simulated answers."""

from pathlib import Path
from random import Random

import platformdirs

from annotator.common.tasks import checkpoint, no_return
from annotator.demo.scenes import SCENE_TAGS, draw_scene
from annotator.demo.things import COLOUR_GUIDELINE, COLOURS, DEFINITIONS
from annotator.exchange.importing.edit import import_source
from annotator.exchange.importing.matching import SourceImages, match_source
from annotator.exchange.importing.options import ImportOptions
from annotator.formats.shared.named_values import choice_columns
from annotator.formats.shared.source import Entry, SourceColumn
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import FieldSpec, Schema
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.project import OpenProject
from annotator.project.file_kinds import Source
from annotator.store.files import reporting

PICTURES = 240
ANSWERED_SHARE = 0.25
TAGGED_SHARE = 0.3
SCHEMA = Schema(
    [
        FieldSpec("colour", dict.fromkeys(COLOURS, ""), COLOUR_GUIDELINE),
        *(FieldSpec(name, guideline=text) for name, text in DEFINITIONS.items()),
    ],
)


def demo_project() -> Path:
    """The path of the user's demo project, which is made on first use."""
    path = platformdirs.user_data_path("annotator") / "demo" / "Synthetic demo.annot"
    with reporting(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with OpenProject(path, create=True) as project:
            unfinished = project.revision == 0
        if unfinished:
            build_demo(path)
    return path


def build_demo(path: Path, pictures: int = PICTURES) -> None:
    """Draw the demo's pictures beside `path`, and import them into a project there."""
    folder = path.parent / "synthetic"
    folder.mkdir(parents=True, exist_ok=True)
    source = _drawn_source(folder, pictures)
    no_return()
    with OpenProject(path, create=True) as project:
        draft = Draft(project.labels, "simulated")
        images = SourceImages(lambda name: f"{folder.name}/{name}", lambda _: True)
        import_source(draft, source, match_source(project.labels, source, images), ImportOptions())
        project.commit(draft.edit)
        draft = Draft(project.labels, "simulated")
        apply_schema(draft, SCHEMA)
        draft.edit.title = "add guidelines"
        project.commit(draft.edit)
        project.remember("workspace", {"name": "Inspect"})


def _drawn_source(folder: Path, pictures: int) -> Source:
    """Draw the pictures into a folder, and return their boxes with some of the truth."""
    random = Random(0)
    source = Source("synthetic demo")
    colours: dict[int, int] = {}
    said: dict[SheetKind, dict[str, dict[int, int]]] = {
        ATTRIBUTES: {name: {} for name in DEFINITIONS},
        TAGS: {name: {} for name in SCENE_TAGS},
    }
    for number in range(1, pictures + 1):
        checkpoint(1)
        scene = draw_scene(random)
        name = f"synthetic-{number:03}.jpg"
        scene.picture.save(folder / name, quality=92)
        if number > 1 and random.random() < TAGGED_SHARE:
            for tag in SCENE_TAGS:
                said[TAGS][tag][len(source.entries)] = tag in scene.tags
        for category, box, has in scene.things:
            if random.random() < ANSWERED_SHARE:
                colours[len(source.entries)] = [colour in has for colour in COLOURS].index(True)
            for attribute in DEFINITIONS:
                if random.random() < ANSWERED_SHARE:
                    said[ATTRIBUTES][attribute][len(source.entries)] = attribute in has
            source.entries.append(Entry(image=name, box=box, category=category))
    chosen = SourceColumn.of("colour", colours)
    source.columns[ATTRIBUTES] += choice_columns(
        "colour", [*COLOURS], chosen.entries, chosen.values
    )
    for what, columns in said.items():
        source.columns[what] += [SourceColumn.of(name, cells) for name, cells in columns.items()]
    return source
