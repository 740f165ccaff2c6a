"""The two kinds of sheet, and the names of a project's tables."""

from enum import StrEnum
from typing import Final, Literal, TypeAlias, get_args


class SheetKind(StrEnum):
    """Which matrix is meant: items × attributes, or images × tags.

    A variable of this type is called `what`, as on the command line. Its value is also the name of
    the table that holds the sheet's columns.
    """

    ATTRIBUTES = "attributes"
    TAGS = "tags"

    @property
    def has_items(self) -> bool:
        """Whether the rows are items, which have boxes, categories and rules. Images do not."""
        return self is SheetKind.ATTRIBUTES

    @property
    def other(self) -> "SheetKind":
        return SheetKind.TAGS if self.has_items else SheetKind.ATTRIBUTES

    @property
    def row_table(self) -> "TableName":
        return "items" if self.has_items else "images"

    @property
    def row_noun(self) -> str:
        return "item" if self.has_items else "image"

    @property
    def row_header(self) -> str:
        """The header of the column that names the rows in a table."""
        return "id" if self.has_items else "image"

    @property
    def term_noun(self) -> str:
        return "attribute" if self.has_items else "tag"

    @property
    def value_noun(self) -> str:
        """What takes one value in each row."""
        return "field" if self.has_items else "tag"


ATTRIBUTES: Final = SheetKind.ATTRIBUTES
TAGS: Final = SheetKind.TAGS

Vocabulary: TypeAlias = SheetKind | Literal["categories"]
"""A table of terms: the attributes, the categories or the tags."""
_TablesBeforeTerms: TypeAlias = Literal["images", "choices"]
_TablesAfterTerms: TypeAlias = Literal[
    "items",
    "pins",
    "rules",
    "sources",
    "conditions",
    "guidelines",
    "aims",
    "examples",
    "dismissals",
]
TableName: TypeAlias = _TablesBeforeTerms | Vocabulary | _TablesAfterTerms

VOCABULARIES: tuple[Vocabulary, ...] = (ATTRIBUTES, "categories", TAGS)
TABLES: tuple[TableName, ...] = (
    *get_args(_TablesBeforeTerms),
    *VOCABULARIES,
    *get_args(_TablesAfterTerms),
)
"""Each comes after those that it refers to."""


def singular(vocabulary: Vocabulary) -> str:
    return "category" if vocabulary == "categories" else vocabulary.term_noun


def vocabulary_name(text: str) -> Vocabulary:
    """The vocabulary spelt so in a file. Raises ValueError if there is none."""
    return VOCABULARIES[VOCABULARIES.index(text)]


def sheet_of(vocabulary: Vocabulary) -> SheetKind:
    """The sheet whose rows, and whose estimates, a vocabulary goes with."""
    return ATTRIBUTES if vocabulary == "categories" else vocabulary


def table_name(text: str) -> TableName:
    """The table name spelt so in a file or a widget. Raises ValueError if there is none."""
    return TABLES[TABLES.index(text)]
