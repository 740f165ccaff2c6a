"""COCO's results: a list of what a model has found, each with its score."""

from annotator.formats.coco.reader import scored_opinion
from annotator.formats.files.context import Malformed
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared.builder import SourceBuilder


def is_coco_results(file: ParsedFile) -> bool:
    first = file.json[0] if isinstance(file.json, list) and file.json else None
    return isinstance(first, dict) and {"image_id", "score"} <= first.keys()


def read_coco_results(builder: SourceBuilder, file: ParsedFile) -> None:
    """Its ids are those of the COCO file that the project was made from."""
    images, categories = builder.context.coco_ids()
    for number, record in enumerate(file.json, 1):
        builder.place = f"result {number}"
        if not (image := images.get(str(record["image_id"])) or record.get("file_name")):
            builder.skip("results on image ids that the project lacks", record["image_id"])
            continue
        key = str(record.get("category_id"))
        category = record.get("category_name") or categories.get(key) or f"class {key}"
        scored_opinion(builder, image, category, record)
    if not builder.source.opinions:
        builder.place = ""
        raise Malformed("no image here has its ids. Import the COCO file with its images first")
