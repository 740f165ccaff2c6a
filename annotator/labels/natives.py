"""The `extra` fields: JSON objects that hold, by format, what a source said and we do not use."""

import json
from typing import Any

Native = dict[str, Any]
"""A record in its format's own terms, kept so that an export can give it back."""
RESHAPED = "reshaped"
"""The key of an item's record that says its shape is no longer the one that was imported."""


def native(extra: str, format: str) -> Native:
    """The record that an `extra` field holds for one format; empty if there is none."""
    return dict(json.loads(extra).get(format, {})) if extra else {}


def with_native(extra: str, format: str, record: Native | None) -> str:
    """The `extra` field with one format's record set. Other formats' records stay."""
    if record is None:
        return extra
    return compact((json.loads(extra) if extra else {}) | {format: record})


def compact(value: Any) -> str:
    """A value as JSON without spaces."""
    return json.dumps(value, separators=(",", ":"))
