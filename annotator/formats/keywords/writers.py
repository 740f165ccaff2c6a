"""Writes a file of tags for each picture. Pictures are never rewritten."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from annotator.common.errors import AnnotatorError
from annotator.formats.files.image_finder import parts_of
from annotator.formats.shared.estimate_list import write_estimate_list
from annotator.formats.shared.export_job import ExportJob
from annotator.labels.records import NO

DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
TOOLKIT = "annotator"
OUR_NAMESPACE = "urn:annotator:xmp:1"


def _sidecars(
    path: Path, export: ExportJob, suffix: str
) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Where each tagged picture's file goes within the export, its tags, and the estimated ones."""
    export.refuse_probabilities("a list of tags")
    path.mkdir()
    tags = export.tags
    export.lose(
        (tags.answered & (tags.values == NO)).sum(), "no", "left out, as only yeses are listed"
    )
    taken = set()
    for place, image in enumerate(tags.rows.tolist()):
        picture = export.file_of(image).resolve()
        if picture.is_relative_to(export.path.resolve()):
            inside = picture.relative_to(export.path.resolve())
        else:
            parts = parts_of(export.labels.images.name[image])
            inside = Path(*(part.replace(":", "_") for part in parts if part.strip(".")))
        sidecar = inside.with_suffix(suffix)
        if sidecar.as_posix().casefold() in taken:
            export.lose(1, "picture", "left out, as another has the same name but for its ending")
        elif (names := export.tag_names(place)) or (export.path / sidecar).exists():
            taken.add(sidecar.as_posix().casefold())
            (path / sidecar).parent.mkdir(parents=True, exist_ok=True)
            yield sidecar, names, export.estimated_tag_names(place)
        else:
            export.lose(1, "picture", "with no tag, and so with no file")


def write_captions(path: Path, export: ExportJob) -> None:
    marks = {}
    for sidecar, names, estimated in _sidecars(path, export, ".txt"):
        marks[sidecar.as_posix()] = [name.replace(",", "") for name in estimated]
        export.lose(sum("," in name for name in names), "tag", "written without the comma")
        (path / sidecar).write_text(", ".join(name.replace(",", "") for name in names), "utf-8")
    write_estimate_list(path, export, marks)


def write_xmp(path: Path, export: ExportJob) -> None:
    for sidecar, names, estimated in _sidecars(path, export, ".xmp"):
        old = export.path / sidecar
        if old.is_file() and f'xmptk="{TOOLKIT}"'.encode() not in old.read_bytes():
            raise AnnotatorError(
                f"{old}: another program keeps its work there. Use another folder."
            )
        root = Element("x:xmpmeta", {"xmlns:x": "adobe:ns:meta/", "x:xmptk": TOOLKIT})
        graph = SubElement(root, "rdf:RDF", {"xmlns:rdf": RDF})
        about = SubElement(graph, "rdf:Description", {"rdf:about": "", "xmlns:dc": DUBLIN_CORE})
        lists = {"dc:subject": names}
        if estimated:
            about.set("xmlns:annotator", OUR_NAMESPACE)
            lists["annotator:estimated"] = estimated
        for key, listed in lists.items():
            bag = SubElement(SubElement(about, key), "rdf:Bag")
            for name in listed:
                SubElement(bag, "rdf:li").text = name
        export.write_xml(path / sidecar, root)
