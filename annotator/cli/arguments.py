"""The arguments that commands share."""

from pathlib import Path
from typing import Annotated

import typer

ProjectPath = Annotated[
    Path, typer.Argument(metavar="PROJECT", help="The project file, NAME.annot.")
]


def option(text: str, *names: str) -> object:
    return typer.Option(*names, help=text, case_sensitive=False)


def names(text: str) -> tuple[str, ...]:
    """With commas between them."""
    return tuple(filter(None, map(str.strip, text.split(","))))
