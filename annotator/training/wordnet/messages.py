"""What the window and the WordNet process say to each other."""

from typing import NamedTuple


class SenseRequest(NamedTuple):
    """Asks for their WordNet senses."""

    names: list[str]


class SenseReply(NamedTuple):
    by_name: dict[str, dict[str, str]]
    """Sense: definition, the likeliest first."""
