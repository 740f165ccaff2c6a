"""The edits that change guidelines and example items."""

import numpy as np

from annotator.labels.edits.draft import Draft
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.tables import NONE
from annotator.labels.views.guidelines import example_rows


def set_guideline(draft: Draft, topic: Topic, text: str) -> None:
    table = draft.labels.guidelines
    if topic.attribute != NONE:
        draft.set(ATTRIBUTES, topic.attribute, definition=text)
    elif topic.category != NONE:
        draft.set("categories", topic.category, definition=text)
    elif len(rows := np.flatnonzero(~table.removed & (table.choice == topic.choice))):
        draft.set("guidelines", rows[0], text=text)
        draft.set("guidelines", rows[1:], removed=True)
    elif text:
        draft.add("guidelines", 1, choice=topic.choice, text=text)
    draft.edit.title = "change guideline"


def toggle_example(draft: Draft, topic: Topic, item: int) -> None:
    """Make an item an example of a topic or, if it is one already, stop that."""
    rows = example_rows(draft.labels, topic)
    rows = rows[draft.labels.examples.item[rows] == item]
    if len(rows):
        draft.set("examples", rows, removed=True)
    else:
        draft.add("examples", 1, item=item, **topic._asdict())
    draft.edit.title = "remove example" if len(rows) else "add example"
