"""The commands that move labels in and out of a project, and look after its files."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from annotator.cli.arguments import Batch, Encoding, Fill, Overwrite, ProjectPath, names, option
from annotator.cli.terminal import warn, working
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.labels.edits.field_answers import answers_in
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.start import start_in
from annotator.labels.views.batches import batch_names, batch_rows
from annotator.labels.views.outgoing.matrix import Values
from annotator.project import (
    ExportOptions,
    ImportOptions,
    OpenProject,
    restore,
)
from annotator.project.file_kinds import (
    READABLE_FORMATS,
    ROLES,
    WRITABLE_FORMATS,
    Defaults,
    MinusOne,
    Source,
    added_clues,
    describe_columns,
)


def import_(
    path: ProjectPath,
    source: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE", help="An annotation file, a schema, a model, or a folder."
        ),
    ],
    format: Annotated[
        str | None, option(f"{', '.join(READABLE_FORMATS)}; by default from the content.")
    ] = None,
    images: Annotated[Path | None, option("The folder that holds the named images.")] = None,
    absent: Annotated[
        Literal["no", "open"], option("What the source's unsaid cells mean.")
    ] = "open",
    author: Annotated[
        str | None, option("Whose answers these are; by default the file's name.")
    ] = None,
    what: Annotated[
        SheetKind | None, option("What a wide table's columns, or image flags, are.")
    ] = None,
    folder_categories: Annotated[bool, option("Use sub-folder names as categories.")] = True,
    accept_estimates: Annotated[
        bool, option("Take the estimates in an export as answers too.", "--accept-estimates")
    ] = False,
    only_changes: Annotated[
        bool, option("It is an export without its marks: take what differs.", "--only-changes")
    ] = False,
    hints: Annotated[
        bool, option("The file is another model's opinion, and holds no answers.", "--hints")
    ] = False,
    extend: Annotated[
        bool, option("Add a table's unknown options, fields and ids.", "--extend")
    ] = False,
    replace: Annotated[
        bool, option("Let this file's answers overrule those of other files.", "--replace")
    ] = False,
    defaults: Annotated[
        Defaults,
        option("What a tool's default values are; `auto` takes those that somebody has seen."),
    ] = "auto",
    minus_one: Annotated[
        MinusOne | None, option("What -1 means in a table; with `no`, 0 is open.")
    ] = None,
    encoding: Encoding = None,
    column: Annotated[
        list[str] | None,
        option(f"HEADER=ROLE says what a table's column is: {', '.join(ROLES)}. May be repeated."),
    ] = None,
) -> None:
    """Add annotations, a schema, a model or a folder to a project, creating it if needed."""
    options = ImportOptions(
        format,
        images,
        absent == "no",
        author,
        what,
        folder_categories,
        accept_estimates,
        only_changes,
        extend,
        replace,
        defaults,
        minus_one,
        encoding,
        columns=tuple(map(_header_and_role, column or ())),
        hints=hints,
    )
    with OpenProject(path, create=True) as project, working(f"Importing {source.name}"):
        earlier_batches = batch_names(project.labels)
        edit, warnings = project.read_source(source, options, _print_columns)
        changed = project.commit_import(edit)
        if altered := project.check_images().changed:
            listed = first_few(project.labels.images.name[altered].tolist())
            warnings.append(f"Changed since they were added: {listed}. See `annotator relink`.")
    warn(warnings)
    counts = project.info()
    parts = [counted(counts[f"{noun}s"], noun) for noun in ("image", "item", "field", "tag")]
    added = counted(answers_in(edit, project.labels), "answer")
    added += f" and {clues}" if (clues := added_clues(edit)) else ""
    done = f"Imported {source}, with {added}" if changed else f"Nothing new in {source}"
    if start_in(edit):
        done = f"Started from {source}"
    print(f"{done}. {path} has {', '.join(parts)}.")
    for name in batch_names(project.labels) if earlier_batches else ():
        if name not in earlier_batches:
            items = batch_rows(project.labels, name)[ATTRIBUTES]
            print(f"The new batch “{name}” has {counted(len(items), 'item')}.")


def _header_and_role(text: str) -> tuple[str, str]:
    header, _, role = text.rpartition("=")
    if not header:
        raise AnnotatorError(f"--column takes HEADER=ROLE, not “{text}”.")
    return header, role.strip()


def _print_columns(source: Source) -> None:
    if line := describe_columns(source):
        print(f"Columns: {line}. --column changes that.", file=sys.stderr)


def export(
    path: ProjectPath,
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="The file to write; for labelme, a folder.")
    ],
    format: Annotated[
        str | None, option(f"{', '.join(WRITABLE_FORMATS)}; by default from OUT's ending.")
    ] = None,
    what: Annotated[SheetKind | None, option("Which matrix; by default all that fits.")] = None,
    values: Annotated[Values, option("What the cells hold.")] = "completed",
    confirmed: Annotated[bool, option("Keep answers that only confirm an estimate.")] = True,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Leave less sure estimates empty.")
    ] = 0.0,
    sources: Annotated[bool, option("Mark the values that are not answers.")] = True,
    fill: Fill = False,
    overwrite: Overwrite = False,
    answers_only: Annotated[str, option("Splits that get no estimates, with commas between.")] = "",
    fields: Annotated[bool, option("A column for each field, or else for each option.")] = True,
    batch: Batch = "",
) -> None:
    """Write the answers, the completed table, probabilities or the schema."""
    with OpenProject(path) as project, working(f"Exporting {out.name}"):
        options = ExportOptions(
            what,
            values,
            format,
            confirmed,
            min_confidence,
            sources,
            overwrite,
            only=batch_rows(project.labels, batch) if batch else None,
            answers_only=names(answers_only),
            fields=fields,
            fill=fill,
        )
        exported = project.export(out, options)
    warn(exported.warnings)
    print(f"Wrote {out}: {exported.summary}. {exported.proven}".strip())


def relink(
    path: ProjectPath,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to look.")],
    accept_changed: Annotated[
        bool, option("Also take files of the same name whose content differs.", "--accept-changed")
    ] = False,
) -> None:
    """Find images that were moved or renamed."""
    with OpenProject(path) as project, working("Looking for images"):
        found = project.find_images(folder)
        lines = found.lines(project.labels)
        project.relink(found, accept_changed)
    print(*lines, sep="\n")
    if found.different and not accept_changed:
        warn(["Files with other content were not taken. --accept-changed takes them."])


def restore_(
    path: ProjectPath,
    backup: Annotated[str, option("An older backup's name or date, such as 2026-12-24.")] = "",
) -> None:
    """Put the newest backup, or an older one, in the place of a project file."""
    with working("Restoring"):
        done = restore(path, backup)
    print(done)
