"""The `annotator` command. Other programs rely on these spellings."""

import io
import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from annotator.cli import contents, files, hints, model_files, models, objects, research
from annotator.cli.terminal import working
from annotator.common.errors import AnnotatorError
from annotator.labels.settings import QUICK_ENCODER
from annotator.project import (
    HoldsEstimates,
    HoldsUnknownEstimates,
    NetworkUnavailable,
    Restorable,
    UnknownNames,
    WouldOverwrite,
)
from annotator.project.file_kinds import AmbiguousColumn, AmbiguousMinusOne, NoHeader, Undecodable
from annotator.version import __version__

REMEDIES: dict[type, str] = {
    HoldsEstimates: "Add --only-changes if it is an export, or --accept-estimates to take it all.",
    HoldsUnknownEstimates: "--accept-estimates takes it all.",
    WouldOverwrite: "Choose another name, or add --overwrite.",
    UnknownNames: "Correct them, or add them with --extend.",
    NetworkUnavailable: (
        "Try again once it can be had, or run `annotator analyse PROJECT` with another encoder. "
        f"`--encoder {QUICK_ENCODER}` needs no PyTorch. "
        "`--encoder classic` needs no download either, and is less accurate."
    ),
    Restorable: "`annotator restore PROJECT` brings back its backup.",
    AmbiguousMinusOne: "Add --minus-one no or --minus-one open.",
    AmbiguousColumn: "Add --column HEADER=tags for one, or --column HEADER=words for several.",
    NoHeader: "Rename one, or add --column HEADER=image.",
    Undecodable: "Name its encoding with --encoding, such as cp1252, cp1251 or cp932.",
}


def window(path: Annotated[Path | None, typer.Argument()] = None) -> None:
    from annotator.ui.app.launch import launch

    launch(path)


def demo() -> None:
    """Open a partly answered project of synthetic pictures."""
    from annotator.demo.build import demo_project
    from annotator.ui.app.launch import launch

    with working("Drawing the demo's pictures"):
        path = demo_project()
    launch(path)


COMMANDS: list[Callable[..., None]] = [
    demo,
    files.import_,
    models.analyse,
    models.complete,
    hints.guess,
    hints.hints,
    objects.find,
    objects.outline,
    files.export,
    models.ask,
    model_files.train,
    model_files.apply,
    contents.info,
    contents.quality,
    contents.batches,
    contents.copies,
    research.rates,
    research.evaluate,
    research.report,
    research.split,
    research.merge,
    research.agreement,
    files.relink,
    files.restore_,
]


def _app() -> typer.Typer:
    app = typer.Typer(
        help="Tick a few labels on your images; a model completes the matrix.\n\n"
        "`annotator [PATH]` opens the window on a project, a folder or an annotation file.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.command(hidden=True)(window)
    for command in COMMANDS:
        app.command(command.__name__.rstrip("_"))(command)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, it has a code page that lacks many letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    app = _app()
    arguments = sys.argv[1:]
    commands = {*typer.main.get_group(app).commands, "-h", "--help"} - {"window"}
    if arguments == ["--version"]:
        print(f"annotator {__version__}")
        return
    # A first word that is no command is a path, unless more follows: then it is a mistyped command.
    if not arguments or (len(arguments) == 1 and arguments[0] not in commands):
        arguments = ["window", *arguments]
    else:
        logging.basicConfig(format="Warning: %(message)s")
    try:
        app(arguments, prog_name="annotator")
    except AnnotatorError as error:
        is_long = isinstance(error, UnknownNames | NetworkUnavailable)
        gap = "\n" if is_long else " "
        sys.exit(f"Error: {error}{gap}{REMEDIES.get(type(error), '')}".strip())
    except MemoryError:
        sys.exit("Error: there is not enough memory.")
