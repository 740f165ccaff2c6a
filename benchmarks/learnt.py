"""How soon real fields count as learnt, and how often fields of pure chance do."""

from collections.abc import Iterator

import numpy as np
from common import data_folder, publish
from from_nothing import WITH_CHOICES, from_nothing
from labeller import Labeller

ANSWERS_A_FIELD = (12, 25, 50, 100)
ITEMS = 1000
SEEDS = (1, 2, 3)


def learnt_counts(labeller: Labeller) -> Iterator[int]:
    keys = labeller.project.labels.value_keys(labeller.what)
    for answers in ANSWERS_A_FIELD:
        labeller.answer_questions(answers * len(keys))
        yield int(np.isin(keys, labeller.estimates.learnt).sum())


def main() -> None:
    data = data_folder(__doc__)
    rows = []
    for name in WITH_CHOICES:
        for is_chance in (False, True):
            learnt = np.zeros(len(ANSWERS_A_FIELD), int)
            fields = 0
            for seed in SEEDS:
                with from_nothing(data, name, seed, part=slice(ITEMS)) as labeller:
                    if is_chance:
                        random = np.random.default_rng(seed)
                        labeller.truth = random.permuted(labeller.truth, axis=0)
                    learnt += list(learnt_counts(labeller))
                    fields += labeller.truth.shape[1]
            title = f"{name}, shuffled" if is_chance else name
            rows.append([title, *(f"{count} of {fields}" for count in learnt)])
    publish("learnt", ["Answers a field", *map(str, ANSWERS_A_FIELD)], rows)


if __name__ == "__main__":
    main()
