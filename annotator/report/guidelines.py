"""A project's guidelines and examples as one HTML page, to print for a colleague."""

import base64
import html
import io
from functools import partial
from pathlib import Path

from annotator.common.tasks import checkpoint, no_return
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.tables import NONE
from annotator.labels.views.guidelines import field_html, paragraph_html, topic_html
from annotator.project.open_project import OpenProject
from annotator.project.pictures import read_crop
from annotator.store.files import replacing
from annotator.vision.decode import UnreadableImage

SIDE = 140
STYLE = (
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; }"
    "h2 { border-bottom: 1px solid #ccc; } h2, h4 { break-after: avoid; }"
    "h4 { margin: 0.8rem 0 0; } p { margin: 0.2rem 0; }"
)


def guidelines_page(project: OpenProject) -> str:
    labels = project.labels
    picture = partial(_embedded, project)
    title = html.escape(f"{project.path.stem}: guidelines")
    parts = [f"<h1>{title}</h1>", topic_html(labels, Topic(), picture)]
    for field in labels.fields:
        kind = "" if field.is_choice else " (yes or no)"
        parts.append(f"<h2>{html.escape(field.name)}{kind}</h2>")
        parts.append(field_html(labels, field, picture, every_option=True))
    if len(tags := labels.tags.live()):
        parts.append("<h2>Tags</h2>")
    for tag in tags:
        parts.append(f"<h4>{html.escape(labels.tags.name[tag])}</h4>")
        parts.append(paragraph_html(labels.tags.definition[tag]))
    head = f'<meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>'
    return "\n".join(["<!doctype html>", head, *filter(None, parts), ""])


def write_guidelines(path: Path, project: OpenProject) -> None:
    project.refuse_target(path)
    with replacing(path) as temporary:
        temporary.write_text(guidelines_page(project), "utf-8")
        no_return()


def _embedded(project: OpenProject, item: int) -> str:
    """An item's picture as a data address; empty if it cannot be read."""
    checkpoint()
    image, box = project.labels.place(ATTRIBUTES, item)
    if image == NONE:
        return ""
    try:
        pixels, _ = read_crop(
            project.image_path(image), box, SIDE, project.labels.images.size(image)
        )
    except UnreadableImage:
        return ""
    pixels.save(data := io.BytesIO(), "JPEG", quality=88)
    return f"data:image/jpeg;base64,{base64.b64encode(data.getvalue()).decode()}"
