"""SSPLSA (Tian, High Technology Letters 2017): asymmetric PLSA on tags that an SVM has extended."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from annotator.labels.arrays import Floats, Ints
from annotator.labels.records import OPEN, YES
from annotator.learn.pause import Pause, no_pause
from annotator.learn.tags import plsa
from annotator.learn.tags.tsvm import Mined, mine
from annotator.learn.tags.vocabulary import Regions, Vocabulary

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


class Ssplsa:
    """Without `mining` it is the paper's baseline, PLSA-WORDS."""

    def __init__(self, regions: Regions, mining: bool = True, seed: int = 0) -> None:
        self.regions = regions
        self.vocabulary = Vocabulary(regions, seed)
        self._mining = mining
        self._seed = seed
        self._mined: dict[tuple[int, int], tuple[bytes, Mined]] = {}
        self.forget_steps()
        self.evidence = np.zeros((self.vocabulary.size, 0), np.float32)
        """words × tags, from the last fit: how far each visual word speaks for each tag."""

    def forget_steps(self) -> None:
        self.steps = {"tags": 25, "words": 3, "images": 3}
        """How long each loop ran when it last had enough held-out images to stop on."""

    def scores(
        self,
        answers: Ints,
        pins: Ints,
        held_out: Ints | None = None,
        fold: int = -1,
        pause: Pause = no_pause,
    ) -> Floats:
        """P(tag | image), images × tags.

        `pins` is rows of (region, tag). `held_out` is like `answers`, for images that are open
        there; the loops stop on it. `fold` only names the memory of what was mined.
        """
        tags, words = self._documents(answers, pins, fold, pause)
        random = np.random.default_rng(self._seed)
        used = np.count_nonzero(tags.sum(axis=0))
        count = max(1, min(MAX_TOPICS, int(TOPICS_PER_TAG * used)))
        mixtures = plsa.normalised(random.random((tags.shape[0], count)) ** 4)
        tag_topics = plsa.normalised(random.random((count, tags.shape[1])))
        word_topics = plsa.normalised(np.ones((count, words.shape[1])))
        all_words = self.vocabulary.counts
        new = plsa.normalised(np.ones((all_words.shape[0], count)))

        rows = (
            np.flatnonzero((held_out == YES).any(axis=1)) if held_out is not None else np.arange(0)
        )
        test_tags = csr_array(
            (answers if held_out is None else held_out)[rows] == YES, dtype=np.float32
        )
        test_words = all_words[rows]
        test_mixtures = new[rows]

        def loop(name: str, advance: Callable[[], None], likelihood: Callable[[], float]) -> None:
            if len(rows) >= ENOUGH_HELD_OUT:
                self.steps[name] = plsa.iterate(advance, likelihood, MAX_STEPS, TOLERANCE)
            else:
                plsa.iterate(advance, None, self.steps[name], TOLERANCE)
            pause()

        def fit_tags() -> None:
            nonlocal mixtures, tag_topics, test_mixtures
            mixtures, tag_topics = plsa.step(tags, mixtures, tag_topics)
            test_mixtures = plsa.step_mixtures(test_tags, test_mixtures, tag_topics)

        def fit_words() -> None:
            nonlocal word_topics
            word_topics = plsa.step_topics(words, mixtures, word_topics)

        def fit_images() -> None:
            nonlocal new
            new = plsa.step_mixtures(all_words, new, word_topics)

        likelihood = plsa.log_likelihood
        loop("tags", fit_tags, lambda: likelihood(test_tags, test_mixtures, tag_topics, SMOOTHING))
        loop(
            "words",
            fit_words,
            lambda: likelihood(test_words, test_mixtures, word_topics, SMOOTHING),
        )
        # Without a floor, a word that no tagged image has would point firmly at some chance topic.
        word_topics = (1 - SMOOTHING) * word_topics + SMOOTHING / words.shape[1]
        loop("images", fit_images, lambda: likelihood(test_tags, new[rows], tag_topics, FORGIVING))
        self.evidence = plsa.normalised(word_topics.T) @ tag_topics
        return new @ tag_topics

    def _documents(
        self, answers: Ints, pins: Ints, fold: int, pause: Pause
    ) -> tuple[csr_array, csr_array]:
        """The training documents' tag counts and visual word counts."""
        counts = (answers == YES).astype(np.float32)
        owners = [np.arange(0)]
        shown = [np.arange(0)]
        for tag in np.flatnonzero(counts.any(axis=0)) if self._mining else []:
            pinned = pins[pins[:, 1] == tag, 0]
            pinned = pinned[answers[self.regions.images[pinned], tag] == YES]
            mined = self._mine(answers[:, tag], pinned, (fold, int(tag)))
            images = self.regions.images[mined.found]
            counts[images[answers[images, tag] == OPEN], tag] = MINED_WEIGHT
            shown.append(np.concatenate(mined))
            owners.append(np.full(len(shown[-1]), tag))
            pause()
        rows = np.flatnonzero(counts.any(axis=1))
        # An image with mined tags alone counts as little as they do.
        words = self.vocabulary.counts[rows] * counts[rows].max(axis=1, initial=0)[:, None]
        # A tag's regions form one more document, which has that tag alone.
        regions = np.concatenate(shown)
        tags = np.concatenate(owners)
        amounts = np.full(len(regions), EVIDENCE_WEIGHT)
        evidence = self.vocabulary.bags(tags, regions, amounts, counts.shape[1])
        mined_tags = np.unique(tags)
        alone = MINED_WEIGHT * (mined_tags[:, None] == np.arange(counts.shape[1]))
        all_tags = csr_array(np.vstack([counts[rows], alone]), dtype=np.float32)
        return all_tags, vstack([words, evidence[mined_tags]], format="csr", dtype=np.float32)

    def _mine(self, answers: Ints, pinned: Ints, slot: tuple[int, int]) -> Mined:
        state = answers.tobytes() + pinned.tobytes()
        if slot not in self._mined or self._mined[slot][0] != state:
            self._mined[slot] = state, mine(self.regions, answers, pinned, self._seed)
        return self._mined[slot][1]
