"""A source's categories as answers. Those of different files stand side by side."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.exchange.importing.answers.disagreements import Clashes
from annotator.formats.shared.source import Source
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.records import How
from annotator.labels.tables import NONE


class _Claim(NamedTuple):
    """What a file says of one item's category."""

    author: str
    category: int
    row: int | None = None
    """Its row among the category answers; None if it has none yet."""
    time: float = 0.0


def import_categories(
    draft: Draft, source: Source, items: Ints, categories: Ints, overrule: bool
) -> Clashes:
    """Give items their categories. `items` and `categories` are by entry, and NONE where unsaid."""
    clashes = Clashes()
    named = np.flatnonzero((items != NONE) & (categories != NONE))
    table = draft.preview("items", draft.labels.items) if len(named) else draft.labels.items
    named = named[(categories[named] != table.category[items[named]]) | _is_repeated(items[named])]
    is_personal = table.category_how[items[named]] > How.IMPORTED
    differing = named[is_personal & (categories[named] != table.category[items[named]])]
    clashes.with_people |= {(name, CATEGORY_NAME) for name in table.id[items[differing]]}
    news = defaultdict(list)
    for entry in named[~is_personal].tolist():
        author = source.entries[entry].author or draft.edit.author
        news[int(items[entry])].append(_Claim(author, int(categories[entry]), time=draft.edit.time))

    said = draft.labels.category_answers
    history = defaultdict(list)
    for row in said.live()[np.isin(said.item[said.live()], list(news))].tolist():
        history[int(said.item[row])].append(row)
    added: list[tuple[int, _Claim, bool]] = []
    replaced: list[int] = []
    results = {}
    for item, claims in news.items():
        rows = [row for row in history[item] if said.how[row] == How.IMPORTED]
        earlier = [_Claim(said.author[row], int(said.category[row]), row) for row in rows]
        standing = [own for own, row in zip(earlier, rows, strict=True) if not said.replaced[row]]
        if not history[item] and table.category[item] != NONE:
            # A category that came with its item has no row of its own.
            earlier = standing = [_Claim(table.source[item], int(table.category[item]))]
        last = {own.author: own.category for own in earlier}
        if not (
            claims := [own for own in claims if overrule or last.get(own.author) != own.category]
        ):
            continue
        authors = {own.author for own in claims}
        kept = [own for own in standing if own.author not in authors and own.category != NONE]
        kept = [] if overrule else kept
        replaced += [row for row in history[item] if row not in {own.row for own in kept}]
        added += [(item, own, own not in kept) for own in standing if own.row is None]
        added += [(item, own, False) for own in dict.fromkeys(claims)]
        results[item], *others = {own.category for own in (*kept, *claims)}
        if others:
            results[item] = NONE
            clashes.with_files.add((table.id[item], CATEGORY_NAME))

    values = np.array(list(results.values()), np.int64)
    hows = np.where(values == NONE, 0, How.IMPORTED)
    draft.set("items", list(results), category=values, category_how=hows)
    draft.set("category_answers", replaced, replaced=True)
    draft.add(
        "category_answers",
        len(added),
        item=[item for item, _, _ in added],
        category=[own.category for _, own, _ in added],
        how=How.IMPORTED,
        author=[own.author for _, own, _ in added],
        time=[own.time for _, own, _ in added],
        replaced=[is_replaced for _, _, is_replaced in added],
    )
    return clashes


def _is_repeated(items: Ints) -> Bools:
    return np.bincount(items, minlength=1)[items] > 1
