"""A model's judgements laid on labels that exist only in memory, so that exports can write them."""

from dataclasses import replace

import numpy as np

from annotator.common.arrays import Floats, Ints, batches
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.exchange.importing.model import add_models_schema
from annotator.features.plan import AnalysisPlan
from annotator.features.vectors import RowVectors, own_image_vectors, own_item_vectors
from annotator.labels.clues.project_clues import first_items
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.operations import box_fields
from annotator.labels.estimates import LOWEST_ESTIMATE, Estimates
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.settings import Settings
from annotator.labels.suggestions import Suggestions
from annotator.labels.tables import NONE, folded
from annotator.labels.views.outgoing.matrix import UNFAMILIAR
from annotator.learn import measures as names
from annotator.learn.clues.marks import with_details
from annotator.learn.measures import SavedModel
from annotator.model.loaded import packed
from annotator.store.models.archive import ModelArchive
from annotator.training.earlier import learnt_keys
from annotator.training.rules import finished, with_tied
from annotator.training.sheet_layout import laid_on_sheet
from annotator.training.snapshot import Snapshot

ROWS_AT_ONCE = 2000


class Results:
    """Labels with a model's schema. Add rows to them, `make_room`, and fill in the judgements."""

    def __init__(self, archive: ModelArchive, fill: bool) -> None:
        """With `fill`, the fields and tags that the model has not learnt are guessed too."""
        self._fill = fill
        self._path = archive.path
        self._card = archive.card
        self.labels = Labels()
        draft = Draft(self.labels, "")
        terms = add_models_schema(draft, archive.path, archive.card)
        self._terms = dict(zip(SheetKind, terms, strict=True))
        self.labels.apply(draft.edit)
        self._found: dict[int, tuple[int, float]] = {}
        """By item that the model has found, its category and its score."""
        self.without_objects: list[str] = []
        """The pictures on which it has found none."""
        self.make_room()

    def replace_with_objects(self, by_whole: dict[int, Suggestions]) -> None:
        """Put the objects that were found in the place of the items that are whole pictures."""
        labels = self.labels
        items = labels.items
        objects = Suggestions.joined(list(by_whole.values()))
        counts = np.array([len(own) for own in by_whole.values()], int)
        wholes = np.array(list(by_whole), int)
        owners = np.repeat(wholes, counts)
        ids = [f"{items.id[own]}#{n + 1}" for own in by_whole for n in range(len(by_whole[own]))]
        shared = {name: getattr(items, name)[owners] for name in ("image", "split", "extra")}
        draft = Draft(labels, "")
        rows = draft.add("items", len(ids), id=ids, **shared, **box_fields(objects.boxes.T))
        draft.set("items", wholes, removed=True)
        categories = draft.terms("categories", objects.kinds)
        labels.apply(draft.edit)
        self._found = dict(
            zip(rows.tolist(), zip(categories, objects.scores, strict=True), strict=True)
        )
        self.without_objects = labels.image_names(wholes[counts == 0]).tolist()
        self.make_room()

    def category_place(self, name: str) -> int:
        """A category, as in the measure `CATEGORIES`."""
        return self._terms[ATTRIBUTES].index(("categories", self.labels.categories.find(name) or 0))

    def make_room(self) -> None:
        labels = self.labels
        self._packed: dict[SheetKind, Floats] = {}
        for what, terms in self._terms.items():
            shape = len(labels.table(what.row_table)), len(terms) + bool(terms)
            self._packed[what] = np.full(shape, np.nan, np.float32)
        self.categories = np.full(len(labels.items), NONE)
        """For each item, as in the measure `CATEGORIES`."""
        read = {
            folded(n): own for n, own in labels.details().items() if folded(n) in self._card.details
        }
        self.details = [
            {name: texts[item] for name, texts in read.items() if texts[item]}
            for item in range(len(labels.items))
        ]
        """For each item, those that the model reads, by folded name."""
        known = labels.items.category.copy()
        known[list(self._found)] = [category for category, _ in self._found.values()]
        for place, (vocabulary, row) in enumerate(self._terms[ATTRIBUTES]):
            if vocabulary == "categories":
                self.categories[known == row] = place

    def put(self, image: int, items: list[int], verdict: Floats) -> None:
        """Take in the verdict on one picture."""
        of_items = self._packed[ATTRIBUTES]
        size = len(items) * of_items.shape[1]
        of_items[items] = verdict[:size].reshape(len(items), of_items.shape[1])
        self._packed[TAGS][image] = verdict[size:]

    def judge_vectors(self, models: dict[SheetKind, SavedModel], plan: AnalysisPlan) -> list[str]:
        """Judge the rows by their own vectors. Returns the ids of the items that have none."""
        items = own_item_vectors(plan)
        if not self._card.width:
            # It was learnt from details alone.
            has_details = np.array(list(map(bool, self.details)), bool)
            items = RowVectors(
                items.encoder, np.zeros((len(has_details), 0), np.float32), has_details
            )
        if items.vectors.shape[1] != self._card.width:
            raise AnnotatorError(
                f"{self._path}: it was learnt from vectors of {self._card.width:,} numbers, and "
                f"these have {items.vectors.shape[1]:,}."
            )
        for what, model in models.items():
            described = items if what.has_items else own_image_vectors(plan)
            for rows in _known_rows(described):
                vectors = described.vectors[rows]
                # A vector is its image's only region.
                given = {names.VECTORS: vectors, names.REGIONS: vectors[:, None]}
                given[names.AREAS] = np.ones((len(rows), 1))
                if what.has_items:
                    given |= {
                        names.CATEGORIES: self.categories[rows],
                        names.BOXES: plan.item_boxes[rows],
                    }
                measures = with_details(given.__getitem__, self._details_of(what, rows))
                self._packed[what][rows] = packed(model.judge(measures))
        return self.labels.items.id[plan.items[~items.known[plan.items]]].tolist()

    def _details_of(self, what: SheetKind, rows: Ints) -> list[dict[str, str]]:
        items = rows if what.has_items else first_items(self.labels)[rows]
        return [{} if item == NONE else self.details[item] for item in items.tolist()]

    def lacking_details(self) -> list[str]:
        """A warning, if some items have none of the details that the model reads."""
        if not self._card.details or not (count := sum(not own for own in self.details)):
            return []
        columns = self._card.field_columns + self._card.tag_columns
        names = [*dict.fromkeys(f"“{own.name}”" for own in columns if own.needs_details)]
        empty = f" Left empty there: {first_few(names)}." if names and not self._fill else ""
        wanted = first_few([f"“{name}”" for name in self._card.details])
        items = counted(count, "item")
        return [f"The model also reads {wanted}, and does less well on the {items} without.{empty}"]

    def unfamiliar(self, what: SheetKind) -> Floats:
        """For each row 1 or 0, or NaN if it was not judged."""
        images = self.labels.items.image
        if self._terms[what]:
            return self._packed[what][:, -1]
        if what.has_items:
            return np.append(self._packed[TAGS][:, -1], np.nan)[images]
        by_image = np.full(len(self.labels.images) + 1, np.nan, np.float32)
        np.fmax.at(by_image, images, self._packed[ATTRIBUTES][:, -1])
        return by_image[:-1]

    def finish(self, flagged: SheetKind) -> tuple[dict[SheetKind, Estimates], str]:
        """Add a field or tag that marks unfamiliar rows. Returns the estimates, and its name."""
        labels = self.labels
        name = UNFAMILIAR
        while labels.fields.find(name) or labels.terms(flagged).find(name) is not None:
            name += " to the model"
        estimates = {what: self._estimates(what) for what in SheetKind}
        draft = Draft(labels, "")
        (term,) = draft.terms(flagged, [name])
        labels.apply(draft.edit)
        own = estimates[flagged]
        estimates[flagged] = replace(
            own,
            values=np.column_stack([own.values, self.unfamiliar(flagged)]),
            learnt=np.append(own.learnt, term),
        )
        return estimates, name

    def _estimates(self, what: SheetKind) -> Estimates:
        labels = self.labels
        terms = self._terms[what]
        rows = np.flatnonzero(~np.isnan(self._packed[what]).all(axis=1))
        chances = self._packed[what][rows]

        def laid_out(vocabulary: Vocabulary) -> Floats:
            places = [place for place, term in enumerate(terms) if term[0] == vocabulary]
            shape = len(self._packed[what]), len(labels.terms(vocabulary))
            columns = np.array([terms[place][1] for place in places], np.int64)
            return laid_on_sheet(shape, rows, columns, chances[:, places])

        values = laid_out(what)
        if what.has_items and len(rows):
            self._obey_rules(rows, values)
        of_categories = laid_out("categories") if what.has_items else np.empty((0, 0), np.float32)
        columns = self._card.columns(what)
        bare = (
            rows[[not own for own in self._details_of(what, rows)]]
            if self._card.details
            else rows[:0]
        )
        for (vocabulary, row), column in zip(terms, columns, strict=True):
            if column.needs_details and not self._fill:
                (of_categories if vocabulary == "categories" else values)[bare, row] = np.nan
        learnt = learnt_keys({term: place for place, term in enumerate(terms)}, columns)
        if what.has_items and self._found:
            if CATEGORY_FIELD not in learnt and not self._fill:
                of_categories[:] = np.nan
            learnt = np.union1d(learnt, [CATEGORY_FIELD])
            for item, (category, score) in self._found.items():
                of_categories[item] = (1 - score) / (of_categories.shape[1] - 1)
                of_categories[item, category] = score
        return Estimates(
            0,
            values,
            of_categories,
            basis=f"the model {self._path.name}",
            settled=True,
            hides_blind_guesses=not self._fill,
            learnt=learnt,
        )

    def _obey_rules(self, rows: Ints, values: Floats) -> None:
        """In place. An option that only the source has gets next to no chance."""
        snapshot = Snapshot.of(self.labels, ATTRIBUTES, 0, Settings())
        known = np.array([row for own, row in self._terms[ATTRIBUTES] if own == ATTRIBUTES], int)
        columns = with_tied(snapshot, known)
        own = np.nan_to_num(values[np.ix_(rows, columns)], nan=LOWEST_ESTIMATE)
        values[np.ix_(rows, columns)] = finished(snapshot, rows, columns, own)


def _known_rows(described: RowVectors) -> list[Ints]:
    rows = np.flatnonzero(described.known)
    return [rows[part] for part in batches(len(rows), 1, ROWS_AT_ONCE)]
