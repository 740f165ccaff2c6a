"""What each column of a wide table is: as a person says, or as its header and cells suggest."""

from dataclasses import dataclass, field, replace

from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.formats.files.context import AmbiguousColumn, ReadContext
from annotator.formats.files.spellings import INVALID, spelt_values
from annotator.formats.files.text_table import TextTable
from annotator.formats.shared.named_values import NOT_LABELS
from annotator.formats.tables import lists
from annotator.formats.tables.item_columns import CORNERS, ITEM_HEADERS, box_columns
from annotator.labels.fields.details import names_authors
from annotator.labels.kinds import TAGS, SheetKind
from annotator.labels.tables import BOX_FIELDS, folded

ROLES = {
    "id": "The item's id",
    "image": "The picture's file",
    "category": "The category",
    "split": "The split",
    "note": "A note",
    "field": "A field",
    "list": "A list of yes/no fields",
    "tags": "Tags, whose names may have spaces",
    "words": "Tags, with spaces between",
    "author": "Who answered",
    "text": "A detail, such as a title or a price",
    "ignore": "Leave out",
}
TAG_HEADERS = ("tags", "keywords", "labels")
OWN_HEADER = ["id", "image", *BOX_FIELDS, "category", "split", "tags"]


@dataclass
class ColumnRoles:
    described: TextTable
    """The table with only the headers that may describe an item, such as its id and box."""
    by_place: dict[int, str] = field(default_factory=dict)
    """A column that is left out here is a field or text, as its cells suggest."""
    separators: dict[int, str] = field(default_factory=dict)


def column_roles(
    table: TextTable, what: SheetKind, context: ReadContext, skip: list[int]
) -> ColumnRoles:
    by_place = _chosen(table, context)
    separators = {}
    for place, texts in enumerate(table.columns):
        role = by_place.get(place) or ("" if place in skip else _suggested(table, place, context))
        if role in ("list", "tags", "words"):
            separators[place] = lists.SPACE if role == "words" else lists.separator_of(texts) or ";"
            separators[place] = (
                ";" if _is_exported_tags(table, place, context) else separators[place]
            )
        by_place |= {place: role} if role else {}
    described = _describing_part(table, what, context, by_place)
    places, corners = box_columns(described)
    by_place |= dict(zip(places, CORNERS if corners else BOX_FIELDS, strict=False))
    by_place |= {p: role for role in ITEM_HEADERS if (p := described.find(role)) is not None}
    return ColumnRoles(described, by_place, separators)


def _chosen(table: TextTable, context: ReadContext) -> dict[int, str]:
    chosen: dict[int, str] = {}
    for header, role in context.roles.items():
        if (place := table.find(header, exact=True)) is None:
            headers = first_few(table.header, 20)
            raise AnnotatorError(f"{table.path}: no column “{header}”. It has {headers}.")
        role = "text" if role == "detail" else role
        if role not in ROLES:
            raise AnnotatorError(f"A column cannot be “{role}”. Choose from {', '.join(ROLES)}.")
        if role in ITEM_HEADERS and role in chosen.values():
            raise AnnotatorError(f"{table.path}: only one column can be the {role}.")
        chosen[place] = role
    return chosen


def _is_exported_tags(table: TextTable, place: int, context: ReadContext) -> bool:
    """Whether a column has tags as an export writes them, whatever else is in their names."""
    if table.header[: len(OWN_HEADER)] == OWN_HEADER and place == len(OWN_HEADER) - 1:
        return lists.separator_of(table.columns[place]) != lists.BRACKETS
    cells = set(map(folded, set(table.columns[place]))) - {""}
    return bool(cells) and cells <= set(context.tags)


def _suggested(table: TextTable, place: int, context: ReadContext) -> str:
    header = folded(table.header[place])
    texts = table.columns[place]
    if not header or header in context.groups or table.find(header, exact=True) != place:
        return ""
    if names_authors(header) and header not in context.attributes:
        return "author"
    if header in context.details and header not in context.attributes:
        return "text"
    is_wordy = INVALID in spelt_values(texts)
    if header.endswith(" #") and header not in context.attributes:
        return "text"
    if header in TAG_HEADERS and (is_wordy or (header == "tags" and context.what is not TAGS)):
        return _tag_role(table, place, context)
    describing = {table.find(role) for role in ("id", "image", "split", "note")}
    may_list = is_wordy and place not in describing and not NOT_LABELS.fullmatch(header)
    is_own_category = header == "category" and table.header[: len(OWN_HEADER)] == OWN_HEADER
    return "list" if may_list and not is_own_category and lists.holds_lists(texts) else ""


def _tag_role(table: TextTable, place: int, context: ReadContext) -> str:
    header = table.header[place]
    separator = (
        ";"
        if _is_exported_tags(table, place, context)
        else lists.tag_separator(table.columns[place])
    )
    if separator == lists.UNCLEAR:
        example = next(text for text in table.columns[place] if len(text.split()) > 1).strip()
        raise AmbiguousColumn(
            f"{table.path}, column “{header}”: “{example[:40]}” may be one tag, or several.", header
        )
    if not separator and folded(header) == "labels":
        return ""
    return "words" if separator == lists.SPACE else "tags"


def _describing_part(
    table: TextTable, what: SheetKind, context: ReadContext, roles: dict[int, str]
) -> TextTable:
    choices = context.groups.keys() - {*OWN_HEADER, "note"}
    taken = set(roles.values()) & set(ITEM_HEADERS)
    header = ["" if folded(name) in choices | taken else name for name in table.header]
    for place, role in roles.items():
        header[place] = role if role in ITEM_HEADERS else ""
    described = replace(table, header=header)
    if what is TAGS and (image := described.find("image")) is not None:
        # Any other header may be a tag, even `category` or `id`.
        header = ["image" if place == image else "" for place in range(len(header))]
        return replace(table, header=header)
    return described
