"""SSPLSA (Tian, High Technology Letters 2017): asymmetric PLSA on tags that an SVM has extended.

Topics are learnt from the tags alone (Algorithm 2), and then linked to the visual words. An
image's own topics are inferred from its visual words (Algorithm 3), never from its tags.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN, YES
from annotator.learn.memo import Memo
from annotator.learn.tags import plsa
from annotator.learn.tags.tsvm import Mined, mine
from annotator.learn.tags.visual_words import Regions, WordCounts

MAX_TOPICS = 600
TOPICS_PER_TAG = 2.5
MINED_WEIGHT = 0.02
EVIDENCE_WEIGHT = 0.01
MAX_STEPS = 60
TOLERANCE = 2e-3
SMOOTHING = 0.01
# Only an image's top few tags matter, so a tag that it misses altogether must not stop its fit.
FORGIVING = 0.7

ENOUGH_HELD_OUT = 20


class LoopLengths(NamedTuple):
    """How many EM steps each of the three loops takes."""

    tags: int = 25
    words: int = 3
    images: int = 3


@dataclass(frozen=True)
class TopicModel:
    """Fitted topics, which link visual words to tags."""

    tag_topics: Floats
    """P(tag | topic)."""
    word_topics: Floats
    """P(visual word | topic)."""
    steps: LoopLengths

    def scores(self, words: csr_array | Floats) -> Floats:
        """P(tag | image), from counts of images × visual words. Dense ones can be traced."""
        count = len(self.tag_topics)
        is_sparse = isinstance(words, csr_array)
        mixtures = _even(words.shape[0] if is_sparse else 1, count)
        step = plsa.step_mixtures if is_sparse else plsa.step_dense_mixtures
        for _ in range(self.steps.images):
            mixtures = step(words, mixtures, self.word_topics)
        return mixtures @ self.tag_topics


class Ssplsa:
    """Fits topic models on one set of images, and remembers the regions that it has mined.

    Without `mining` it is the paper's baseline, PLSA-WORDS.
    """

    def __init__(
        self, regions: Regions, counts: WordCounts, mining: bool = True, seed: int = 0
    ) -> None:
        self._regions = regions
        self._counts = counts
        self._mining = mining
        self._seed = seed
        self._mined = Memo()

    def fit(
        self,
        answers: Ints,
        pins: Ints,
        steps: LoopLengths,
        held_out: Ints | None = None,
        fold: int = -1,
    ) -> TopicModel:
        """Fit a topic model. `answers` is images × tags, and `pins` has rows of (region, tag).

        `held_out` has answers for images that are open in `answers`. Given enough of them, the
        loops stop when their likelihood does, whatever `steps` says. That is all they are used
        for. `fold` keeps what is mined apart from that of other folds.
        """
        tags, words = self._documents(answers, pins, fold)
        random = np.random.default_rng(self._seed)
        used = np.count_nonzero(tags.sum(axis=0))
        count = max(1, min(MAX_TOPICS, int(TOPICS_PER_TAG * used)))
        mixtures = plsa.normalised(random.random((tags.shape[0], count)) ** 4)
        tag_topics = plsa.normalised(random.random((count, tags.shape[1])))
        word_topics = _even(count, words.shape[1])

        test_yes = np.zeros(answers.shape, bool) if held_out is None else held_out == YES
        rows = np.flatnonzero(test_yes.any(axis=1))
        test_tags = csr_array(test_yes[rows], dtype=np.float32)
        test_words = self._counts.of_images[rows]
        from_tags = _even(len(rows), count)
        from_words = _even(len(rows), count)

        def loop(usual: int, advance: Callable[[], None], likelihood: Callable[[], float]) -> int:
            checkpoint()
            if len(rows) < ENOUGH_HELD_OUT:
                return plsa.iterate(advance, None, usual, TOLERANCE)
            return plsa.iterate(advance, likelihood, MAX_STEPS, TOLERANCE)

        def fit_tags() -> None:
            nonlocal mixtures, tag_topics, from_tags
            mixtures, tag_topics = plsa.step(tags, mixtures, tag_topics)
            from_tags = plsa.step_mixtures(test_tags, from_tags, tag_topics)

        def fit_words() -> None:
            nonlocal word_topics
            word_topics = plsa.step_topics(words, mixtures, word_topics)

        def fit_images() -> None:
            nonlocal from_words
            from_words = plsa.step_mixtures(test_words, from_words, word_topics)

        tag_steps = loop(
            steps.tags,
            fit_tags,
            lambda: plsa.log_likelihood(test_tags, from_tags, tag_topics, SMOOTHING),
        )
        word_steps = loop(
            steps.words,
            fit_words,
            lambda: plsa.log_likelihood(test_words, from_tags, word_topics, SMOOTHING),
        )
        # Without a floor, a word that no tagged image has would point firmly at some chance topic.
        word_topics = (1 - SMOOTHING) * word_topics + SMOOTHING / words.shape[1]
        image_steps = loop(
            steps.images,
            fit_images,
            lambda: plsa.log_likelihood(test_tags, from_words, tag_topics, FORGIVING),
        )
        return TopicModel(tag_topics, word_topics, LoopLengths(tag_steps, word_steps, image_steps))

    def _documents(self, answers: Ints, pins: Ints, fold: int) -> tuple[csr_array, csr_array]:
        """The training documents' tag counts and visual word counts."""
        counts = (answers == YES).astype(np.float32)
        owners = [np.arange(0)]
        shown = [np.arange(0)]
        for tag in np.flatnonzero(counts.any(axis=0)) if self._mining else []:
            pinned = pins[pins[:, 1] == tag, 0]
            pinned = pinned[answers[self._regions.images[pinned], tag] == YES]
            mined = self._mine(answers[:, tag], pinned, fold, int(tag))
            images = self._regions.images[mined.found]
            counts[images[answers[images, tag] == OPEN], tag] = MINED_WEIGHT
            shown.append(np.concatenate(mined))
            owners.append(np.full(len(shown[-1]), tag))
            checkpoint()
        rows = np.flatnonzero(counts.any(axis=1))
        # An image with mined tags alone counts as little as they do.
        words = self._counts.of_images[rows] * counts[rows].max(axis=1, initial=0)[:, None]
        # A tag's regions form one more document, which has that tag alone.
        regions = np.concatenate(shown)
        tags = np.concatenate(owners)
        amounts = np.full(len(regions), EVIDENCE_WEIGHT)
        evidence = self._counts.bags(tags, regions, amounts, counts.shape[1])
        mined_tags = np.unique(tags)
        alone = MINED_WEIGHT * (mined_tags[:, None] == np.arange(counts.shape[1]))
        all_tags = csr_array(np.vstack([counts[rows], alone]), dtype=np.float32)
        return all_tags, vstack([words, evidence[mined_tags]], format="csr", dtype=np.float32)

    def _mine(self, answers: Ints, pinned: Ints, fold: int, tag: int) -> Mined:
        search = partial(mine, self._regions, answers, pinned, self._seed)
        return self._mined.get((fold, tag), (answers.tobytes(), pinned.tobytes()), search)


def _even(rows: int, columns: int) -> Floats:
    return plsa.normalised(np.ones((rows, columns)))
