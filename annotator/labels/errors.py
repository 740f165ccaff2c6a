"""The one error type that is shown to people as it is."""

from collections.abc import Sequence


class AnnotatorError(Exception):
    """A failure whose message names the cause in the user's terms."""


def some(names: Sequence[object], most: int = 5) -> str:
    """The first few names, for a message."""
    rest = len(names) - most
    return ", ".join(map(str, names[:most])) + (f" and {rest:,} more" if rest > 0 else "")


def counted(count: int, noun: str) -> str:
    """`1 image`, `2 categories`."""
    plural = {"category": "categories", "no": "noes", "yes": "yeses", "box": "boxes"}.get(
        noun, noun + "s"
    )
    return f"{count:,} {noun if count == 1 else plural}"
