"""Guidelines and example items, in full, beside a question."""

import html

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QTextBrowser

from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.views.guidelines import field_html, paragraph_html, topic_html
from annotator.ui.state import Document, Pictures
from annotator.ui.widgets.threads import throttled

WIDTH = 230
PICTURE = 62


class GuidelineView(QTextBrowser):
    """What the project says of one field or tag. It hides itself when that is nothing."""

    def __init__(self, document: Document, pictures: Pictures) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Guidelines")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(WIDTH)
        self.document().setDefaultStyleSheet("h3, h4 { margin: 8px 0 0 0 } p { margin: 2px 0 }")
        self._document = document
        self._pictures = pictures
        self._subject: tuple[SheetKind, int] | None = None
        self._html = ""
        self.hide()
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        pictures.thumbnail_ready.connect(throttled(self, 50, self._refresh))
        document.reshaped.connect(self._refresh)

    def sizeHint(self) -> QSize:
        return QSize(WIDTH, min(round(self.document().size().height()) + 4, WIDTH))

    def minimumSizeHint(self) -> QSize:
        return QSize(WIDTH, 2 * self.fontMetrics().height())

    def show_for(self, what: SheetKind, key: int) -> None:
        self._subject = what, key
        self._refresh()

    def dismiss(self) -> None:
        self._subject = None
        self._refresh()

    def _refresh(self) -> None:
        page = self._page(*self._subject) if self._subject else ""
        if page != self._html:
            self._html = page
            self.setHtml(page)
        self.setVisible(bool(page))

    def _page(self, what: SheetKind, key: int) -> str:
        labels = self._document.labels
        if key not in labels.value_keys(what):
            return ""
        if what.has_items:
            own = field_html(labels, labels.fields[key], self._address)
        else:
            own = paragraph_html(labels.tags.definition[key])
        sections = {
            labels.value_name(what, key): own,
            "In general": topic_html(labels, Topic(), self._address),
        }
        return "".join(
            f"<h3>{html.escape(title)}</h3>{body}" for title, body in sections.items() if body
        )

    def _address(self, item: int) -> str:
        """The URL of an example's picture; empty until the picture is decoded."""
        return f"item:{item}" if self._thumbnail(item) else ""

    def _thumbnail(self, item: int) -> QPixmap | None:
        return self._pictures.crop(ATTRIBUTES, item)

    def loadResource(self, kind: int, name: QUrl | str) -> QPixmap:
        """Supplies the examples' pictures, and nothing from the disk."""
        url = QUrl(name)
        picture = self._thumbnail(int(url.path())) if url.scheme() == "item" else None
        if not picture:
            return QPixmap()
        ratio = self.devicePixelRatioF()
        side = round(PICTURE * ratio)
        picture = picture.scaled(
            side,
            side,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        picture.setDevicePixelRatio(ratio)
        return picture
