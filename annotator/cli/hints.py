"""The commands that ask another model for hints, and say how good hints are."""

import sys
from typing import Annotated

import typer

from annotator.cli.arguments import ProjectPath, option
from annotator.cli.terminal import print_table, warn, working
from annotator.labels.clues.hints import remove_hints
from annotator.project import OpenProject
from annotator.project.hints.accuracy import ACCURACY_NOTE, accuracy_table, source_accuracies
from annotator.project.hints.guessing import GuesserAddress, Guessing


def guess(
    path: ProjectPath,
    server: Annotated[
        str | None,
        option("An OpenAI-compatible address. Its key is read from OPENAI_API_KEY."),
    ] = None,
    model: Annotated[
        str | None, option("The server's model, or else one to run on this computer.")
    ] = None,
    count: Annotated[
        int | None, typer.Option(min=1, help="How many more items; by default all.")
    ] = None,
) -> None:
    """Have a vision-language model give hints for the items."""
    with OpenProject(path) as project:
        guessing = Guessing(project, GuesserAddress.of(server, model), count)
        print(guessing.announcement, file=sys.stderr, flush=True)
        with working("Guessing") as report:
            outcome = guessing.run(report)
    warn(outcome.warnings)
    print(outcome.summary)


def hints(
    path: ProjectPath,
    remove: Annotated[str, option("The source to remove.")] = "",
) -> None:
    """Say how good each source of hints is, or remove one."""
    with OpenProject(path) as project, working("Estimating"):
        if remove:
            project.edit(remove_hints, remove)
            print(f"Removed the hints from {remove}.")
        elif found := source_accuracies(project):
            print_table(accuracy_table(found))
            print(ACCURACY_NOTE)
        else:
            print("There are no hints. `import --hints` and `guess` add some.")
