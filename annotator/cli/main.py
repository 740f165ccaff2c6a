"""The `annotator` command. Other programs rely on these spellings."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from annotator import __version__
from annotator.cli import research  # noqa: F401  (adds its commands)
from annotator.cli.app import ProjectPath, app, names, option
from annotator.cli.terminal import warn, working
from annotator.formats.reading import AmbiguousMinusOne, MinusOne
from annotator.formats.registry import NAMES, WRITERS
from annotator.labels.answers import WHATS, What
from annotator.labels.errors import AnnotatorError, counted, some
from annotator.labels.matrix import Values
from annotator.labels.settings import Auxiliary, Method, Tagger, VisualVocabulary, encoder_name
from annotator.project import (
    ExportOptions,
    HoldsEstimates,
    ImportOptions,
    OverwritesSource,
    Project,
    Restorable,
    restore,
)

REMEDIES: dict[type, str] = {
    HoldsEstimates: "If you have checked them, add --accept-estimates.",
    OverwritesSource: "Choose another name, or add --overwrite.",
    Restorable: "`annotator restore PROJECT` brings back its backup.",
    AmbiguousMinusOne: "Add --minus-one no or --minus-one open.",
}


@app.command(hidden=True)
def window(path: Annotated[Path | None, typer.Argument()] = None) -> None:
    from annotator.ui.launch import launch

    launch(path)


@app.command()
def demo() -> None:
    """Open a partly answered project of synthetic pictures."""
    from annotator.demo.build import demo_project
    from annotator.ui.launch import launch

    with working("Drawing the demo's pictures"):
        path = demo_project()
    launch(path)


@app.command("import")
def import_(
    path: ProjectPath,
    source: Annotated[
        Path, typer.Argument(metavar="SOURCE", help="An annotation file, or a folder.")
    ],
    format: Annotated[
        str | None, option(f"{', '.join(NAMES)}; by default from the content.")
    ] = None,
    images: Annotated[Path | None, option("The folder that holds the named images.")] = None,
    absent: Annotated[
        Literal["no", "open"], option("What the source's unsaid cells mean.")
    ] = "open",
    author: Annotated[
        str | None, option("Whose answers these are; by default the file's name.")
    ] = None,
    what: Annotated[
        What | None, option("What a wide table's columns, or image flags, are.")
    ] = None,
    folder_categories: Annotated[bool, option("Use sub-folder names as categories.")] = True,
    accept_estimates: Annotated[
        bool, option("Import a table that this project completed.", "--accept-estimates")
    ] = False,
    defaults: Annotated[
        Literal["answers", "open"],
        option("What a tool's default values, such as unticked boxes, are."),
    ] = "answers",
    minus_one: Annotated[
        MinusOne | None, option("What -1 means in a table; with `no`, 0 is open.")
    ] = None,
    encoding: Annotated[
        str | None, option("Of a file that is not Unicode or Windows-1252.")
    ] = None,
) -> None:
    """Add an annotation file or a folder to a project, creating the project if needed."""
    options = ImportOptions(
        format,
        images,
        absent == "no",
        author,
        what,
        folder_categories,
        accept_estimates,
        defaults == "open",
        minus_one,
        encoding,
    )
    with Project(path, create=True) as project, working(f"Importing {source.name}"):
        changed = project.commit((read := project.read_source(source, options))[0])
        warnings = read[1]
        if altered := project.check_images().changed:
            listed = some(project.labels.images.name[altered].tolist())
            warnings.append(f"Changed since they were added: {listed}. See `annotator relink`.")
    warn(warnings)
    counts = project.info()
    parts = [counted(counts[f"{noun}s"], noun) for noun in ("image", "item", "attribute", "tag")]
    added = counted(sum(int((r.values >= 0).sum()) for r in read[0].records), "answer")
    done = f"Imported {source}, with {added}" if changed else f"Nothing new in {source}"
    print(f"{done}. {path} has {', '.join(parts)}.")


@app.command()
def analyse(
    path: ProjectPath,
    encoder: Annotated[str | None, option("A model's name or folder, or `classic`.")] = None,
    classifier: Annotated[str | None, option("A timm model, for ImageNet posteriors.")] = None,
    embeddings: Annotated[Path | None, option("An NPZ of your own `ids` and `vectors`.")] = None,
    scheduler: Annotated[str, option("The address of a Dask cluster to do the work on.")] = "",
) -> None:
    """Compute regions and embeddings, or store your own vectors."""
    if embeddings and (encoder or classifier or scheduler):
        raise AnnotatorError("--embeddings reads no pixels, so it goes with no other option.")
    with Project(path) as project:
        if embeddings:
            edit, warnings = project.read_vectors(embeddings)
            project.commit(edit)
            project.settings = replace(project.settings, encoder="")
            project.save_settings()
            warn(warnings)
            print(f"Stored {counted(sum(len(v.rows) for v in edit.vectors), 'vector')}.")
            return
        if encoder:
            project.settings = replace(project.settings, encoder=encoder_name(encoder))
        if classifier:
            project.settings = replace(project.settings, classifier=encoder_name(classifier))
        with working("Analysing") as update:
            for progress in project.analyse(scheduler):
                update(progress.stage, progress.done, progress.total)
        if progress.warning:
            warn([progress.warning])
        else:
            project.save_settings()
        files = project.labels.images.name
        warn(f"{files[image]}: {cause}" for image, cause in progress.problems.items())
        total = len(project.labels.images.live())
        print(f"Analysed {total - len(progress.problems):,} of {counted(total, 'image')}.")


@app.command()
def complete(
    path: ProjectPath,
    method: Annotated[Method | None, option("The model for attributes.")] = None,
    auxiliary: Annotated[Auxiliary | None, option("The source of auxiliary labels.")] = None,
    tagger: Annotated[Tagger | None, option("The model for tags.")] = None,
    vocabulary: Annotated[VisualVocabulary | None, option("What visual words are made of.")] = None,
    learn_from: Annotated[
        str | None, option("The splits to learn from, with commas between; or `all`.")
    ] = None,
) -> None:
    """Estimate the open cells, and save the options as the project's settings."""
    given: dict[str, Any] = {
        "method": method,
        "auxiliary": auxiliary,
        "tagger": tagger,
        "vocabulary": vocabulary,
    }
    with Project(path) as project:
        project.settings = replace(project.settings, **{k: v for k, v in given.items() if v})
        if learn_from is not None:
            splits = () if learn_from.lower() == "all" else names(learn_from)
            project.labels.refuse_unknown_splits(splits)
            project.settings = replace(project.settings, learn_from=splits)
        for what in WHATS:
            if len(project.labels.terms(what).live()):
                with working(f"Estimating {what}"):
                    estimates = project.estimates(what)
                warn(estimates.warnings)
                print(f"Estimated {what} from {estimates.basis}.")
            else:
                print(f"No {what} to estimate.")
        project.save_settings()


