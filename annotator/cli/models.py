"""The commands that run analysis and the models."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from annotator.cli.arguments import Batch, Overwrite, ProjectPath, names, option
from annotator.cli.terminal import warn, working
from annotator.common.errors import AnnotatorError
from annotator.common.levels import typed_numbers
from annotator.common.wording import counted
from annotator.labels.kinds import SheetKind
from annotator.labels.settings import TEXT_ENCODER, Auxiliary, Method, Tagger, VisualVocabulary
from annotator.labels.splits import ALL_SPLITS
from annotator.labels.views.batches import batch_rows
from annotator.labels.views.outgoing.withheld import withheld
from annotator.project import (
    AskOptions,
    OpenProject,
)
from annotator.project.summaries import tuning_verdict


def analyse(
    path: ProjectPath,
    encoder: Annotated[
        str | None,
        option(f"`classic`, a folder, or a model such as {TEXT_ENCODER}."),
    ] = None,
    classifier: Annotated[str | None, option("A timm model, for ImageNet posteriors.")] = None,
    embeddings: Annotated[Path | None, option("An NPZ of your own `ids` and `vectors`.")] = None,
    scheduler: Annotated[str, option("The address of a Dask cluster to do the work on.")] = "",
    range: Annotated[
        str | None,
        option("The values of deep pictures that are black and white: `0,4095`, `auto` or `each`."),
    ] = None,
    bands: Annotated[
        str | None, option("Their bands to show as red, green and blue: `4,1,2`, one, or `auto`.")
    ] = None,
) -> None:
    """Describe the pictures, or store your own vectors."""
    if embeddings and (encoder or classifier or scheduler or range or bands):
        raise AnnotatorError("--embeddings reads no pixels, so it goes with no other option.")
    with OpenProject(path) as project:
        if embeddings:
            edit, warnings = project.read_vectors(embeddings)
            project.commit_import(edit)
            warn(warnings)
            print(f"Stored {counted(sum(len(v.rows) for v in edit.vectors), 'vector')}.")
            return
        levels = project.settings.levels
        project.set_levels(levels.changed(typed_numbers(range), typed_numbers(bands)))
        with working("Analysing") as report:
            unread, warnings = project.analyse_with(encoder, classifier, scheduler, report)
        warn(warnings)
        total = len(project.labels.images.live())
        print(f"Analysed {total - unread:,} of {counted(total, 'image')}.")
        for line in project.settings.levels.lines():
            print(line)


def complete(
    path: ProjectPath,
    method: Annotated[Method | None, option("The model for attributes.")] = None,
    auxiliary: Annotated[Auxiliary | None, option("The source of auxiliary labels.")] = None,
    tagger: Annotated[Tagger | None, option("The model for tags.")] = None,
    vocabulary: Annotated[VisualVocabulary | None, option("What visual words are made of.")] = None,
    learn_from: Annotated[
        str | None,
        option(
            "The splits to learn from, with commas between; "
            "`all`; or `auto`, for all but test and validation."
        ),
    ] = None,
    ignore_details: Annotated[
        str | None, option("The details not to learn from, with commas between; '' for none.")
    ] = None,
    tune: Annotated[
        bool | None,
        option(
            "First tune the encoder on the answers; or stop using a tuned one.", "--tune/--no-tune"
        ),
    ] = None,
) -> None:
    """Estimate the open cells, and save the options as the project's settings."""
    given: dict[str, Any] = {
        "method": method,
        "auxiliary": auxiliary,
        "tagger": tagger,
        "vocabulary": vocabulary,
    }
    with OpenProject(path) as project:
        project.settings = replace(project.settings, **{k: v for k, v in given.items() if v})
        if learn_from is not None:
            splits = {"auto": (), "all": ALL_SPLITS}.get(learn_from.lower(), names(learn_from))
            project.labels.refuse_unknown_splits(() if splits == ALL_SPLITS else splits)
            project.settings = replace(project.settings, learn_from=splits)
        if ignore_details is not None:
            project.ignore_details(names(ignore_details))
        if tune is False:
            project.settings = replace(project.settings, use_tuning=False)
        elif tune:
            _tune(project)
        for what in SheetKind:
            if len(project.labels.value_keys(what)):
                with working(f"Estimating {what}"):
                    estimates = project.estimates_to_export(what).without_blind_guesses()
                warn(estimates.warnings)
                warn(withheld(project.labels, what, estimates, project.labels.rows(what)))
                print(f"Estimated {what} from {estimates.basis}.")
                if tune and what.has_items:
                    print(tuning_verdict(project.labels, estimates))
            else:
                print(f"No {what} to estimate.")
        project.save_settings()


def _tune(project: OpenProject) -> None:
    """Tune the encoder, and have it look at every item."""
    job = project.tuning_job()
    with working("Tuning") as update:
        for progress in project.tune(job):
            update(*progress)
        project.analyse_all(update)


def ask(
    path: ProjectPath,
    out: Annotated[Path, typer.Argument(metavar="OUT.csv", help="The table to write.")],
    count: Annotated[int, typer.Option(min=1, help="How many questions.")],
    what: Annotated[
        SheetKind | None,
        option("Which matrix; by default the fields, and once they are done the tags."),
    ] = None,
    crops: Annotated[Path | None, option("A folder to write each item's picture to.")] = None,
    fields: Annotated[
        bool, option("Ask for whole fields. This is the default.", "--fields")
    ] = True,
    second_looks: Annotated[
        bool, option("Also ask again about doubtful answers.", "--second-looks")
    ] = False,
    batch: Batch = "",
    overwrite: Overwrite = False,
) -> None:
    """Write the next questions, with checks among them, as a table to fill in and import."""
    with OpenProject(path) as project, working("Choosing questions"):
        only = batch_rows(project.labels, batch) if batch else None
        table, warnings = project.ask(
            out, AskOptions(what, count, second_looks, only), crops, overwrite
        )
    asked = len(table.rows)
    what = table.what
    if asked < count:
        warnings.append(f"Only {counted(asked, 'question')} can still be asked.")
    warn(warnings)
    wanted = "one of the options" if what.has_items else "yes, no"
    print(f"Wrote {out}: {counted(asked, 'question')}. Put {wanted} or “can't tell” under value.")
    if second_looks:
        print("Rows with an “answer to check” are second looks: repeat it, or correct it.")
