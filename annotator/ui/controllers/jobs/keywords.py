"""Leads through a photo library: first some photos to type tags on, then pages for one tag."""

from dataclasses import dataclass

import numpy as np

from annotator.labels.kinds import TAGS
from annotator.labels.tables import NONE
from annotator.project.questions import image_to_tag, tagged_count
from annotator.ui.controllers.views import Views
from annotator.ui.panels.tag_panel import TagPanel
from annotator.ui.state import Document, LiveEstimates, Notices, QuestionPool, Selection
from annotator.ui.widgets.docks import bring_forward

# Pages can only ask about the tags that have been typed.
PHOTOS_TO_TYPE = 30


@dataclass(eq=False)
class Keywords:
    document: Document
    estimates: LiveEstimates
    questions: QuestionPool
    selection: Selection
    notices: Notices
    views: Views
    panel: TagPanel

    def __post_init__(self) -> None:
        self._asked = NONE
        """The photo whose tags are being asked for."""
        self._passed: list[int] = []
        self.panel.typed.connect(self._go_on)

    def lead(self) -> None:
        labels = self.document.labels
        self._asked = NONE
        if (done := tagged_count(labels)) < PHOTOS_TO_TYPE:
            showable = self.questions.showable(TAGS)
            showable = showable[~np.isin(showable, self._passed)]
            self._asked = image_to_tag(labels, self.estimates[TAGS], showable)
        if self._asked == NONE:
            self.views.sweep_tags()
            return
        self.selection.show_image(self._asked)
        bring_forward(self.panel.adder)
        place = f"Photo {done + 1} of {PHOTOS_TO_TYPE}"
        self.notices.flash(f"{place}: type all its tags, with commas, and press Enter.", 20_000)

    def _go_on(self) -> None:
        if self._asked == self.selection.image != NONE:
            self._passed.append(self._asked)
            self.lead()
