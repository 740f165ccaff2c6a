"""What the commands share."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Tick a few labels on your images; a model completes the matrix.\n\n"
    "`annotator [PATH]` opens the window on a project, a folder or an annotation file.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

ProjectPath = Annotated[
    Path, typer.Argument(metavar="PROJECT", help="The project file, NAME.annot.")
]


def option(text: str, *names: str) -> object:
    return typer.Option(*names, help=text, case_sensitive=False)


def names(text: str) -> tuple[str, ...]:
    """With commas between them."""
    return tuple(filter(None, map(str.strip, text.split(","))))
