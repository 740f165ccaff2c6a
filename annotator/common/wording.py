"""Small phrases for messages."""

from collections.abc import Sequence


def first_few(names: Sequence[object], most: int = 5) -> str:
    """The first few names, for a message."""
    rest = len(names) - most
    return ", ".join(map(str, names[:most])) + (f" and {rest:,} more" if rest > 0 else "")


def counted(count: int, noun: str) -> str:
    """A count with its noun in the singular or plural: `1 image`, `2 categories`."""
    plural = {"category": "categories", "no": "noes", "yes": "yeses", "box": "boxes"}.get(
        noun, noun + "s"
    )
    return f"{count:,} {noun if count == 1 else plural}"
