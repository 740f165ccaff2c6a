"""Mulan's ARFF, dense or sparse. An XML file beside it says which attributes are the labels."""

import json
import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import arff
import numpy as np

from annotator.common.arrays import Floats
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.formats.files.context import ReadContext
from annotator.formats.files.parsed_file import ParsedFile
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Dataset, Format, Reader, Writer
from annotator.formats.shared.own_fields import ESTIMATED
from annotator.formats.shared.source import Entry, Source, SourceColumn
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.natives import Native, compact, native
from annotator.labels.records import NO, OPEN, YES

NAMESPACE = "http://mulan.sourceforge.net/labels"
OURS = "annotator: "
"""Starts a comment with what ARFF has no place for: ids, categories and estimated cells."""
ESTIMATED_CATEGORIES = f"{ESTIMATED} categories"

Feature = tuple[str, Any]


def is_arff(file: ParsedFile) -> bool:
    # Comments at the top may be of any length.
    searched = file.text if file.head.startswith("%") else file.head
    return bool(re.search(r"(?im)^\s*@relation\s", searched))


def read_mulan(dataset: Dataset) -> Source:
    path = dataset.path
    context = dataset.context
    text = dataset.parse(path).text
    try:
        # The library wants a space after each keyword, where Weka allows a tab.
        document = arff.loads(re.sub(r"(?im)^(\s*@\w+)\t", r"\1 ", text))
    except arff.ArffException as error:
        raise AnnotatorError(f"{path}: {str(error).rstrip('.')}.") from None
    attributes = [(_unescaped(name), kind) for name, kind in document["attributes"]]
    rows = document["data"]
    source = Source(path.name, files=[path])
    labels = _label_places(path, document["relation"], attributes, context, source)
    noted = re.search(f"(?m)^% {OURS}(.*)$", text)
    ours = json.loads(noted[1]) if noted else {}
    if len(ours.get("ids", rows)) != len(rows):
        ours = {}
    features = [place for place in range(len(attributes)) if place not in labels]
    for number, row in enumerate(rows):
        id = ours["ids"][number] if "ids" in ours else f"{path.name}#{number}"
        category = ours["categories"][number] if "categories" in ours else ""
        kept = {"features": [row[place] for place in features]}
        source.entries.append(Entry(id, category=category, native=kept))
    estimated = {} if context.accept_estimates else ours.get(ESTIMATED, {})
    for number in [] if context.accept_estimates else ours.get(ESTIMATED_CATEGORIES, []):
        source.mark_category(number)
    for place in labels:
        name = attributes[place][0]
        values = np.array(
            [OPEN if row[place] is None else int(row[place]) for row in rows], np.int8
        )
        for number in estimated.get(name, []):
            source.marks.add(ATTRIBUTES, name, number, values[number])
            values[number] = OPEN
        source.columns[ATTRIBUTES].append(SourceColumn(name, np.arange(len(rows)), values))
    sparse = bool(re.search(r"(?m)^\s*\{", text))
    source.header = {
        "relation": document["relation"],
        "features": [attributes[p] for p in features],
        "sparse": sparse,
    }
    blocks = [_numbers([row[place] for row in rows], attributes[place][1]) for place in features]
    if rows and sum(block.shape[1] for block in blocks):
        source.vectors = np.hstack(blocks, dtype=np.float32)
        is_blank = [all(row[place] is None for place in features) for row in rows]
        source.vectors[is_blank] = np.nan
    if texts := [attributes[place][0] for place in features if attributes[place][1] == "STRING"]:
        source.warnings.append(f"Kept as text, and not learnt from: {first_few(texts)}.")
    return source


def _unescaped(name: str) -> str:
    return re.sub(
        r"\\(u0022|u0027|.)", lambda m: {"u0022": '"', "u0027": "'"}.get(m[1], m[1]), name
    )


def _label_places(
    path: Path, relation: str, attributes: list[Feature], context: ReadContext, source: Source
) -> list[int]:
    names = [name for name, _ in attributes]
    stem = re.sub(r"[-_](train|test|val\w*)$", "", path.stem)
    beside = [p for p in (path.with_suffix(".xml"), path.with_name(f"{stem}.xml")) if p.is_file()]
    if beside:
        source.files.append(beside[0])
        listed = [
            e.get("name", "") for e in context.xml(beside[0]).iter() if e.tag.endswith("label")
        ]
        if unknown := [name for name in listed if name not in names]:
            raise AnnotatorError(f"{beside[0]}: {path.name} has no attribute {first_few(unknown)}.")
        places = sorted(set(map(names.index, listed)))
    elif meka := re.search(r"-C\s+(-?\d+)", relation):
        count = int(meka[1])
        places = list(range(len(names)))[slice(count) if count > 0 else slice(count, None)]
    else:
        raise AnnotatorError(
            f"{path}: nothing says which attributes are the labels. "
            f"Mulan lists them in {stem}.xml beside it."
        )
    kinds = (attributes[place] for place in places)
    if other := [name for name, kind in kinds if isinstance(kind, str) or set(kind) - {"0", "1"}]:
        raise AnnotatorError(f"{path}: labels must be {{0,1}}, unlike {first_few(other)}.")
    return places


