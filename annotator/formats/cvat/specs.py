"""What CVAT's labels say of their attributes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal
from xml.etree.ElementTree import Element

from annotator.labels.natives import Native
from annotator.labels.tables import folded

YES_AND_NO = (("no", "yes"), ("false", "true"))


def options_of(attribute: Element) -> list[str]:
    """The values that an attribute's spec allows."""
    options = [line.strip() for line in attribute.findtext("values", "").strip().splitlines()]
    # Some files have all on one line, which shows in the default being one of its words.
    if len(options) == 1 and attribute.findtext("default_value", "").strip() in options[0].split():
        return options[0].split()
    return options


def attributes_of(label: Element) -> Iterator[tuple[str, Element]]:
    """The name and spec of each of a label's attributes."""
    for attribute in label.iterfind("attributes/attribute"):
        yield attribute.findtext("name", "").strip(), attribute


def attribute_named(label: Element, name: str) -> Element | None:
    return next((spec for own, spec in attributes_of(label) if own == name), None)


def yes_and_no(attribute: Element) -> tuple[str, str] | None:
    """How an attribute spells no and yes, if it allows nothing else."""
    if attribute.findtext("input_type") == "checkbox":
        return "false", "true"
    spelt = {option.casefold(): option for option in options_of(attribute)}
    pairs = YES_AND_NO if attribute.findtext("input_type") != "text" else ()
    return next(((spelt[no], spelt[yes]) for no, yes in pairs if spelt.keys() == {no, yes}), None)


def kind_of(attribute: Element) -> Literal["flag", "choice", "text"]:
    if yes_and_no(attribute):
        return "flag"
    return "choice" if attribute.findtext("input_type") in ("select", "radio") else "text"


def qualified(name: str, label: str) -> str:
    return f"{name} ({label})"


def renamed_attributes(labels: dict[str, Element]) -> defaultdict[str, dict[str, str]]:
    """By label, new names for the attributes that an earlier label has as another kind."""
    kinds: dict[str, str] = {}
    renamed = defaultdict[str, dict[str, str]](dict)
    for label, spec in labels.items():
        for name, attribute in attributes_of(spec):
            if kinds.setdefault(folded(name), kind_of(attribute)) != kind_of(attribute):
                renamed[label][name] = qualified(name, label)
    return renamed


def raw_label(label: Element) -> Native:
    """A label as the Raw tab of CVAT's label editor takes it."""
    return {
        "name": label.findtext("name"),
        "type": label.findtext("type") or "any",
        "attributes": [_raw_attribute(attribute) for _, attribute in attributes_of(label)],
    }


def _raw_attribute(attribute: Element) -> Native:
    return {
        "name": attribute.findtext("name"),
        "input_type": attribute.findtext("input_type"),
        "mutable": attribute.findtext("mutable") == "True",
        "values": options_of(attribute) or [""],
        "default_value": attribute.findtext("default_value", ""),
    }
