"""Leads through a photo library: first some photos to type tags on, then pages for one tag."""

from dataclasses import dataclass

import numpy as np

from annotator.labels.kinds import TAGS
from annotator.labels.tables import NONE
from annotator.project.questions import image_to_tag
from annotator.ui.controllers.views import Views
from annotator.ui.panels.tag_panel import TagPanel
from annotator.ui.state import Document, LiveEstimates, Notices, QuestionPool, Selection
from annotator.ui.widgets.basic import native_keys
from annotator.ui.widgets.docks import bring_forward

# Pages can only ask about the tags that have been typed.
PHOTOS_TO_TYPE = 30
ENOUGH = "That is enough to learn from. Continue (Ctrl+Enter) shows pages of guesses to correct."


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
        if not self._ask_next_photo():
            self._asked = NONE
            self.views.sweep_best(TAGS)

    def _ask_next_photo(self) -> bool:
        """False if there are enough."""
        labels = self.document.labels
        if (done := np.count_nonzero(labels.is_tagged())) >= PHOTOS_TO_TYPE:
            return False
        # The first keeps to the analysed photos, which may all have tags by now.
        for rows in (self.questions.showable(TAGS), self.selection.shown_images):
            image = image_to_tag(labels, self.estimates[TAGS], np.setdiff1d(rows, self._passed))
            if image != NONE:
                break
        else:
            return False
        self._asked = image
        self.views.docks.hide_empty()
        self.selection.show_image(self._asked)
        bring_forward(self.panel.adder)
        progress = f"{done} of {PHOTOS_TO_TYPE} photos have tags"
        self.notices.flash(f"Type all its tags, with commas, and press Enter. {progress}.", 20_000)
        return True

    def _go_on(self) -> None:
        if not self._asked == self.selection.image != NONE:
            return
        self._passed.append(self._asked)
        if not self._ask_next_photo():
            # Neither pages nor the list of tags may take the keys, or Enter would confirm guesses.
            self.panel.adder.setFocus()
            self.notices.flash("", 1)
            self.notices.announce(native_keys(ENOUGH))
