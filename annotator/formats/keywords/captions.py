"""Caption files. Each line is a sentence, or a list of tags."""

import re
from statistics import median

from annotator.labels.tables import folded

LONGEST_TAG_WORDS = 5
SENTENCE = re.compile(r"^(an?|the|this) \w+ \w| \w+ \w+ \w+\.$", re.IGNORECASE)
BETWEEN_WORDS = re.compile(r"(?<=\w)\s*;\s*(?=\w|$)")


def tags_in(caption: str) -> list[str]:
    return [part for line in _lines(caption) for part in _tags_on(*line)]


def prose_in(caption: str) -> str:
    """What is not a tag."""
    found = []
    for line, is_list in _lines(caption):
        tags = _tags_on(line, is_list)
        found += [part for part in _parts(line) if part not in tags] if is_list else [line]
    return " ".join(" ".join(found).split())


def edited_caption(caption: str, gone: set[str], new: list[str]) -> str:
    """The caption without the tags whose folded names are `gone`, and with the `new` ones last."""
    lines = _lines(caption)
    listed = [line for line, is_list in lines if is_list]
    is_one_a_line = len(listed) > 1 and not any("," in line for line in listed)
    if new and (is_one_a_line or not listed):
        ending = "\r\n" if "\r\n" in caption else "\n"
        added = [_joined([name], "") for name in new] if is_one_a_line else [_joined(new, "")]
        kept = edited_caption(caption, gone, [])
        body = kept.rstrip("\r\n")
        return ending.join([*filter(None, [body]), *added]) + kept[len(body) :]
    last_list = max((place for place, (_, is_list) in enumerate(lines) if is_list), default=None)
    edited = []
    for place, (line, is_list) in enumerate(lines):
        dropped = [tag for tag in _tags_on(line, is_list) if folded(tag) in gone]
        added = new if place == last_list else []
        if not dropped and not added:
            edited.append(line)
            continue
        if parts := [part for part in _parts(line) if part not in dropped] + added:
            edited.append(_joined(parts, line, added) + line[len(line.rstrip("\r\n")) :])
    return "".join(edited)


def _joined(parts: list[str], earlier: str, tags: list[str] | None = None) -> str:
    """A list in the style of an `earlier` line. Its `tags`, by default all, must read as tags."""
    is_tight = "," in earlier.rstrip(",\r\n") and ", " not in earlier
    text = ("," if is_tight else ", ").join(parts)
    is_clear = _is_list(text) and {*(parts if tags is None else tags)} <= {*tags_in(text)}
    return text if is_clear and not earlier.rstrip().endswith(",") else f"{text},"


def _lines(caption: str) -> list[tuple[str, bool]]:
    """Each line with its ending, and whether it is a list."""
    lines = []
    is_in_sentence = False
    for line in caption.splitlines(keepends=True):
        text = line.strip()
        has_stop = text.endswith((".", "!", "?"))
        is_list = bool(text) and _is_list(text) and not (is_in_sentence and has_stop)
        is_in_sentence = bool(text) and not is_list and not has_stop
        lines.append((line, is_list))
    return lines


def _is_list(text: str) -> bool:
    """A comma at the end makes a list of anything."""
    lengths = [len(part.split()) for part in _parts(text)] or [0]
    if text.endswith(",") or (len(lengths) > 2 and median(lengths) <= 2 and text[-1] != "."):
        return True
    return max(lengths) <= LONGEST_TAG_WORDS and not SENTENCE.search(text)


def _parts(line: str) -> list[str]:
    """Beside commas, a semicolon is part of a tag, such as `;d`."""
    parts = line.split(",") if "," in line else BETWEEN_WORDS.split(line)
    return [part.strip() for part in parts if part.strip()]


def _tags_on(line: str, is_list: bool) -> list[str]:
    are_all_tags = line.rstrip().endswith(",")
    parts = _parts(line) if is_list else []
    return [part for part in parts if are_all_tags or len(part.split()) <= LONGEST_TAG_WORDS]
