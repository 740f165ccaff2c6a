"""What each control of a Label Studio project is.

An export lacks the project's configuration, so that is inferred from all of its results.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import combinations
from typing import Any, NamedTuple

from annotator.formats.label_studio.regions import Region
from annotator.labels.fields.field import member_name
from annotator.labels.natives import Native
from annotator.labels.rules.tag_tree import BRANCH
from annotator.labels.tables import folded

CATEGORY = "category"
TAGS_NAME = "tags"
IMAGE = "image"
BOXES = "boxes"
POLYGONS = "polygons"
OWN_CONTROLS = (IMAGE, BOXES, POLYGONS, CATEGORY, TAGS_NAME)
"""The names that an export uses. A field of such a name gets an underscore."""
CHOOSERS = ("choices", "taxonomy", "rating")
OptionPath = tuple[str, ...]


class Meaning(NamedTuple):
    """What the results of a region say."""

    category: str
    values: dict[str, str | bool]
    """By field, an option's name or a yes or no."""
    tags: list[str]


def is_labels(result: Native) -> bool:
    return str(result.get("type")).endswith("labels")


def has_options(result: Native) -> bool:
    return is_labels(result) or result.get("type") in CHOOSERS


def _control(result: Native) -> str:
    return str(result.get("from_name") or result["type"])


def _paths(result: Native) -> list[OptionPath]:
    """The chosen options, each after its ancestors. An ancestor that is chosen too is left out."""
    given: Any = result["value"].get(result["type"])
    listed = given if isinstance(given, list) else [] if given is None else [given]
    paths = [tuple(map(str, own)) if isinstance(own, list) else (str(own),) for own in listed]
    ancestors = {path[:depth] for path in paths for depth in range(len(path))}
    return [path for path in dict.fromkeys(paths) if path and path not in ancestors]


class Controls:
    """Turns results into categories, fields and tags, in the same way throughout a file."""

    def __init__(self, regions: list[Region], known: Collection[str]) -> None:
        """`known` are the folded names of the project's attributes."""
        uses = defaultdict(list)
        for result in (own for region in regions for own in region.results if has_options(own)):
            uses[_control(result)].append(_paths(result))
        self._options = {control: _names(own) for control, own in uses.items()}
        self._several = {control for control, own in uses.items() if max(map(len, own)) > 1}
        self._naming = _naming_controls(regions)
        self._alone = Counter(own[0] for control in uses for own in uses[control] if len(own) == 1)
        self._first = Counter(own[0] for control in uses for own in uses[control] if own)
        offered = Counter(folded(name) for own in self._options.values() for name in own.values())
        self._ticks: dict[str, dict[OptionPath, str]] = {}
        """By control, the yes/no field that each of its options is."""
        for control in self._several:
            names = self._options[control]
            is_prefixed = any(
                offered[folded(name)] > 1
                or name in uses
                or folded(member_name(control, name)) in known
                for name in names.values()
            )
            if control in self._naming:
                spare = {path for own in uses[control] for path in own if path != self._main(own)}
                names = {path: name for path, name in names.items() if path in spare}
            self._ticks[control] = {
                path: member_name(control, name) if is_prefixed else name
                for path, name in names.items()
            }

    def meaning(self, region: Region, is_item: bool) -> Meaning:
        category = ""
        values: dict[str, str | bool] = {}
        tags = []
        for result in filter(has_options, region.results):
            control = _control(result)
            paths = _paths(result)
            if control == TAGS_NAME and not region.place:
                tags += [BRANCH.join(path) for path in paths]
                continue
            values |= {name: path in paths for path, name in self._ticks.get(control, {}).items()}
            is_lone = control == CATEGORY and control not in self._several and not category
            if paths and is_item and (control in self._naming or is_lone):
                category = self._options[control][self._main(paths)]
            elif paths and control not in self._several:
                values[_field_name(control)] = self._value(control, paths[0])
        return Meaning(category, values, tags)

    def _value(self, control: str, path: OptionPath) -> str | bool:
        options = self._options[control]
        is_yes_or_no = set(map(folded, options.values())) <= {"yes", "no"}
        return folded(options[path]) == "yes" if is_yes_or_no else options[path]

    def _main(self, labels: list[OptionPath]) -> OptionPath:
        """Of a region's labels, the category: that which most often stands alone, or first."""
        return max(labels, key=lambda path: (self._alone[path], self._first[path], path))


def _field_name(control: str) -> str:
    return control[:-1] if control.endswith("_") and control[:-1] in OWN_CONTROLS else control


def _names(uses: list[list[OptionPath]]) -> dict[OptionPath, str]:
    """An option is named by its last part, unless another ends in the same."""
    paths = dict.fromkeys(path for own in uses for path in own)
    endings = Counter(folded(path[-1]) for path in paths)
    return {path: path[-1] if endings[folded(path[-1])] == 1 else "/".join(path) for path in paths}


def _naming_controls(regions: list[Region]) -> set[str]:
    """The controls whose labels are categories. Of two on one region, that is the commoner."""
    together = [
        dict.fromkeys(_control(own) for own in region.results if is_labels(own) and _paths(own))
        for region in regions
    ]
    counts = Counter(control for own in together for control in own)
    ranked = [control for control, _ in counts.most_common()]
    pairs = {pair for own in together for pair in combinations(own, 2)}
    return set(ranked) - {max(pair, key=ranked.index) for pair in pairs}
