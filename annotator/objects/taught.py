"""Finding objects without a project: what a model file learns for that, and how it is used."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from annotator.common.arrays import Floats, Ints
from annotator.common.boxes import without_repeats
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Report
from annotator.features.plan import AnalysisPlan
from annotator.features.pools import local_pool, results_in_order
from annotator.labels.kinds import TAGS
from annotator.labels.labels import Labels
from annotator.labels.suggestions import LIKELY, Suggestions, boxed_objects
from annotator.labels.tables import NONE
from annotator.learn.objects.detections import detected
from annotator.learn.objects.lookalikes import LookalikeFinder
from annotator.learn.objects.proposals import Proposals, unit_rows
from annotator.objects.descriptions import FILE_NAME, Describe, Descriptions
from annotator.objects.kinds import EVERYDAY_KINDS
from annotator.objects.networks import ObjectSettings
from annotator.objects.proposers import LEAST_CHANCE, ExampleProposer
from annotator.objects.ranking import without_duplicates
from annotator.objects.search import ObjectSearch
from annotator.processes.failure import failure
from annotator.store.cache.row_store import RowStore
from annotator.vision.decode import Picture
from annotator.vision.installing import need_torch

EXAMPLES_A_KIND = 30
FURTHER_PICTURES = 30
# Two kinds may overlap much, as a rider and a horse do, but hardly more than this.
MOST_OVERLAP = 0.8


class TaughtFinder(NamedTuple):
    """As a model's card and archive hold it, but with the networks as they are named here."""

    finds: dict[str, str]
    networks: dict[str, str]
    lookalikes: Floats


NO_FINDER = TaughtFinder({}, {}, np.zeros((0, 0)))


def teach_finder(
    plan: AnalysisPlan, labels: Labels, settings: ObjectSettings, report: Report
) -> TaughtFinder:
    """It finds nothing unless most items are boxes with a category."""
    made = boxed_objects(labels)
    if 2 * len(made) <= len(labels.items.included()):
        return NO_FINDER
    made = made.take(_are_learnt_from(plan, labels, made.images))
    if not len(made):
        return NO_FINDER
    pictures = _pictures_to_learn_from(made)
    settings = replace(settings, kinds=tuple(dict.fromkeys(made.kinds)), everything=False)
    search = replace(ObjectSearch.of(replace(plan, images=pictures), labels, settings), made=made)
    finders = dict(_lookalike_finders(search, report))
    finds = {
        kind.name: "" if kind.detected_as is None else EVERYDAY_KINDS[kind.detected_as]
        for kind in search.kinds
        if kind.detected_as is not None or kind.name in finders
    }
    networks = {"detector": search.settings.detector} if any(finds.values()) else {}
    networks |= {"patch_encoder": search.settings.patch_encoder} if finders else {}
    return TaughtFinder(finds, networks, np.array([own.numbers for own in finders.values()]))


def _are_learnt_from(plan: AnalysisPlan, labels: Labels, images: Ints) -> Ints | slice:
    if not plan.learn_from:
        return slice(None)
    return np.flatnonzero(labels.in_splits(TAGS, plan.learn_from)[images])


def _pictures_to_learn_from(made: Suggestions) -> Ints:
    latest = [made.images[made.kinds == kind][-EXAMPLES_A_KIND:] for kind in set(made.kinds)]
    further = np.random.default_rng(0).permutation(np.unique(made.images))[:FURTHER_PICTURES]
    return np.unique(np.concatenate([further, *latest]))


def _lookalike_finders(
    search: ObjectSearch, report: Report
) -> Iterator[tuple[str, LookalikeFinder]]:
    """Each is shifted, so that a score of one half gives the best F1 on its own pictures."""
    plan = search.plan
    if all(kind.detected_as is not None for kind in search.kinds):
        return
    with RowStore(plan.cache / FILE_NAME) as store, local_pool() as pool:
        descriptions = Descriptions(store, plan, search.settings.patch_encoder)
        proposer = ExampleProposer(search, descriptions)
        if images := descriptions.lacking():
            work = partial(descriptions.compute, _loaded("patch_encoder", descriptions.source))
            for image, data in zip(images, results_in_order(pool, work, images), strict=True):
                descriptions.put(image, data)
                report("learning objects", len(descriptions.done), len(plan.images))
        for kind in proposer.kinds:
            if finder := proposer.lookalike_finder(kind):
                parts = []
                for image in descriptions.done:
                    scales, grid = descriptions[image]
                    found = finder.propose(proposer.prepare(grid))
                    parts.append(_scored(found, scales, kind.name, image))
                truth = search.made.take(np.isin(search.made.images, list(descriptions.done)))
                cut = _best_cut(Suggestions.joined(parts), truth.take(truth.kinds == kind.name))
                yield kind.name, replace(finder, bias=finder.bias - float(logit(cut)))


def _best_cut(found: Suggestions, truth: Suggestions) -> float:
    found = found.take(np.argsort(-found.scores))
    if not (is_right := found.hits(truth)).any():
        return LIKELY
    last = np.argmax(is_right.cumsum() / (len(truth) + 1 + np.arange(len(found))))
    # Halfway to the first that is left out, in logits.
    scores = np.append(found.scores, found.scores[-1] / 10).clip(1e-9, 1 - 1e-9)
    return float(expit(logit(scores[last : last + 2]).mean()))


def _scored(proposals: Proposals, scales: Floats, kind: str, image: int = 0) -> Suggestions:
    count = len(proposals.logits)
    found = Suggestions(
        np.full(count, image),
        (proposals.boxes * scales).round(1),
        np.full(count, NONE),
        np.full(count, kind, object),
        expit(proposals.logits),
    )
    return without_duplicates(found, Suggestions())


def _loaded(role: str, source: str) -> Describe:
    try:
        # Imported late, since they need torch.
        need_torch()
        from annotator.vision.objects.detector import Detector
        from annotator.vision.objects.patches import PatchEncoder

        if role == "detector":
            return Detector(source, EVERYDAY_KINDS).detect
        return PatchEncoder(source).describe
    except Exception as error:  # Hubs, torch and model code raise unrelated types.
        raise AnnotatorError(failure(f"{source} could not be loaded", error).text) from error


class SavedFinder:
    """Finds a model's objects on one picture at a time, on any thread."""

    def __init__(
        self, finds: Mapping[str, str], sources: Mapping[str, str], lookalikes: Mapping[str, Floats]
    ) -> None:
        self._detected = {name: EVERYDAY_KINDS.index(own) for name, own in finds.items() if own}
        self._lookalikes = {
            name: LookalikeFinder.from_numbers(own) for name, own in lookalikes.items()
        }
        self._networks = {role: _loaded(role, source) for role, source in sources.items()}

    def find(self, picture: Picture) -> Suggestions:
        """The likely objects, the likeliest first."""
        proposals: dict[str, Proposals] = {}
        if self._detected:
            rows = self._networks["detector"](picture.pixels)
            proposals |= {n: detected(rows, at, LEAST_CHANCE) for n, at in self._detected.items()}
        if self._lookalikes:
            grid = unit_rows(self._networks["patch_encoder"](picture.pixels).astype(np.float32))
            proposals |= {name: own.propose(grid) for name, own in self._lookalikes.items()}
        scales = np.tile([picture.width, picture.height], 2)
        found = Suggestions.joined([_scored(own, scales, name) for name, own in proposals.items()])
        found = found.take(found.scores >= LIKELY)
        return found.take(without_repeats(found.boxes, found.scores, MOST_OVERLAP))
