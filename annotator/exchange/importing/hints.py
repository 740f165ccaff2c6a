"""The part of an import that stores a model's opinions as hints."""

from collections import defaultdict

import numpy as np

from annotator.common.boxes import overlap, pairs_by_owner
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted, first_few
from annotator.exchange.importing.edit import entry_rows
from annotator.exchange.importing.matching import Matches
from annotator.formats.shared.source import Opinion, Source
from annotator.formats.tables.wide import WIDE
from annotator.labels.clues.hints import Hints, add_hints, hint_sources
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.labels.suggestions import LIKELY, SAME_OBJECT
from annotator.labels.tables import NONE, Items


def coco_ids(labels: Labels) -> tuple[dict[str, str], dict[str, str]]:
    """`ReadContext.coco_ids`. An image from elsewhere goes by its file's name, as tools do it."""
    images: dict[str, str] = {}
    own_ids = {}
    for row in labels.images.live().tolist():
        name = labels.images.name[row]
        stem = name.rpartition("/")[2].rpartition(".")[0]
        images |= dict.fromkeys((name, stem, str(int(stem)) if stem.isdecimal() else stem), name)
        if record := native(labels.images.extra[row], "coco").get("image"):
            own_ids[str(record.get("id"))] = name
    terms = labels.categories
    records = {row: native(terms.extra[row], "coco").get("category") for row in terms.live()}
    categories = {str(own.get("id")): terms.name[row] for row, own in records.items() if own}
    return images | own_ids, categories


def keep_to_project(labels: Labels, source: Source, matches: Matches, extend: bool) -> list[str]:
    """Stop a file of opinions alone from adding what the project lacks. Returns a warning.

    It may add items to a project that has none, and fields likewise, or anything with `extend`.
    """
    may_add_items = extend or not len(labels.items.live())
    is_table = source.family == WIDE.native_key
    is_known = (matches.item_rows != NONE) & (matches.item_rows < len(labels.items))
    for entry, known in zip(source.entries, is_known.tolist(), strict=True):
        if entry.box and not (is_table and (known or not entry.image)):
            # A model's box is a suggestion, and no item.
            entry.box = None
            entry.is_item = False
        entry.native = entry.native if is_table else None
        entry.note = ""
    source.header = {}
    if extend or not (len(labels.fields) or len(labels.tags.live())):
        for opinion in source.opinions:
            kinds = opinion.fields.get(CATEGORY_NAME)
            for name in kinds if isinstance(kinds, dict) else ():
                source.terms.setdefault(("categories", name), {})
    else:
        source.terms = {}
        source.columns = {what: [] for what in source.columns}
    if may_add_items:
        return []
    is_item = np.array([entry.is_item for entry in source.entries], bool)
    kept = (matches.image_rows < len(labels.images)) & ~(
        is_item & (matches.item_rows >= len(labels.items))
    )
    names = [
        entry.id or entry.image for entry, own in zip(source.entries, kept, strict=True) if not own
    ]
    if names and not kept.any():
        raise AnnotatorError(
            f"{source.name}: none of its items is here: {first_few(names, 3)}. If its paths are "
            "another machine's, name the pictures' folder with --images."
        )
    source.keep_entries(kept)
    source.images = {
        e.image: source.images[e.image] for e in source.entries if e.image in source.images
    }
    return [f"No hints for what the project lacks: {first_few(names, 3)}."] if names else []


def import_hints(draft: Draft, source: Source, matches: Matches, name: str) -> list[str]:
    """Each model's hints take the place of earlier ones of its name. Returns warnings."""
    rows = entry_rows(draft.labels, matches)
    places = {id(entry): place for place, entry in enumerate(source.entries)}
    by_model: dict[str, list[tuple[Opinion, int, int]]] = defaultdict(list)
    for opinion in source.opinions:
        if (place := places.get(id(opinion.entry))) is not None:
            item = int(rows[ATTRIBUTES][place])
            by_model[opinion.by or name].append((opinion, item, int(rows[TAGS][place])))
    warnings = []
    for model, opinions in by_model.items():
        hints, homeless = _placed(draft, opinions)
        if any(own.name == model for own in hint_sources(draft.labels)):
            warnings.append(f"They replace the earlier hints from {model}.")
        if hints.count() and (unknown := add_hints(draft, model, hints, replace=True)):
            warnings.append(
                f"No field or tag is called {first_few(unknown)}, so those hints count only as "
                "far as answers show what they mean."
            )
        if homeless:
            count = counted(homeless, "picture")
            warnings.append(f"Hints on {count} as a whole were left out, as the items are boxes.")
    return warnings


def _placed(draft: Draft, opinions: list[tuple[Opinion, int, int]]) -> tuple[Hints, int]:
    """`opinions` come with their items and images. Also gives how many fit no item."""
    items = draft.preview("items")
    live = items.live()
    wholes = live[np.isnan(items.x[live])]
    whole_of = dict(zip(items.image[wholes].tolist(), wholes.tolist(), strict=True))
    hints = Hints()
    boxed = []
    homeless = 0
    for opinion, item, image in opinions:
        if opinion.tags and image != NONE:
            hints.tags.setdefault(image, {}).update(opinion.tags)
        if opinion.box and not opinion.entry.box:
            boxed.append((opinion, image))
        elif opinion.fields:
            item = item if item != NONE or image == NONE else whole_of.get(image, NONE)
            homeless += item == NONE
            if item != NONE:
                # Of several results for one picture, the first is the best.
                hints.fields[item] = opinion.fields | hints.fields.get(item, {})
    _place_boxes(hints, sorted(boxed, key=lambda own: -_kind(own[0])[1]), items)
    return hints, homeless


def _kind(opinion: Opinion) -> tuple[str, float]:
    """A box's category and score. One without a score is just likely."""
    kinds = opinion.fields.get(CATEGORY_NAME)
    kind, score = next(iter(kinds.items())) if isinstance(kinds, dict) else ("object", 1.0)
    return kind, LIKELY if score == 1 else score


def _place_boxes(hints: Hints, boxed: list[tuple[Opinion, int]], items: Items) -> None:
    """An item gets the best-scored box that lies on it. The other boxes become suggestions."""
    boxes = np.reshape([opinion.box for opinion, _ in boxed], (-1, 4))
    rows = np.flatnonzero(~items.removed & ~np.isnan(items.x))
    places, on_image = pairs_by_owner(
        np.array([image for _, image in boxed], int), items.image[rows]
    )
    shared = overlap(boxes[places], items.boxes()[rows[on_image]])
    order = np.argsort(shared)[np.count_nonzero(shared < SAME_OBJECT) :]
    item_of = dict(zip(places[order].tolist(), rows[on_image[order]].tolist(), strict=True))
    for place, (opinion, image) in enumerate(boxed):
        if place in item_of:
            hints.fields.setdefault(item_of[place], opinion.fields)
        else:
            hints.boxes.setdefault(image, []).append(
                [*boxes[place].round(2).tolist(), *_kind(opinion)]
            )
