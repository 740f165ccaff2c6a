"""Trains the lenses of a project's yes/no fields, and corrects their estimates."""

from functools import partial

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import YES
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.aspects.corrections import Correction, can_be_corrected
from annotator.learn.aspects.field_lens import fit_lens
from annotator.learn.memo import Memo
from annotator.training.choices import option_groups
from annotator.training.snapshot import Snapshot


class TrainedCorrections:
    """The corrections of a complete fit, whose lenses' scores hold through quick refits."""

    def __init__(
        self,
        snapshot: Snapshot,
        aspects: AspectColumns | None,
        answers: Ints,
        estimates: Floats,
        memo: Memo,
    ) -> None:
        """`answers` and `estimates` are for the snapshot's columns."""
        self.by_place: dict[int, Correction] = {}
        self._columns = snapshot.columns
        self._gaps: dict[int, tuple[Correction, Floats]] = {}
        memo = memo.within("lenses", aspects)
        options = {term for terms in option_groups(snapshot) for term in terms.tolist()}
        for place, column in enumerate(snapshot.columns.tolist()):
            said = answers[:, place]
            if not aspects or column in options or not can_be_corrected(said):
                continue
            lens, scores = memo.get(column, (said.tobytes(),), partial(fit_lens, aspects, said, 2))
            gaps = scores[:, YES] - estimates[:, place]
            self.by_place[place] = Correction.fit(lens, gaps, estimates[:, place], said)
            self._gaps[column] = self.by_place[place], gaps

    def correct(self, columns: Ints, estimates: Floats) -> None:
        """Correct the estimates of rows × `columns` in place."""
        for place, column in enumerate(columns.tolist()):
            if column in self._gaps:
                correction, gaps = self._gaps[column]
                estimates[:, place] = correction.corrected(estimates[:, place], gaps)

    def write_aspect_weights(self, weights: Floats) -> None:
        """Fill in the yes/no fields' rows of `Estimates.aspect_weights`."""
        for place, correction in self.by_place.items():
            if correction.pull:
                weights[self._columns[place]] = correction.lens.weights
