"""Tables with spaces between their cells, as CelebA and DeepFashion have them.

The first line may count the rows. The columns' names may be in a header, or in a second file.
"""

import re
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.formats.files.context import ReadContext
from annotator.formats.files.listing import IMAGE_SUFFIXES
from annotator.formats.files.text_table import TextTable

LINES_ABOVE = 2
LARGEST_NAME_FILE = 1_000_000


def _is_row(line: str) -> bool:
    words = line.split()
    return (
        len(words) > 1
        and words[0].lower().endswith(IMAGE_SUFFIXES)
        and not re.search("[,;|]", line)
    )


def is_spaced(head: str) -> bool:
    lines = [line for line in head.splitlines() if line.strip()][: LINES_ABOVE + 1]
    first = next((place for place, line in enumerate(lines) if _is_row(line)), None)
    return first is not None and not re.search(r"[,;|\t]", "".join(lines[:first]))


def read_spaced(path: Path, text: str, context: ReadContext) -> TextTable:
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    first = next(place for place, (_, line) in enumerate(lines) if _is_row(line))
    rows = [(number, line.split()) for number, line in lines[first:]]
    width = len(rows[0][1])
    for number, cells in rows:
        if len(cells) != width:
            raise AnnotatorError(
                f"{path}, line {number}: {len(cells)} cells, where others have {width}."
            )
    above = [line.split() for _, line in lines[:first] if not line.strip().isdecimal()]
    header = above[-1] if above else []
    if len(header) == width:
        names = header[1:]
    else:
        names = (
            header if len(header) == width - 1 else _names_from_other_file(path, width - 1, context)
        )
    return TextTable.of(path, [(0, ["image", *names]), *rows])


def _names_from_other_file(path: Path, count: int, context: ReadContext) -> list[str]:
    if count == 1 and "partition" in path.stem:
        return ["partition"]
    beside = (own for own in sorted(path.parent.glob("*.txt")) if own != path and own.is_file())
    small = (own for own in beside if own.stat().st_size < LARGEST_NAME_FILE)
    listings = {own.name: _listed_names(context.text(own)) for own in small}
    fitting = {name: names for name, names in listings.items() if len(names) == count}
    if len(fitting) != 1:
        found = f"{' and '.join(fitting)} could each" if fitting else "no file beside it can"
        raise AnnotatorError(
            f"{path}: {count} columns have no names, and {found} name them. "
            "Put a line with their names on top."
        )
    ((name, names),) = fitting.items()
    context.warnings.append(f"The columns' names were taken from {name}.")
    return names


def _listed_names(text: str) -> list[str]:
    """A name on each line, perhaps with a number, under a count and a header."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if lines and lines[0].isdecimal():
        lines = lines[1:][-int(lines[0]) :]
    for number in (r"^\d+\s+", r"\s+\d+$"):
        if all(re.search(number, line) for line in lines):
            lines = [re.sub(number, "", line) for line in lines]
    return [] if any(map(_is_row, lines[:1])) else lines
