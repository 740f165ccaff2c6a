"""The commands for judging a project, and for working on one as a team."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from annotator.cli.arguments import Encoding, Overwrite, ProjectPath, names, option
from annotator.cli.terminal import print_table, warn, working
from annotator.common.wording import counted
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.merge.agreement import agreement_tables
from annotator.project import ImportOptions, OpenProject


def evaluate(
    path: ProjectPath,
    truth: Annotated[Path, typer.Argument(metavar="TRUTH", help="The reference, in any format.")],
    what: Annotated[SheetKind, option("Which matrix.")] = ATTRIBUTES,
    absent: Annotated[
        Literal["no", "open"], option("What the reference's unsaid cells mean.")
    ] = "open",
    as_json: Annotated[bool, option("Print JSON, with shares from 0 to 1.", "--json")] = False,
    encoding: Encoding = None,
) -> None:
    """Compare the open cells' estimates with a reference."""
    with OpenProject(path) as project, working("Evaluating"):
        result = project.evaluate(
            truth, what, ImportOptions(absent_is_no=absent == "no", encoding=encoding)
        )
    print(json.dumps(asdict(result)) if as_json else "\n".join(result.lines()))


def report(
    path: ProjectPath,
    out: Annotated[Path, typer.Argument(metavar="OUT.html", help="The page to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Write one self-contained page to publish with the dataset."""
    from annotator.report.page import write_report

    with OpenProject(path) as project, working("Writing the report"):
        write_report(out, project, overwrite=overwrite)
    print(f"Wrote {out}.")


def rates(
    path: ProjectPath,
    out: Annotated[Path, typer.Argument(metavar="OUT.csv", help="The table to write.")],
    by: Annotated[
        str | None, option("A field, a detail, split, batch or all. By default the category.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write how common each option is in each group, with 95 % intervals."""
    with OpenProject(path) as project, working("Estimating"):
        count = project.write_rates(out, by, overwrite)
    print(f"Wrote {out}: {counted(count, 'rate')}.")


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
    with OpenProject(path) as project, working("Splitting"):
        parts = project.split(folder or path.parent, names(people), overlap)
    for part, count in parts.items():
        print(f"Wrote {part}: {counted(count, 'item')}.")


def merge(
    path: ProjectPath,
    others: Annotated[list[Path], typer.Argument(metavar="OTHER...", help="They are only read.")],
) -> None:
    """Bring other projects' work into this one."""
    with OpenProject(path) as project, working("Merging"):
        edit, notes = project.plan_merge(others)
        changed = project.commit(edit)
    warn(notes)
    print(f"{'Merged' if changed else 'Nothing new in'} {', '.join(map(str, others))}.")


def agreement(path: ProjectPath) -> None:
    """Say how far people agree, by attribute, tag and person."""
    with OpenProject(path) as project:
        tables = [table for what in SheetKind for table in agreement_tables(project.labels, what)]
    for table in tables:
        print_table(table)
    if not tables:
        print("No cell has been answered by two people.")
