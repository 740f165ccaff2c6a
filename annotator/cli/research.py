"""The commands for judging a project, and for working on one as a team."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from annotator.cli.arguments import ProjectPath, names, option
from annotator.cli.terminal import print_table, warn, working
from annotator.labels.agreement import agreement_tables
from annotator.labels.answers import WHATS
from annotator.labels.errors import counted
from annotator.labels.records import What
from annotator.project import ImportOptions, Project


def evaluate(
    path: ProjectPath,
    truth: Annotated[Path, typer.Argument(metavar="TRUTH", help="The reference, in any format.")],
    what: Annotated[What, option("Which matrix.")] = "attributes",
    absent: Annotated[
        Literal["no", "open"], option("What the reference's unsaid cells mean.")
    ] = "open",
    as_json: Annotated[bool, option("Print JSON, with shares from 0 to 1.", "--json")] = False,
) -> None:
    """Compare the open cells' estimates with a reference."""
    with Project(path) as project, working("Evaluating"):
        result = project.evaluate(truth, what, ImportOptions(absent_is_no=absent == "no"))
    print(json.dumps(asdict(result)) if as_json else "\n".join(result.lines()))


def report(
    path: ProjectPath,
    out: Annotated[Path, typer.Argument(metavar="OUT.html", help="The page to write.")],
) -> None:
    """Write one self-contained page to publish with the dataset."""
    from annotator.report.page import write_report

    with Project(path) as project, working("Writing the report"):
        write_report(out, project)
    print(f"Wrote {out}.")


def split(
    path: ProjectPath,
    people: Annotated[str, option("Their names, with commas between.")],
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="By default the project's.")
    ] = None,
    overlap: Annotated[
        float, typer.Option(min=0, max=1, help="The share of images that go to two people.")
    ] = 0.1,
) -> None:
    """Deal a project into a part for each person."""
    with Project(path) as project, working("Splitting"):
        parts = project.split(folder or path.parent, names(people), overlap)
    for part, count in parts.items():
        print(f"Wrote {part}: {counted(count, 'item')}.")


def merge(
    path: ProjectPath,
    others: Annotated[list[Path], typer.Argument(metavar="OTHER...", help="They are only read.")],
) -> None:
    """Bring other projects' work into this one."""
    with Project(path) as project, working("Merging"):
        edit, notes = project.plan_merge(others)
        changed = project.commit(edit)
    warn(notes)
    print(f"{'Merged' if changed else 'Nothing new in'} {', '.join(map(str, others))}.")


def agreement(path: ProjectPath) -> None:
    """Say how far people agree, by attribute, tag and person."""
    with Project(path) as project:
        tables = [table for what in WHATS for table in agreement_tables(project.labels, what)]
    for table in tables:
        print_table(table)
    if not tables:
        print("No cell has been answered by two people.")
