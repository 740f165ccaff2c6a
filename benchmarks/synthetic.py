"""Large made-up projects. Their images are links to aPascal's photos."""

import shutil
from pathlib import Path

import numpy as np
from common import SCRATCH, fresh_project

from annotator.common.arrays import Floats, Ints
from annotator.common.aspects import MEANS, SWATCH_SIDE, Details
from annotator.labels.clues.hints import Hints, add_hints
from annotator.labels.edit import Vectors
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.field_operations import add_options
from annotator.labels.fields.details import TABLE
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.natives import with_native
from annotator.labels.records import How
from annotator.labels.settings import QUICK_ENCODER, Settings
from annotator.labels.tables import NONE
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.logits import sigmoid
from annotator.project import OpenProject
from annotator.store.cache.analysis_cache import WHOLE, AnalysisResults, FileState
from annotator.store.cache.saved_estimates import estimates_file

CATEGORIES = 20
CAUSES = 32
CHOICE = "choice"
OPTIONS = 8
QUESTIONS_A_TABLE = 2000
FOLDER = 1000
SUPPLIED_WIDTH = 256
LAYER_WIDTH = 384


def linked_paths(data: Path, count: int) -> list[str]:
    photos = sorted((data / "apascal" / "images").iterdir())
    links = SCRATCH / "links"
    shutil.rmtree(links, ignore_errors=True)
    (links / "0").mkdir(parents=True)
    for number in range(FOLDER):
        (links / "0" / f"{number}.jpg").symlink_to(photos[number % len(photos)])
    for number in range(1, count // FOLDER):
        (links / str(number)).symlink_to("0")
    return [f"links/{row // FOLDER}/{row % FOLDER}.jpg" for row in range(count)]


class MadeUp:
    """Items with hidden causes, from which their attributes, vectors and texts follow."""

    def __init__(self, data: Path, count: int, attributes: int = 100) -> None:
        self.random = np.random.default_rng(0)
        self.paths = linked_paths(data, count)
        self.rows = np.arange(count)
        self.kinds = self.random.integers(CATEGORIES, size=count)
        self.causes = self._noise(count, CAUSES) + self._noise(CATEGORIES, CAUSES)[self.kinds]
        self.effects = 0.4 * self._noise(attributes, CAUSES)
        self.names = [f"attribute {number}" for number in range(attributes)]

    def _noise(self, *shape: int) -> Floats:
        return self.random.standard_normal(shape, np.float32)

    def _seen(self, rows: Ints, mixing: Floats) -> Floats:
        return self.causes[rows] @ mixing + 2 * self._noise(len(rows), mixing.shape[1])

    def logits(self, rows: Ints, column: int) -> Floats:
        return self.causes[rows] @ self.effects[column] - 4

    def project(self, name: str, details: int = 0) -> OpenProject:
        """With a tenth of the cells answered, and no features yet."""
        shutil.rmtree(SCRATCH / f"{name}.annot-cache", ignore_errors=True)
        project = fresh_project(name)
        count = len(self.rows)
        draft = Draft(project.labels, "simulated")
        draft.terms("categories", [f"category {n}" for n in range(CATEGORIES)])
        draft.add("images", count, name=self.paths, path=self.paths)
        extra = self._texts(details) if details else ""
        draft.add("items", count, id=self.paths, image=self.rows, extra=extra)
        draft.choose("categories", NONE, self.rows, self.kinds, How.IMPORTED)
        for column in draft.terms(ATTRIBUTES, self.names):
            asked = np.flatnonzero(self.random.random(count) < 0.1)
            said = self.logits(asked, column) + self.random.logistic(size=len(asked)) > 0
            draft.answer(ATTRIBUTES, column, asked, said, How.IMPORTED)
        project.commit(draft.edit)
        return project

    def _texts(self, details: int) -> list[str]:
        """Each detail has a word for each of three causes."""
        words = np.rint(2 * self.causes).astype(int).tolist()

        def text(own: list[int], detail: int) -> str:
            causes = [(3 * detail + step) % CAUSES for step in range(3)]
            return " ".join(f"w{cause}x{own[cause] + 50}" for cause in causes)

        records = ({f"detail {n}": text(own, n) for n in range(details)} for own in words)
        return [with_native("", TABLE, record) for record in records]

    def add_hints(self, project: OpenProject, name: str, fields: int) -> None:
        logits = np.stack([self.logits(self.rows, column) for column in range(fields)], axis=1)
        chances = sigmoid(logits + 2 * self._noise(*logits.shape)).astype(float).round(2).tolist()
        said = (dict(zip(self.names, own, strict=False)) for own in chances)
        draft = Draft(project.labels, "simulated")
        add_hints(draft, name, Hints(dict(enumerate(said))))
        project.commit(draft.edit)

    def add_choice(self, project: OpenProject) -> None:
        """Its option is the strongest of the first causes, and a tenth of it is answered."""
        draft = Draft(project.labels, "simulated")
        terms = np.array(add_options(draft, CHOICE, [f"option {n}" for n in range(OPTIONS)]))
        asked = np.flatnonzero(self.random.random(len(self.rows)) < 0.1)
        said = terms[self.causes[asked, :OPTIONS].argmax(axis=1)]
        draft.choose(ATTRIBUTES, terms[0], asked, said, How.IMPORTED)
        project.commit(draft.edit)

    def add_checks(self, project: OpenProject, count: int) -> None:
        """Draw and answer at least so many, a table at a time, all against one fit."""
        estimates = project.estimates(ATTRIBUTES)
        while count > 0:
            scope = SheetSlice.whole(project.labels, ATTRIBUTES, estimates)
            checks = project.checking.next_checks(
                project.checking.assess([scope]), scope, QUESTIONS_A_TABLE
            )
            assert checks
            draft = Draft(project.labels, "simulated")
            for _, row, column in checks:
                if column < len(self.names):
                    said = self.logits(np.array([row]), column) > 0
                    draft.answer(ATTRIBUTES, column, [row], said, How.IMPORTED)
                else:
                    term = len(self.names) + self.causes[[row], :OPTIONS].argmax(axis=1)
                    draft.choose(ATTRIBUTES, column, np.array([row]), term, How.IMPORTED)
            project.commit(draft.edit)
            count -= len(checks)
        # So that whoever opens the project fits it anew.
        estimates_file(project.cache.folder, ATTRIBUTES).unlink()

    def add_vectors(self, project: OpenProject) -> None:
        draft = Draft(project.labels, "simulated")
        mixing = self._noise(CAUSES, SUPPLIED_WIDTH)
        for rows in np.array_split(self.rows, len(self.rows) // FOLDER):
            draft.edit.vectors.append(Vectors("items", rows, self._seen(rows, mixing)))
        project.commit(draft.edit)

    def fill_cache(self, project: OpenProject) -> None:
        """With vectors and aspects of the sizes that analysis gives, different for each image."""
        project.settings = Settings(QUICK_ENCODER)
        project.save_settings()
        of_vectors = self._noise(CAUSES, 2 * LAYER_WIDTH)
        of_pools = self._noise(CAUSES, (len(MEANS) + 2) * LAYER_WIDTH)
        for rows in np.array_split(self.rows, len(self.rows) // FOLDER):
            swatches = 3 * self.causes[rows, None, :3] + 5 * self._noise(SWATCH_SIDE**2, 3) + 30
            foregrounds = self.random.random((len(rows), SWATCH_SIDE**2), np.float32)
            packed = Details(swatches, foregrounds, self._seen(rows, of_pools)).packed()
            files = {}
            for row in rows:
                stat = (SCRATCH / self.paths[row]).stat()
                files[self.paths[row]] = FileState(stat.st_size, stat.st_mtime_ns, f"{row:032}", "")
            digests = [state.digest for state in files.values()]
            vectors, details = (
                [(digest, WHOLE, own[None]) for digest, own in zip(digests, block, strict=True)]
                for block in (self._seen(rows, of_vectors), packed)
            )
            project.cache.put(QUICK_ENCODER, AnalysisResults(files, {}, vectors, details))
