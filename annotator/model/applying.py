"""Applies a model file to a folder or an annotation file, and writes the result in any format."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Report
from annotator.common.wording import counted, first_few
from annotator.exchange.exporting.matrix import ExportResult, export_matrix
from annotator.exchange.exporting.options import ExportOptions
from annotator.exchange.exporting.targets import Targets
from annotator.exchange.importing.options import ImportOptions
from annotator.exchange.importing.steps import plan_import, plan_vectors, read_for_project
from annotator.features.cluster import cluster_pool
from annotator.features.plan import AnalysisPlan
from annotator.features.pools import Pool, local_pool
from annotator.formats.files.listing import IMAGE_SUFFIXES
from annotator.formats.files.vectors import holds_vectors, read_vectors
from annotator.formats.npz import MATLAB, NPZ
from annotator.formats.registry import WRITERS, writer_name
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.settings import Settings
from annotator.labels.tables import NONE
from annotator.model.finding import find_on_bare_pictures
from annotator.model.loaded import ModelAddress, loaded_model
from annotator.model.picture_run import PictureRun
from annotator.model.results import Results
from annotator.store.cache.row_store import RowStore
from annotator.store.export_log import personal_log
from annotator.store.files import reporting
from annotator.store.models.archive import ModelArchive
from annotator.store.opening import create_project_file
from annotator.store.project_file import ProjectFile

MOST_NAMED = 20


@dataclass(frozen=True)
class ApplyOptions:
    images: Path | None = None
    scheduler: str = ""
    embeddings: Path | None = None
    format: str | None = None
    what: SheetKind | None = None
    overwrite: bool = False
    fill: bool = False
    encoding: str | None = None
    find: bool = True
    """Whether a model that finds objects does so on the pictures that have none."""


def apply_model(
    model: Path, source: Path, out: Path, options: ApplyOptions, report: Report
) -> ExportResult:
    if model.is_dir() or model.suffix.lower() == ".annot":
        raise AnnotatorError(f"{model}: not a model file. Name one that `train` wrote first.")
    archive = ModelArchive(model)
    address = ModelAddress.of(archive)
    export = _export_options(archive, out, options)
    what = export.what or ATTRIBUTES
    results = Results(archive, options.fill)
    labels = results.labels
    with (
        TemporaryDirectory(prefix="annotator-") as folder,
        closing(_blank_project(folder)) as file,
        personal_log() as log,
    ):
        warnings = _add_rows(file, labels, source, options, archive.card.details)
        targets = Targets(file.folder, labels, log, options.overwrite, archive.card.levels)
        targets.check(out)
        results.make_room()
        warnings += results.lacking_details() if archive.card.width else []
        settings = Settings(encoder=address.encoder, levels=archive.card.levels)
        plan_now = partial(AnalysisPlan.of, file.path, labels, 0, settings)
        if archive.card.needs_vectors:
            warnings += _judge_vectors(archive, address, plan_now(), results)
        elif options.embeddings or holds_vectors(source):
            raise AnnotatorError(f"{model}: it was learnt from pictures, so it takes no vectors.")
        with RowStore(out.absolute().with_name(f"{out.absolute().name}-progress")) as journal:
            try:
                if not archive.card.needs_vectors:
                    report("loading the model", 0, 0)
                    scheduler = options.scheduler
                    with cluster_pool(scheduler) if scheduler else local_pool() as pool:
                        if archive.card.finds and options.find and what.has_items:
                            steps = find_on_bare_pictures(
                                address, plan_now(), results, journal, pool
                            )
                            for done, total in steps:
                                report("finding objects", done, total)
                        run = PictureRun(address, plan_now(), results, journal)
                        warnings += _judge_pictures(run, labels, pool, report)
            finally:
                if journal.is_empty():
                    journal.delete()
            unfamiliar = results.unfamiliar(what)
            if bare := results.without_objects:
                warnings.append(f"No object was found on {first_few(bare)}.")
            elif np.isnan(unfamiliar).all():
                hint = " Name their folder with --images." if source.is_file() else ""
                if not archive.card.width:
                    raise AnnotatorError(
                        f"{source}: it needs a column {first_few(archive.card.details)}."
                    )
                raise AnnotatorError(f"{source}: none of its pictures can be read.{hint}")
            report(f"writing {out.name}", 0, 0)
            estimates, flag = results.finish(what)
            export = replace(export, flag=flag)
            written = export_matrix(
                targets, labels, estimates.__getitem__, lambda *_: None, out, export
            )
            journal.delete()
    judged = counted(int(np.isfinite(unfamiliar).sum()), what.row_noun)
    summary = f"estimates for {judged}, {int(np.nansum(unfamiliar)):,} of them unfamiliar"
    return ExportResult(summary, warnings + written.warnings)


def _blank_project(folder: str) -> ProjectFile:
    """Imports and exports need a project's file, to tell paths from. No label reaches this one."""
    path = Path(folder).resolve() / "apply.annot"
    create_project_file(path)
    return ProjectFile(path)


