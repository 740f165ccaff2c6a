"""The commands that find and outline objects."""

import sys
from collections import Counter
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated

from annotator.cli.arguments import Overwrite, ProjectPath, names, option
from annotator.cli.terminal import print_table, warn, working
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.labels.edits.shape_operations import give_outlines, plain_boxes
from annotator.labels.suggestions import LIKELY
from annotator.project import OpenProject
from annotator.project.objects import ProjectObjects, download_note


def find(
    path: ProjectPath,
    category: Annotated[
        list[str] | None, option("Find only these kinds, with commas between.")
    ] = None,
    out: Annotated[Path | None, option("A table to write the waiting suggestions to.")] = None,
    no_detector: Annotated[
        bool, option("Find every kind from your examples alone.", "--no-detector")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Suggest objects on every picture, to review in the window."""
    with OpenProject(path) as project:
        objects = ProjectObjects(project)
        known = project.labels.categories.find
        kinds = tuple(chain(*([n] if known(n) is not None else names(n) for n in category or ())))
        search = objects.search(
            replace(objects.settings, kinds=kinds, use_detector=not no_detector)
        )
        _announce_downloads(search.networks)
        with working("Finding") as report:
            waiting, warnings, _ = objects.find(search, report, out, overwrite)
    if not len(waiting) and (failures := warnings[len(search.warnings) :]):
        raise AnnotatorError(" ".join(failures))
    warn(warnings)
    likely = Counter(waiting.kinds[waiting.scores >= LIKELY])
    rows = [
        [kind, f"{n:,}", f"{likely[kind]:,}"] for kind, n in Counter(waiting.kinds).most_common()
    ]
    if rows:
        print_table([["Category", "Suggestions", "Likely"], *rows])
    print(f"{counted(len(waiting), 'suggestion')} to review in the window (Shift+O).")


def outline(path: ProjectPath) -> None:
    """Give every plain box a mask of its object. Undo, in the window, takes that back."""
    with OpenProject(path) as project:
        objects = ProjectObjects(project)
        count = len(plain_boxes(project.labels))
        if count:
            _announce_downloads([objects.settings.segmenter])
        with working("Outlining") as report:
            outlines = objects.outline_boxes(report) if count else {}
        # Another program may have edited the project in all that time.
        project.reload()
        project.edit(give_outlines, outlines)
    print(f"Outlined {len(outlines):,} of {counted(count, 'box')}.")


def _announce_downloads(networks: list[str]) -> None:
    if note := download_note(networks):
        print(note, file=sys.stderr)
