"""A schema: a project's fields, tags, rules, guidelines and aims by name, with no items."""

import re
from dataclasses import dataclass, field

from annotator.labels.tables import folded

YES_OR_NO = "yes/no"
"""In place of a field's options."""


@dataclass
class FieldSpec:
    """One field of a schema."""

    name: str
    options: dict[str, str] | None = None
    """By name, each option's guideline. None for a yes/no field."""
    guideline: str = ""
    only_for: dict[str, list[str]] = field(default_factory=dict)
    """By another field's name, the options for which this one applies."""
    aim: float | None = None
    only_aim: bool = False
    """Whether nothing but its aim is said, which needs the field to exist."""
    line: int = 0
    """Where a file has it, for messages."""


@dataclass
class RuleSpec:
    """Either `attribute` implies `implied`, or it does not apply to the categories `not_for`."""

    attribute: str
    implied: str = ""
    not_for: list[str] = field(default_factory=list)
    line: int = 0


@dataclass
class Schema:
    fields: list[FieldSpec] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    """By name, each tag's guideline."""
    rules: list[RuleSpec] = field(default_factory=list)
    guideline: str = ""
    aim: float | None = None
    tags_aim: float | None = None


def typed_schema(text: str) -> Schema:
    """From what a person types: `striped, denim`, or `colour: red, green; size: small, large`.

    A line, or a part between semicolons, that has a colon is a choice and its options.
    """
    specs = []
    for part in re.split(r"[;\r\n\u2028]", text):
        before, colon, after = part.partition(":")
        names = _names(before)
        choice = names.pop() if colon and names else ""
        specs += [FieldSpec(name) for name in names]
        if choice:
            plain = folded(after) == YES_OR_NO
            specs.append(FieldSpec(choice, None if plain else dict.fromkeys(_names(after), "")))
    return Schema(specs)


def _names(text: str) -> list[str]:
    names = (name.strip().strip('"“”').strip() for name in re.split(r"[,\t]", text))
    return list(filter(None, names))