def _export_options(archive: ModelArchive, out: Path, options: ApplyOptions) -> ExportOptions:
    """Confidences where the format can hold them, and elsewhere a list of the estimated values."""
    name = writer_name(out, options.format)
    writer = WRITERS[name]
    card = archive.card
    if not writer.holds_items or writer.sheets in ("neither", "tags"):
        raise AnnotatorError(
            f"{out}: {name} cannot hold a model's results. Name a table, such as a .csv file."
        )
    if out.is_dir() and not writer.makes_folder:
        raise AnnotatorError(f"{out}: is a folder. Name the file to write.")
    if not out.absolute().parent.is_dir():
        raise AnnotatorError(f"{out.parent}: no such folder.")
    if out.resolve() == archive.path.resolve():
        raise AnnotatorError(f"{out}: this is the model. Choose another name.")
    by_field = writer.holds_fields != "no"
    what = options.what or (ATTRIBUTES if card.field_columns or by_field else TAGS)
    if what is TAGS and not card.tag_columns:
        raise AnnotatorError(f"{archive.path}: it has learnt no tags.")
    has_chances = writer.holds_fields == "confidences" or name in (NPZ.name, MATLAB.name)
    return ExportOptions(
        what,
        "probabilities" if has_chances else "completed",
        name,
        fill=options.fill,
    )


def _add_rows(
    file: ProjectFile, labels: Labels, path: Path, options: ApplyOptions, details: tuple[str, ...]
) -> list[str]:
    """Give the labels the source's items, answers and vectors. Returns warnings."""
    warnings = []
    vectors = options.embeddings
    if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file():
        raise AnnotatorError(f"{path}: one picture. Name its folder, or a table that lists it.")
    if holds_vectors(path):
        vectors = path
        with reporting(path):
            ids = read_vectors(path)[0]
        draft = Draft(labels, "")
        # Each stands for an image too, since tags belong to images.
        draft.add("items", len(ids), id=ids, image=draft.add("images", len(ids), name=ids))
        labels.apply(draft.edit)
    else:
        reading = ImportOptions(
            images=options.images,
            folder_categories=False,
            extend=True,
            encoding=options.encoding,
            details=details,
        )
        source = read_for_project(file, labels, path, reading)
        labels.apply(plan_import(file, labels, path, source, reading).edit)
        warnings += source.warnings
    if not len(labels.items) and not len(labels.images):
        raise AnnotatorError(f"{path}: it names no pictures or items.")
    if vectors:
        edit, notes = plan_vectors(labels, "", vectors)
        labels.apply(edit)
        warnings += notes
    return warnings


def _judge_vectors(
    archive: ModelArchive, address: ModelAddress, plan: AnalysisPlan, results: Results
) -> list[str]:
    if not plan.vectors and archive.card.width:
        raise AnnotatorError(
            f"{archive.path}: it was learnt from supplied vectors, not from pictures. Give vectors "
            f"of the same kind, {archive.card.width:,} numbers each, with --embeddings."
        )
    lacking = results.judge_vectors(loaded_model(address).models, plan)
    noun = "vector" if archive.card.width else "details"
    return [f"No {noun}, so no estimates, for {first_few(lacking)}."] if lacking else []


def _judge_pictures(run: PictureRun, labels: Labels, pool: Pool, report: Report) -> list[str]:
    for done in run.run(pool):
        report("applying", done, len(labels.images))
    problems = sorted(run.problems.items())
    warnings = [
        f"{labels.images.name[image]}: {cause}, so its values are empty."
        for image, cause in problems[:MOST_NAMED]
    ]
    if len(problems) > MOST_NAMED:
        warnings.append(f"{counted(len(problems) - MOST_NAMED, 'more picture')} cannot be read.")
    if loose := labels.items.id[labels.items.image == NONE].tolist():
        warnings.append(f"No picture is named, so there are no estimates, for {first_few(loose)}.")
    if run.resumed:
        warnings.append(f"Resumed: {counted(run.resumed, 'picture')} had been done already.")
    return warnings
