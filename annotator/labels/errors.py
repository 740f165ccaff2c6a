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
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"