def _numbers(values: list[Any], kind: Any) -> Floats:
    """An ARFF feature as columns of numbers.

    One column for a number or two choices, else one per choice. Gaps get the mean.
    """
    if kind == "STRING":
        return np.zeros((len(values), 0))
    if isinstance(kind, list):
        options = kind[1:] if len(kind) == 2 else kind
        block = np.array(
            [[np.nan if v is None else v == o for o in options] for v in values], float
        )
    else:
        block = np.array(values, float)
    block = np.ma.masked_invalid(block.reshape(len(values), -1 if values else 0))
    return np.where(block.mask, block.mean(axis=0).filled(0), block.data)


def write_mulan(path: Path, export: ExportJob) -> None:
    export.refuse_probabilities("ARFF")
    listing = export.path.with_suffix(".xml")
    if listing.is_file() and b"<labels xmlns" not in listing.read_bytes()[:500]:
        raise AnnotatorError(f"{listing}: the list of labels would replace it. Use another name.")
    matrix = export.matrix
    header = export.header("arff")
    items = export.labels.items
    rows: list[Any] = [None]
    if matrix.what.has_items:
        rows = [native(extra, "arff").get("features") for extra in items.extra[matrix.rows]]
    features: list[Feature] = [tuple(feature) for feature in header.get("features", [])]
    if not header or any(row is None or len(row) != len(features) for row in rows):
        header = {}
        if (vectors := export.vectors()) is None:
            export.lose(len(matrix.rows), "row", "given no features, as analysis has not made any")
            vectors = np.zeros((len(matrix.rows), 0))
        features = [(f"feature_{index}", "NUMERIC") for index in range(vectors.shape[1])]
        rows = [[None if v != v else float(f"{v:.8g}") for v in row] for row in vectors.tolist()]
    if matrix.what.has_items:
        export.lose((~np.isnan(items.x[matrix.rows])).sum(), "box")
        export.lose((export.tags.values == YES).sum(), "tag")
    names = matrix.column_names
    features = [(name + "_" * (name in names), kind) for name, kind in features]
    if not features and not names:
        raise AnnotatorError(f"{export.path}: there are no {matrix.what} to write.")
    spelt = np.where(matrix.values == YES, "1", np.where(matrix.values == NO, "0", np.array(None)))
    data: list[Any] = [
        [*(row or ()), *said] for row, said in zip(rows, spelt.tolist(), strict=True)
    ]
    attributes = [*features, *((name, ["0", "1"]) for name in names)]
    if header.get("sparse"):
        zeros = [kind[0] if isinstance(kind, list) else 0 for _, kind in attributes]
        data = [
            {i: v for i, (v, zero) in enumerate(zip(row, zeros, strict=True)) if v != zero}
            for row in data
        ]
    # The relation's name may say where MEKA's labels are, which is no longer so.
    relation = re.sub(r":?\s*-C\s+-?\d+", "", header.get("relation", "")).strip() or "annotator"
    # The library does not escape quotes in names, so they are put in afterwards.
    placeholders = [(f"a{index}", kind) for index, (_, kind) in enumerate(attributes)]
    document = {"relation": relation, "attributes": placeholders}
    # The library fails on an empty list of rows.
    document |= {"data": data} if data else {}
    text = arff.dumps(document | {"description": OURS + compact(_comment(export))})
    quoted = [_quoted(name) for name, _ in attributes]
    text = re.sub(r"(?m)(?<=^@ATTRIBUTE )a(\d+)", lambda match: quoted[int(match[1])], text)
    path.write_text(text, "utf-8")
    root = Element("labels", xmlns=NAMESPACE)
    for name in names:
        SubElement(root, "label", name=name)
    export.write_xml(path.with_suffix(".xml"), root, declaration=True)


def _comment(export: ExportJob) -> Native:
    matrix = export.matrix
    ours: Native = {"ids": matrix.row_names}
    if matrix.what.has_items:
        ours["categories"] = export.category_names.tolist()
        if export.sources:
            ours[ESTIMATED_CATEGORIES] = np.flatnonzero(export.estimated_categories).tolist()
    if export.sources:
        columns = zip(matrix.column_names, matrix.unanswered().T, strict=True)
        ours[ESTIMATED] = {name: np.flatnonzero(cells).tolist() for name, cells in columns}
    return ours


def _quoted(name: str) -> str:
    escaped = name.replace("\\", "\\\\").replace('"', "\\u0022").replace("'", "\\u0027")
    return name if re.fullmatch(r"[\w.=/-]+", name) else f"'{escaped}'"


ARFF = Format(
    "arff",
    "Mulan ARFF",
    Reader(read_mulan, is_arff),
    Writer(
        write_mulan,
        {".arff": "Mulan ARFF"},
        default_for=(".arff",),
        holds_fields="no",
        sheets="either",
        lacks=("note", "split", "outline"),
    ),
)
