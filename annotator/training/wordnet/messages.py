"""What the window and the WordNet process say to each other."""

from typing import NamedTuple


class SenseRequest(NamedTuple):
    """Asks for the WordNet senses of some names."""

    names: list[str]


class SenseReply(NamedTuple):
    """The WordNet senses of the names that were asked for."""

    by_name: dict[str, dict[str, str]]
    """For each name, its senses with their definitions, the likeliest first."""
