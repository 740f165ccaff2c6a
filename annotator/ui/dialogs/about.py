"""The version and the licences."""

from PySide6.QtWidgets import QTextBrowser, QWidget

from annotator import __version__
from annotator.ui.dialogs.forms import Display
from annotator.ui.theme import RESOURCES
from annotator.ui.widgets import described, heading, label


def about(parent: QWidget) -> Display:
    title = heading()
    notices = described(QTextBrowser(openLinks=False), "Notices")
    title.say(f"annotator {__version__}")
    notices.setMarkdown((RESOURCES / "NOTICES.md").read_text("utf-8"))
    licence = label("Free software under the MIT licence, with no warranty.")
    dialog = Display(parent, "About annotator", title, licence, (notices, 1))
    dialog.resize(720, 520)
    return dialog
