"""The arguments that commands share."""

from pathlib import Path
from typing import Annotated

import typer

ProjectPath = Annotated[
    Path, typer.Argument(metavar="PROJECT", help="The project file, NAME.annot.")
]

Batch = Annotated[str, typer.Option(help="Keep to the batch of this name. `batches` lists them.")]


def option(text: str, *names: str) -> object:
    """A command-line option with this help text, whose choices ignore letter case."""
    return typer.Option(*names, help=text, case_sensitive=False)


def names(text: str) -> tuple[str, ...]:
    """The names in a comma-separated text."""
    return tuple(filter(None, map(str.strip, text.split(","))))


Overwrite = Annotated[
    bool, option("Replace a file that annotator did not write, or that has changed.", "--overwrite")
]
Fill = Annotated[
    bool, option("Guess where a field is not learnt, or a picture has no features.", "--fill")
]
Encoding = Annotated[str | None, option("Of a text file that is not Unicode, such as cp1252.")]
