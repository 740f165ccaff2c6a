"""A project's guidelines and examples as one HTML page, to print for a colleague."""

import base64
import html
import io
from functools import partial
from pathlib import Path

from annotator.common.tasks import checkpoint
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE
from annotator.labels.views.guidelines import PictureSource, field_html, paragraph_html, topic_html
from annotator.project.open_project import OpenProject
from annotator.project.pictures import read_crop
from annotator.vision.decode import UnreadableImage

SIDE = 140
STYLE = (
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; }"
    "h2 { border-bottom: 1px solid #ccc; } h2, h4 { break-after: avoid; }"
    "h4 { margin: 0.8rem 0 0; } p { margin: 0.2rem 0; }"
)


def guidelines_html(
    labels: Labels, picture: PictureSource, level: int, every_name: bool = False
) -> str:
    """The guidelines under headings of that level. `every_name` lists what has none, too."""
    parts = [topic_html(labels, Topic(), picture)]
    for field in labels.fields:
        title = html.escape(field.name + ("" if field.is_choice else " (yes or no)"))
        if (body := field_html(labels, field, picture, every_name)) or every_name:
            parts.append(f"<h{level}>{title}</h{level}>{body}")
    tags = (
        f"<h4>{html.escape(labels.tags.name[tag])}</h4>{paragraph_html(text)}"
        for tag in labels.tags.live()
        if (text := labels.tags.definition[tag]) or every_name
    )
    if listed := "".join(tags):
        parts.append(f"<h{level}>Tags</h{level}>{listed}")
    return "\n".join(filter(None, parts))


def guidelines_page(project: OpenProject) -> str:
    title = html.escape(f"{project.path.stem}: guidelines")
    head = f'<meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>'
    body = guidelines_html(project.labels, partial(_embedded, project), level=2, every_name=True)
    return f"<!doctype html>\n{head}\n<h1>{title}</h1>\n{body}\n"


def write_guidelines(path: Path, project: OpenProject, overwrite: bool = False) -> None:
    with project.targets(overwrite) as targets, targets.writing(path) as temporary:
        temporary.write_text(guidelines_page(project), "utf-8")


def _embedded(project: OpenProject, item: int) -> str:
    """An item's picture as a data address; empty if it cannot be read."""
    checkpoint()
    image, box = project.labels.place(ATTRIBUTES, item)
    if image == NONE:
        return ""
    try:
        pixels, _ = read_crop(project.picture_file(image), box, SIDE)
    except UnreadableImage:
        return ""
    pixels.save(data := io.BytesIO(), "JPEG", quality=88)
    return f"data:image/jpeg;base64,{base64.b64encode(data.getvalue()).decode()}"
