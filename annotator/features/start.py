"""The model file that a project started from, as background jobs reach it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from annotator.labels.kinds import Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.settings import pinned
from annotator.labels.start import Start, inherited_terms, start_of
from annotator.store.cache.analysis_cache import cache_folder
from annotator.store.models.archive import SUFFIX, ModelArchive
from annotator.store.models.kept import copy_out_model


@dataclass(frozen=True)
class PlannedStart:
    record: Start
    places: dict[tuple[Vocabulary, int], int]
    """By term, its place among the model's columns for fields, or for tags."""
    project: Path
    folder: Path
    """Where the cache has it as files."""

    @classmethod
    def of(cls, project: Path, labels: Labels) -> "PlannedStart | None":
        if not (record := start_of(labels)):
            return None
        folder = cache_folder(project) / f"start-{Path(record.digest).name}"
        return cls(record, inherited_terms(labels), project, folder)

    def archive(self) -> ModelArchive:
        path = self.folder / f"start{SUFFIX}"
        if not path.exists():
            copy_out_model(self.project, self.record.digest, path)
        return ModelArchive(path)

    def tuning_folders(self, commits: Mapping[str, str]) -> dict[str, Path]:
        """By name, the folder of each of its tuned encoders."""
        if not self.record.tunings:
            return {}
        return self.archive().unpack_tunings(self.folder, pinned(self.record.encoder, commits))
