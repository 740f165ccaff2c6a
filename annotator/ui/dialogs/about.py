"""The version and the licences."""

from PySide6.QtWidgets import QTextBrowser, QWidget

from annotator.ui.widgets.basic import described, heading, label
from annotator.ui.widgets.forms import InfoDialog
from annotator.ui.widgets.theme import RESOURCES
from annotator.version import __version__


def about(parent: QWidget) -> InfoDialog:
    """The About dialog, ready to be opened."""
    title = heading(f"annotator {__version__}")
    notices = described(QTextBrowser(openLinks=False), "Notices")
    notices.setMarkdown((RESOURCES / "NOTICES.md").read_text("utf-8"))
    licence = label("Free software under the MIT licence, with no warranty.")
    dialog = InfoDialog(parent, "About annotator", title, licence, (notices, 1))
    dialog.resize(720, 520)
    return dialog
