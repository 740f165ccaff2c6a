"""The one front door to a project, for scripts, the command line and the window alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.errors import AnnotatorError
from annotator.common.levels import Levels
from annotator.common.tasks import Report
from annotator.exchange import relinking, team
from annotator.exchange.exporting.copies import write_copies
from annotator.exchange.exporting.frames import note_frame
from annotator.exchange.exporting.matrix import ExportResult, export_matrix
from annotator.exchange.exporting.options import ExportOptions
from annotator.exchange.exporting.questions import (
    AskOptions,
    QuestionTable,
    best_question_table,
    write_question_table,
)
from annotator.exchange.exporting.rates import grouping_named, rate_table
from annotator.exchange.exporting.targets import Targets
from annotator.exchange.importing.model import plan_start
from annotator.exchange.importing.options import ImportOptions
from annotator.exchange.importing.steps import (
    plan_import,
    plan_vectors,
    read_for_project,
    read_reference,
)
from annotator.features.messages import AnalysisProgress, NetworkUnavailable
from annotator.features.plan import AnalysisPlan, encoder_of
from annotator.features.tuning.job import TuningJob, TuningProgress
from annotator.formats.files.delimited import TableColumns
from annotator.formats.files.typed_tables import write_table
from annotator.formats.files.vectors import holds_vectors
from annotator.formats.shared.source import Source
from annotator.labels.copies import straddle_warning, worth_checking_splits
from annotator.labels.edit import Edit, PlannedEdit
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.settings import CLASSIC, OWN_VECTORS, encoder_name
from annotator.labels.start import start_in
from annotator.labels.views.cells import Cells
from annotator.labels.views.outgoing.matrix import Matrix
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.reference import Evaluation, evaluate
from annotator.objects.networks import OBJECT_SETTINGS, ObjectSettings
from annotator.project.pictures import replaced_since_analysis
from annotator.project.quality import Checking, Quality, advice, proven_so_far
from annotator.project.stored_project import StoredChange, StoredProject
from annotator.store.cache.saved_estimates import estimates_file, load_estimates, save_estimates
from annotator.store.export_log import ExportLog, personal_log
from annotator.store.files import reporting
from annotator.store.models.archive import GRAPH_SUFFIX, is_model, refuse_model_target
from annotator.store.models.card import ModelCard
from annotator.training.snapshot import Snapshot
from annotator.version import __version__

if TYPE_CHECKING:
    from annotator.features.feature_set import FeatureSet
    from annotator.objects.taught import TaughtFinder


class OpenProject(StoredProject):
    """A stored project, with all that can be done with it: exchange, teams and models."""

    # Files in and out

    def read(self, path: Path, options: ImportOptions) -> Source:
        """Read a file or folder as a `Source`, without changing the project."""
        return read_for_project(self.file, self.labels, path, options)

    def plan(self, path: Path, source: Source, options: ImportOptions) -> PlannedEdit:
        """The edit that imports what `read` has read."""
        return self._warned_of_encoder(plan_import(self.file, self.labels, path, source, options))

    def read_source(
        self, path: Path, options: ImportOptions, show: Callable[[Source], object] = id
    ) -> PlannedEdit:
        """The edit that imports anything, vectors and models too: `read` and `plan` at once."""
        if is_model(path):
            return self._warned_of_encoder(
                plan_start(self.file.folder, self.labels, self.settings, self.author, path)
            )
        if holds_vectors(path):
            return self.read_vectors(path)
        show(source := self.read(path, options))
        return self.plan(path, source, options)

    def read_vectors(self, path: Path) -> PlannedEdit:
        return self._warned_of_encoder(plan_vectors(self.labels, self.author, path))

    def _warned_of_encoder(self, planned: PlannedEdit) -> PlannedEdit:
        if planned.edit.vectors and self.settings.encoder:
            planned.warnings.append(
                f"The models now learn from these vectors instead of {self.settings.encoder}."
            )
        start = start_in(planned.edit)
        old = encoder_of(self.labels, self.settings)
        was_chosen = self.settings.encoder or self.labels.vectors
        if start and start.encoder != old and was_chosen:
            planned.warnings.append(
                f"The project now uses the model's encoder, {start.encoder}, instead of {old}."
            )
        return planned

    def commit_import(self, edit: Edit) -> Edit | None:
        committed = self.commit(edit)
        self.follow_import(edit)
        return committed

    def follow_import(self, edit: Edit) -> bool:
        """Use the vectors that an import brought, or its model's encoder. Says if it had either."""
        start = start_in(edit)
        if start or edit.vectors:
            encoder = start.encoder if start and start.encoder != OWN_VECTORS else ""
            self.settings = replace(self.settings, encoder=encoder)
            self.save_settings()
            self.keep_commits(start.commits if start else {})
        if start and any(levels := Levels.from_json(start.levels)):
            self.set_levels(levels)
        return bool(start or edit.vectors)

    @contextmanager
    def targets(self, overwrite: bool = False) -> Iterator[Targets]:
        """The places to write to. A read-only project logs what it writes in the user's own log."""
        with personal_log() if self.read_only else nullcontext(ExportLog(self.file)) as log:
            yield Targets(self.file.folder, self.labels, log, overwrite, self.settings.levels)

    def export(
        self,
        path: Path,
        options: ExportOptions,
        estimates: Mapping[SheetKind, Estimates] | None = None,
    ) -> ExportResult:
        """Write labels to a file. Without `estimates`, they are first brought up to date."""

        used: dict[SheetKind, Estimates] = {}

        def current(what: SheetKind) -> Estimates:
            used[what] = self.estimates_to_export(what, estimates[what] if estimates else None)
            return used[what]

        def vectors(what: SheetKind, rows: Ints) -> Floats | None:
            return self.feature_set().vectors_of(what, rows)

        with self.targets(options.overwrite) as targets:
            exported = export_matrix(targets, self.labels, current, vectors, path, options)
        proven = proven_so_far(self.checking.quality(used))
        if proven and (options.confidence or options.only or options.answers_only):
            proven += " That is of the whole completed table, and this export holds less."
        return exported._replace(proven=proven)

    def note_frame(self, shown: Matrix, headers: Iterable[str], learnt: list[str]) -> None:
        """Remember the estimates that a script was given, to know them if they are imported."""
        with self.targets() as targets:
            if targets.log:
                note_frame(targets.log, shown, headers, learnt)

    def estimates_to_export(self, what: SheetKind, current: Estimates | None = None) -> Estimates:
        """The `current` estimates, or else up-to-date ones. What checks have proven is learnt.

        In the latter, a picture that has changed since analysis has no features.
        """
        estimates = current or self.estimates(what)
        if not current:
            stale = replaced_since_analysis(self)
            is_stale = np.isin(self.labels.items.image, stale)
            rows = np.flatnonzero(is_stale) if what.has_items else stale
            estimates = replace(estimates, featureless=np.union1d(estimates.featureless, rows))
        if np.isin(self.labels.value_keys(what), estimates.learnt).all():
            return estimates
        return self.checking.quality({what: estimates}).with_proven(self.labels, what, estimates)

    # Questions and quality

    @cached_property
    def checking(self) -> Checking:
        return Checking(self)

    def all_estimates(self) -> dict[SheetKind, Estimates]:
        """The up-to-date estimates of each sheet that has fields or tags."""
        labels = self.labels
        return {what: self.estimates(what) for what in SheetKind if len(labels.value_keys(what))}

    def quality(self) -> Quality:
        return self.checking.quality(self.all_estimates())

    def questions(
        self, options: AskOptions, estimates: Mapping[SheetKind, Estimates] | None = None
    ) -> QuestionTable:
        """The next questions, with checks among them unless they are kept to some rows."""
        estimates = estimates or self.all_estimates()
        quality = self.checking.quality(estimates)
        self.checking.note(quality)
        self.checking.save_history()
        what = options.what or quality.next_sheet
        scope = SheetSlice.whole(self.labels, what, estimates.get(what, Estimates()))
        agenda = self.checking.agenda(quality, scope, options.count if options.only is None else 0)
        table = best_question_table(self.labels, agenda, options)
        table.warnings.extend(filter(None, map(advice, quality.of_sheet(what))))
        return table

    def ask(
        self, path: Path, options: AskOptions, crops: Path | None = None, overwrite: bool = False
    ) -> tuple[QuestionTable, list[str]]:
        """Write the next questions as a table. Returns it, and warnings."""
        with self.targets(overwrite) as targets:
            questions = partial(self.questions, options)
            return write_question_table(targets, self.labels, questions, path, crops)

    def rates(
        self, by: str | None, estimates: Mapping[SheetKind, Estimates] | None = None
    ) -> TableColumns:
        """The share of each option in each group, as a table."""
        grouping = grouping_named(self.labels, by)
        estimates = estimates or self.all_estimates()
        return rate_table(self.labels, estimates, self.checking.quality(estimates), grouping)

    def write_rates(self, path: Path, by: str | None, overwrite: bool) -> int:
        """Write that table, and return how many rows it has."""
        with self.targets(overwrite) as targets:
            targets.check_table(path, "rates")
            with targets.writing(path) as temporary:
                table = self.rates(by)
                if not len(table[0][1]):
                    raise AnnotatorError("Rates need items, and tags or a field to count in them.")
                write_table(temporary, table)
        return len(table[0][1])

    # Pictures

    def check_images(self) -> relinking.ImageCheck:
        return relinking.check_images(self.file, self.labels.images)

    def find_images(self, folder: Path) -> relinking.FoundImages:
        if not folder.is_dir():
            raise AnnotatorError(f"{folder}: no such folder.")
        return relinking.find_images(self.file, self.labels, folder)

    def store_relinking(self, found: relinking.FoundImages, accept_different: bool) -> StoredChange:
        """Point images at the files that were found, and remember those files' content."""
        unproven = found.by_name | (found.different if accept_different else {})
        with reporting(self.file.folder):
            contents = {image: relinking.fingerprint(path) for image, path in unproven.items()}
        files = found.by_content | unproven
        change = self.store(self.draft(relinking.relink, self.file.folder, files))
        # The edit is in the file, so it must reach the labels. The next check takes new contents.
        with suppress(AnnotatorError):
            self.file.set_fingerprints(contents)
        return change

    def relink(self, found: relinking.FoundImages, accept_different: bool) -> Edit | None:
        return self.apply(self.store_relinking(found, accept_different))

    def evaluate(
        self,
        path: Path,
        what: SheetKind,
        options: ImportOptions,
        estimates: Estimates | None = None,
    ) -> Evaluation:
        """Compare the open cells' estimates with the answers in a reference file."""
        truth = read_reference(self.file, self.labels, path, what, options)
        cells = self.cells(what, estimates or self.estimates(what))
        result = evaluate(cells, truth[np.ix_(cells.rows, cells.columns)])
        if not result.cells:
            raise AnnotatorError(f"{path}: it answers none of the project's open cells of {what}.")
        return result

    # Teams

    def split(self, folder: Path, people: Sequence[str], overlap: float) -> dict[Path, int]:
        """Write a part of the project for each person. Returns each part's number of items."""
        return team.split(self.file, self.labels, folder, people, overlap)

    def plan_merge(self, others: Sequence[Path]) -> PlannedEdit:
        return team.plan_merge(self.file, self.labels, self.author, others)

    # Analysis and models

    def analysis_plan(self) -> AnalysisPlan:
        return AnalysisPlan.of(self.path, self.labels, self.revision, self.settings)

    def feature_set(self) -> "FeatureSet":
        """What analysis has found so far."""
        # Imported late, since it needs SciPy, which the window can do without.
        from annotator.features.feature_set import FeatureSet

        return FeatureSet.load(self.analysis_plan())

    def snapshot(self, what: SheetKind) -> Snapshot:
        return Snapshot.of(self.labels, what, self.revision, self.settings)

    def analyse(self, scheduler: str = "") -> Iterator[AnalysisProgress]:
        """Analyse the images, yielding progress: here, or on the Dask cluster at `scheduler`."""
        # Imported late, like the learners: the window's process must never load them.
        from annotator.features.analysis import Analyser
        from annotator.features.cluster import cluster_pool
        from annotator.features.pools import local_pool

        with cluster_pool(scheduler) if scheduler else local_pool() as pool:
            for progress in Analyser(pool).run(self.analysis_plan()):
                self.keep_commits(progress.commits)
                yield progress

    def analyse_all(self, report: Report, scheduler: str = "") -> AnalysisProgress:
        """Analyse to the end, and return how that went."""
        for progress in self.analyse(scheduler):
            report(progress.stage, progress.done, progress.total)
        return progress

    def analyse_with(
        self, encoder: str | None, classifier: str | None, scheduler: str, report: Report
    ) -> tuple[int, list[str]]:
        """Analyse, and keep the named models as settings.

        Returns how many images cannot be read, and warnings.
        """
        if encoder:
            self.settings = replace(self.settings, encoder=encoder_name(encoder))
        if classifier:
            self.settings = replace(self.settings, classifier=encoder_name(classifier))
        progress = self.analyse_all(report, scheduler)
        self.save_settings()
        names = self.labels.images.name
        unread = [f"{names[image]}: {cause}" for image, cause in progress.problems.items()]
        warnings = unread.copy()
        if worth_checking_splits(self.labels):
            warnings += filter(None, [straddle_warning(self.labels, self.find_copies(report))])
        return len(unread), warnings

    def find_copies(self, report: Report) -> list[Ints]:
        """Groups of items that show the same picture."""
        from annotator.features.copies import find_copies

        return find_copies(self.analysis_plan(), report)

    def write_copies(self, path: Path, groups: list[Ints], overwrite: bool = False) -> None:
        with self.targets(overwrite) as targets:
            write_copies(targets, self.labels, path, groups)

    def train(
        self, path: Path, report: Report, overwrite: bool = False
    ) -> tuple[ModelCard, list[str]]:
        """Write a model file or, by its ending, an ONNX graph. Returns its card and warnings."""
        from annotator.model.fitting import fit_project
        from annotator.model.saving import save_fitted

        refuse_model_target(path)
        with self.targets(overwrite) as targets:
            targets.check(path)
            if encoder_of(self.labels, self.settings) != OWN_VECTORS:
                self.analyse_all(report)
            finder, warnings = self._taught_finder(path, report)
            report("fitting", 0, 0)
            fitted = fit_project(self.labels, self.settings, self.feature_set(), finder)
            report(f"writing {path.name}", 0, 0)
            with targets.writing(path) as temporary:
                return fitted.card, save_fitted(temporary, fitted) + warnings

    def _taught_finder(self, path: Path, report: Report) -> "tuple[TaughtFinder, list[str]]":
        """Also returns warnings."""
        from annotator.objects.taught import NO_FINDER, teach_finder

        # Finding takes networks, which such a project may have chosen to do without.
        has_networks = encoder_of(self.labels, self.settings) not in (CLASSIC, OWN_VECTORS)
        if not has_networks or path.suffix.lower() == GRAPH_SUFFIX:
            return NO_FINDER, []
        settings = ObjectSettings.from_json(self.remembered(OBJECT_SETTINGS))
        try:
            return teach_finder(self.analysis_plan(), self.labels, settings, report), []
        except AnnotatorError as error:
            return NO_FINDER, [f"The model will not find objects by itself. {error}"]

    def tuning_job(self) -> TuningJob:
        """What the encoder would be tuned on. Raises an error that says why, if it cannot be."""
        if self.read_only:
            raise AnnotatorError(f"{self.path}: a read-only project cannot keep a tuned encoder.")
        return TuningJob.of(self.labels, self.settings)

    def tune(self, job: TuningJob) -> Iterator[TuningProgress]:
        """Tune the encoder, and save that in the settings. `analyse` then applies it."""
        from annotator.features.pools import local_pool
        from annotator.features.tuning.run import tune

        with local_pool() as pool:
            name = yield from tune(self.analysis_plan(), job, pool)
        self.settings = replace(self.settings, tuning=name, use_tuning=True)
        self.save_settings()

    def estimates(self, what: SheetKind) -> Estimates:
        """A sheet's up-to-date estimates: from the cache, or else fitted now."""
        if saved := self.saved_estimates(what):
            return saved
        from annotator.training.learner import train

        plan = self.analysis_plan()
        # Tags and names may have come after the analysis.
        is_analysed = plan.encoder == OWN_VECTORS or bool(self.cache.files())
        wants_regions = plan.with_regions and not what.has_items and is_analysed
        if plan.phrases or wants_regions:
            from annotator.features.analysis import Analyser
            from annotator.features.pools import local_pool

            # Without the encoder, the rows that it has not seen stay without features.
            with local_pool() as pool, suppress(NetworkUnavailable):
                analyser = Analyser(pool)
                list(analyser.read_names(plan))
                list(analyser.describe_regions(plan) if wants_regions else ())
        # Taken first, since a window's analysis may fill the cache meanwhile.
        stamp = self._stamp()
        _, estimates = train(self.feature_set(), self.snapshot(what))
        with suppress(AnnotatorError):
            save_estimates(self.cache.folder, what, estimates, stamp)
        return estimates

    def cells(self, what: SheetKind, estimates: Estimates) -> Cells:
        """The cells of a sheet's live terms, for all the rows that are learnt from."""
        labels = self.labels
        return Cells(labels, what, estimates, labels.rows(what), labels.terms(what).live())

    def saved_estimates(self, what: SheetKind, outdated_too: bool = False) -> Estimates | None:
        """A sheet's estimates from the cache, if they are still up to date or any will do."""
        if not estimates_file(self.cache.folder, what).exists():
            return None
        saved = load_estimates(self.cache.folder, what, self._stamp(), self.revision, outdated_too)
        # Rows and columns are only ever added, so larger ones are of a file that has been replaced.
        fits = (
            saved and np.less_equal(saved.values.shape, self.labels.sheets[what].values.shape).all()
        )
        return saved if fits else None

    def save_estimates(self, what: SheetKind, estimates: Estimates, are_current: bool) -> None:
        save_estimates(self.cache.folder, what, estimates, self._stamp() if are_current else "")

    def _stamp(self) -> str:
        return repr((__version__, self.file.state, self.settings, self.cache.state()))
