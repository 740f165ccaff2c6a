"""A later page of a multi-page TIFF is named `stack.tif#page2`. The first has the file's name."""

import re

_PAGE = re.compile(r"(.*\.tiff?)#page([1-9]\d*)", re.IGNORECASE | re.DOTALL)


def split_page(name: str) -> tuple[str, int]:
    """The file's name, and the page's index from 0."""
    found = _PAGE.fullmatch(name) if "#page" in name else None
    return (found[1], int(found[2]) - 1) if found else (name, 0)


def with_page(name: str, page: int) -> str:
    return f"{name}#page{page + 1}" if page else name


def as_file_name(name: str) -> str:
    """A name for a file that holds this page alone."""
    file, page = split_page(name)
    stem, _, ending = file.rpartition(".")
    return f"{stem}-page{page + 1}.{ending}" if page else name
