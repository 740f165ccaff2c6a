"""Small models that the window's parts share. They hold no widgets, and signal their changes.

A part is given only the models that it reads. `Workspace` builds them, and only `app` sees it.
"""

from annotator.ui.state.document import Document
from annotator.ui.state.live_estimates import LiveEstimates
from annotator.ui.state.live_quality import LiveQuality
from annotator.ui.state.notices import Notices
from annotator.ui.state.options import Options
from annotator.ui.state.pictures import Pictures
from annotator.ui.state.processes import Processes
from annotator.ui.state.question_pool import QuestionPool
from annotator.ui.state.selection import Selection, index_of
from annotator.ui.state.summaries import Summaries

__all__ = [
    "Document",
    "LiveEstimates",
    "LiveQuality",
    "Notices",
    "Options",
    "Pictures",
    "Processes",
    "QuestionPool",
    "Selection",
    "Summaries",
    "index_of",
]
