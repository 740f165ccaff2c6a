"""Problems with every source of knowledge, in which all is chance."""

from dataclasses import replace

import numpy as np

from annotator.labels.clues.hints import HintTable
from annotator.labels.records import NO, OPEN, YES
from annotator.learn.aspects.axes import AspectColumns
from annotator.learn.clues.clue import detail_clue, hint_clue
from annotator.learn.measures import VECTORS, Judgement
from annotator.learn.stacking.problem import Inputs, OtherModel, Problem, yes_no_targets
from tests.helpers import principal_components
from tests.learn.fitting import choice, from_categories, tag_problem, whole_images

COUNT = 300
BLOCKS = 16


def noise(random):
    """Features, and aspects that begin with them."""
    blocks = [principal_components(random.normal(size=(COUNT, 40))) for _ in range(BLOCKS)]
    return blocks[0], AspectColumns(np.hstack(blocks), np.repeat(np.arange(BLOCKS), 40))


def with_all_other_sources(problem, random):
    terms = [term for target in problem.targets for term in target.terms]
    judgement = Judgement(random.random((COUNT, len(terms))), random.random(COUNT) < 0.3)
    other = OtherModel(None, judgement, {term: n for n, term in enumerate(terms)}, [9] * len(terms))
    inputs = replace(problem.inputs, measures={VECTORS: problem.inputs.features}.get)
    names = dict(zip(terms, random.normal(size=(len(terms), 20)), strict=True))
    return replace(problem, inputs=inputs, name_vectors=names, tuned=other, earlier=other)


def random_fields():
    random = np.random.default_rng(0)
    features, aspects = noise(random)

    def values(count):
        return np.where(random.random(COUNT) < 0.6, random.integers(count, size=COUNT), OPEN)

    # Many yes/no fields on the same rows, of which the last few have hardly any noes.
    given = np.column_stack([values(2) for _ in range(36)]).astype(np.int8)
    given[30:, -4:] = np.where(given[30:, -4:] == NO, YES, given[30:, -4:])
    categories = values(4)
    targets = [*yes_no_targets(given), *(choice(n, values(3 + n), 3 + n) for n in range(4))]
    targets.append(choice(9, categories, 4, is_category=True))
    inputs = Inputs(features, from_categories(features, categories), aspects)
    return with_all_other_sources(Problem(inputs, targets), random)


def random_tags(style):
    random = np.random.default_rng(0)
    features, aspects = noise(random)
    truth = random.random((COUNT, 20)) < 0.2
    is_asked = random.random(truth.shape) < {"typed": 0, "mixed": 0.25, "asked": 0.4}[style]
    is_typed = truth & (random.random((COUNT, 1)) < 0.7) & (style != "asked")
    given = np.where(is_asked | is_typed, truth, OPEN).astype(np.int8)
    return with_all_other_sources(tag_problem(whole_images(features), given, aspects), random)


def random_clues(problem):
    """A detail of random words, and random hints. Both use the terms' names."""
    random = np.random.default_rng(1)
    terms = [term for target in problem.targets for term in target.terms]
    names = {term: f"name{place}x" for place, term in enumerate(terms)}
    texts = [" ".join(random.choice(list(names.values()), 8)) for _ in range(COUNT)]
    cells = np.nonzero(random.random((COUNT, len(terms))) < 0.3)
    values = [(name, "option") for name in names.values()]
    table = HintTable(values, terms, terms, *cells, random.random(len(cells[0]), np.float32))
    return [detail_clue("title", texts, names), hint_clue("other", table, COUNT)]