@app.command()
def export(
    path: ProjectPath,
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="The file to write; for labelme, a folder.")
    ],
    format: Annotated[
        str | None, option(f"{', '.join(WRITERS)}; by default from OUT's ending.")
    ] = None,
    what: Annotated[What, option("Which matrix.")] = "attributes",
    values: Annotated[Values, option("What the cells hold.")] = "completed",
    confirmed: Annotated[bool, option("Keep answers that only confirm an estimate.")] = True,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Leave less sure estimates empty.")
    ] = 0.0,
    sources: Annotated[bool, option("Say which values are not answers.", "--sources")] = False,
    overwrite: Annotated[
        bool, option("Allow replacing a file that was imported.", "--overwrite")
    ] = False,
    answers_only: Annotated[str, option("Splits that get no estimates, with commas between.")] = "",
) -> None:
    """Write the answers, the completed matrix or probabilities."""
    options = ExportOptions(
        what,
        values,
        format,
        confirmed,
        min_confidence,
        sources,
        overwrite,
        answers_only=names(answers_only),
    )
    with Project(path) as project, working(f"Exporting {out.name}"):
        exported = project.export(out, options)
    warn(exported.losses)
    print(f"Wrote {out}: {exported.summary}.")


@app.command()
def relink(
    path: ProjectPath,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to look.")],
    accept_changed: Annotated[
        bool, option("Also take files of the same name whose content differs.", "--accept-changed")
    ] = False,
) -> None:
    """Find images that were moved or renamed."""
    with Project(path) as project, working("Looking for images"):
        found = project.find_images(folder)
        lines = found.lines(project.labels)
        project.relink(found, accept_changed)
    print(*lines, sep="\n")
    if found.different and not accept_changed:
        warn(["Files with other content were not taken. --accept-changed takes them."])


@app.command("restore")
def restore_(path: ProjectPath) -> None:
    """Put the newest backup in the place of a damaged project file."""
    with working("Restoring"):
        done = restore(path)
    print(done)


@app.command()
def ask(
    path: ProjectPath,
    out: Annotated[Path, typer.Argument(metavar="OUT.csv", help="The table to write.")],
    count: Annotated[int, typer.Option(min=1, help="How many questions.")],
    what: Annotated[What, option("Which matrix.")] = "attributes",
    crops: Annotated[Path | None, option("A folder to write each item's picture to.")] = None,
) -> None:
    """Write the cells most worth answering as a long table, to fill in and import."""
    with Project(path) as project, working("Choosing questions"):
        asked, warnings = project.ask(out, what, count, crops)
    warn([*warnings, *[f"Only {counted(asked, 'cell')} can still be asked."] * (asked < count)])
    print(f"Wrote {out}: {counted(asked, 'question')}. Put 1, 0 or “can't tell” under value.")


@app.command()
def info(
    path: ProjectPath, as_json: Annotated[bool, option("Print JSON.", "--json")] = False
) -> None:
    """Count what a project holds."""
    with Project(path) as project:
        counts = project.info()
    print(
        json.dumps(counts) if as_json else "\n".join(f"{k:<12}{v:>12,}" for k, v in counts.items())
    )


def main() -> None:
    arguments = sys.argv[1:]
    commands = {*typer.main.get_group(app).commands, "-h", "--help"} - {"window"}
    if arguments == ["--version"]:
        print(f"annotator {__version__}")
        return
    # A first word that is no command is a path, unless more follows: then it is a mistyped command.
    if not arguments or (len(arguments) == 1 and arguments[0] not in commands):
        arguments = ["window", *arguments]
    try:
        app(arguments, prog_name="annotator")
    except AnnotatorError as error:
        sys.exit(f"Error: {error} {REMEDIES.get(type(error), '')}".strip())
    except MemoryError:
        sys.exit("Error: there is not enough memory.")
