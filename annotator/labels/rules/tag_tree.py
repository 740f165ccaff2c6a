"""Tags whose names are paths, such as `animal|bird|heron`. A child implies its parents."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from annotator.labels.rules.rule_set import RuleSet
from annotator.labels.rules.tied_attributes import TiedAttributes
from annotator.labels.tables import Terms, folded

BRANCH = "|"


def levels_of(name: str) -> list[str]:
    return [level.strip() for level in name.split(BRANCH) if level.strip()] or [name]


def leaf_of(name: str) -> str:
    return levels_of(name)[-1]


def parents_of(name: str) -> list[str]:
    """The root first."""
    levels = levels_of(name)
    return [BRANCH.join(levels[:depth]) for depth in range(1, len(levels))]


def with_parents(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(own for name in names for own in (*parents_of(name), name)))


def tag_meant(tags: Terms, typed: str) -> str:
    """The full name for a typed tag, with its known part spelt as the project has it.

    A leaf that only one tag has stands for its path, so `bird|egret` goes under `animal|bird`.
    """
    if (row := tags.find(typed)) is not None:
        return tags.name[row]
    *above, leaf = levels_of(typed)
    if above:
        return tag_meant(tags, BRANCH.join(above)) + BRANCH + leaf
    paths = [name for name in tags.name[tags.live()] if folded(leaf_of(name)) == folded(leaf)]
    return paths[0] if len(paths) == 1 else leaf


def tree_rules(tags: Terms) -> RuleSet:
    """A tied set for each tree."""
    rows = tags.by_name()
    by_root = defaultdict(list)
    for name, row in rows.items():
        above = [rows[parent] for parent in parents_of(name) if parent in rows]
        for parent in above:
            by_root[above[0]].append((row, parent))
    tied_sets = []
    for pairs in by_root.values():
        columns = np.unique(pairs)
        implies = np.zeros((len(columns), len(columns)), np.float32)
        implies[*np.searchsorted(columns, pairs).T] = 1
        tied_sets.append(TiedAttributes(columns, implies, []))
    return RuleSet(tied_sets)
