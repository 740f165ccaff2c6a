"""The edits that change guidelines, example items and aims."""

import numpy as np

from annotator.common.errors import AnnotatorError
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES, TAGS
from annotator.labels.tables import NONE
from annotator.labels.views.aims import AimHolder, aim_rows, aim_topic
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


def set_aim(draft: Draft, holder: AimHolder, percent: float | None) -> None:
    """Set how good a field, the tags or any field must be. None takes a holder's own aim away."""
    # A share such as 0.9 would be met by any table.
    if percent and not 1 < percent <= 100:
        raise AnnotatorError(f"An aim is a percentage such as 90, or 0 for none, not {percent:g}.")
    rows = aim_rows(draft.labels, holder)
    if percent is None:
        draft.set("aims", rows, removed=True)
    elif len(rows):
        draft.set("aims", rows, percent=percent)
    else:
        choice, attribute, _ = aim_topic(holder)
        fields = {"choice": choice, "attribute": attribute, "for_tags": holder is TAGS}
        draft.add("aims", 1, percent=percent, **fields)
    draft.edit.title = "change aim"
