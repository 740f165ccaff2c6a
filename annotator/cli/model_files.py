"""The commands that save a model file, and apply one."""

from pathlib import Path
from typing import Annotated

import typer

from annotator.cli.arguments import Encoding, Fill, Overwrite, ProjectPath, option
from annotator.cli.contents import print_quality
from annotator.cli.terminal import warn, working
from annotator.labels.kinds import SheetKind
from annotator.project import OpenProject
from annotator.project.file_kinds import WRITABLE_FORMATS


def train(
    path: ProjectPath,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="NAME.model, or NAME.onnx.")],
    overwrite: Overwrite = False,
) -> None:
    """Save what the project has learnt, to apply it to other pictures."""
    with OpenProject(path) as project, working("Training") as report:
        card, warnings = project.train(out, report, overwrite)
    warn(warnings)
    print(f"Wrote {out}: {card.summary}.")
    print_quality(card)


def apply(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `train` wrote.")],
    source: Annotated[
        Path, typer.Argument(metavar="SOURCE", help="A folder, or an annotation file.")
    ],
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="The file to write; for labelme, a folder.")
    ],
    images: Annotated[Path | None, option("The folder that holds the named images.")] = None,
    scheduler: Annotated[str, option("The address of a Dask cluster to do the work on.")] = "",
    embeddings: Annotated[
        Path | None, option("An NPZ of `ids` and `vectors`, for a model of your own vectors.")
    ] = None,
    format: Annotated[
        str | None, option(f"{', '.join(WRITABLE_FORMATS)}; by default from OUT's ending.")
    ] = None,
    what: Annotated[SheetKind | None, option("`tags` gives each tag a column.")] = None,
    overwrite: Overwrite = False,
    fill: Fill = False,
    encoding: Encoding = None,
    no_find: Annotated[
        bool, option("Take each bare picture as one item, and find no objects on it.", "--no-find")
    ] = False,
) -> None:
    """Estimate the fields and tags of new pictures with a model file, without a project."""
    from annotator.project.model_files import ApplyOptions, apply_model

    options = ApplyOptions(
        images, scheduler, embeddings, format, what, overwrite, fill, encoding, not no_find
    )
    with working("Applying") as report:
        applied = apply_model(model, source, out, options, report)
    warn(applied.warnings)
    print(f"Wrote {out}: {applied.summary}.")
