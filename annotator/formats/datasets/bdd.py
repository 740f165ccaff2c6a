"""BDD100K and Scalabel: a list of frames, each with its labels."""

from itertools import chain

from annotator.formats.files.image_finder import USUAL
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared import shapes
from annotator.formats.shared.builder import SourceBuilder, file_by_file
from annotator.formats.shared.format import FolderLayout, Format, Reader
from annotator.formats.shared.source import Entry, ImageNote
from annotator.labels.natives import Native

# How the frames' attributes say that nobody could tell.
UNDEFINED = "undefined"


def _frames(file: ParsedFile) -> list[Native]:
    frames = file.json.get("frames") if isinstance(file.json, dict) else file.json
    return frames if isinstance(frames, list) else []


def is_bdd(file: ParsedFile) -> bool:
    first = next(iter(_frames(file)), None)
    return (
        isinstance(first, dict) and "name" in first and bool({"labels", "attributes"} & set(first))
    )


def _read_file(builder: SourceBuilder, file: ParsedFile) -> None:
    builder.usual_folders = USUAL + tuple(
        f"{above}{size}"
        for above in ("", "images/", "../images/", "../../images/")
        for size in ("100k", "10k")
    )
    split = next((name for name in ("train", "val", "test") if file.path.stem.endswith(name)), "")
    for frame in _frames(file):
        builder.place = f"frame “{frame['name']}”"
        spelt = "/".join(filter(None, [frame.get("videoName"), frame["name"]]))
        name, picture = builder.located(
            spelt if builder.finder.find(spelt, split) else frame["name"], split
        )
        whole = builder.image(name, ImageNote(file=picture), split)
        said = {key: v for key, v in (frame.get("attributes") or {}).items() if v != UNDEFINED}
        for key, value in said.items():
            if isinstance(value, str):
                builder.flags.named(key).kind = "choice"
        builder.flags.add(whole, said)
        for label in frame.get("labels") or ():
            category = label.get("category") or ""
            for box, shape in _outlines(builder, label):
                kept = {"attributes": dict(label.get("attributes") or {})}
                entry = Entry("", name, box, category, native=kept, shape=shape)
                builder.fields.add(builder.item(entry), kept["attributes"])


def _outlines(builder: SourceBuilder, label: Native) -> list[shapes.Outline]:
    if label.get("score") is not None and not label.get("manualShape"):
        builder.skip("labels that a model gave", label.get("id"))
        return []
    if corners := label.get("box2d"):
        return [(shapes.box_around(corners[key] for key in ("x1", "y1", "x2", "y2")), "")]
    if not (lines := label.get("poly2d") or []):
        builder.skip("labels with neither a box nor a polygon", label.get("id"))
    if any("C" in line.get("types", "") for line in lines):
        builder.warn("Curves had their control points taken as corners", label.get("id"))
    return [
        shapes.outline("polygon" if line.get("closed") else "line", chain(*line["vertices"]))
        for line in lines
    ]


BDD = Format(
    "bdd",
    "BDD100K",
    Reader(file_by_file(_read_file), is_bdd, FolderLayout(".json", precedence=8)),
    text_fields="attributes",
)
