"""The schema file: a project's fields, tags, rules, guidelines and aims as YAML.

It is read as a tree of nodes, not as values. Every name therefore stays text, a repeated name
can be seen, and a message can give its line.
"""

import re
from pathlib import Path

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from annotator.common.errors import AnnotatorError
from annotator.formats.files.parsed_file import YAML_SUFFIXES, ParsedFile
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Dataset, Format, Reader, Writer
from annotator.formats.shared.source import Source
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.fields.schema import YES_OR_NO, FieldSpec, RuleSpec, Schema
from annotator.labels.tables import folded
from annotator.labels.views.project_schema import schema_of

MOST_CHARACTERS = 5_000_000


def _line(node: Node) -> int:
    return node.start_mark.line + 1


def _fault(node: Node, problem: str) -> AnnotatorError:
    return AnnotatorError(f"line {_line(node)}: {problem}.")


def _text(node: Node | None) -> str:
    if node is not None and not isinstance(node, ScalarNode):
        raise _fault(node, "a text is expected here. If it has a colon, put it in quotes")
    return "" if node is None else node.value.strip()


def _aim(node: Node | None) -> float | None:
    if not node or not (text := _text(node)):
        return None
    if not re.fullmatch(r"\d+([.,]\d+)?\s*%?", text):
        raise _fault(node, f"an aim is a percentage such as 90, not “{text[:40]}”")
    return float(text.rstrip("%").replace(",", "."))


def _named(node: Node | None, noun: str) -> list[tuple[Node, Node | None]]:
    """The names in a mapping or a list, or a single one, each with what is said of it."""
    pairs: list[tuple[Node, Node | None]] = []
    if isinstance(node, MappingNode):
        pairs = node.value
    elif isinstance(node, SequenceNode):
        for entry in node.value:
            pairs += entry.value if isinstance(entry, MappingNode) else [(entry, None)]
    elif node is not None and _text(node):
        pairs = [(node, None)]
    seen: dict[str, int] = {}
    for name, _ in pairs:
        if not _text(name):
            raise _fault(name, f"the {noun} has no name")
        if (key := folded(_text(name))) in seen:
            raise _fault(name, f"the {noun} “{_text(name)}” is repeated from line {seen[key]}")
        seen[key] = _line(name)
    return pairs


def _names(node: Node | None, noun: str) -> list[str]:
    return [_text(name) for name, _ in _named(node, noun)]


def _guidelines(node: Node | None, noun: str) -> dict[str, str]:
    return {_text(name): _text(text) for name, text in _named(node, noun)}


def _parts(node: Node, known: tuple[str, ...]) -> dict[str, Node | None]:
    """A mapping whose keys are ours, in any letter case and with any word separator."""
    parts = {}
    for name, value in _named(node, "key"):
        key = folded(re.sub("[_-]", " ", _text(name)))
        if key not in known:
            raise _fault(name, f"“{_text(name)}” is not one of {', '.join(known)}")
        parts[key] = value
    return parts


def _field(name: Node, node: Node | None) -> FieldSpec:
    spec = FieldSpec(_text(name), line=_line(name))
    if isinstance(node, MappingNode):
        parts = _parts(node, ("options", "guideline", "only for", "aim"))
        spec.aim = _aim(parts.get("aim"))
        spec.only_aim = parts.keys() == {"aim"}
        spec.guideline = _text(parts.get("guideline"))
        for controller, options in _named(parts.get("only for"), "condition"):
            spec.only_for[_text(controller)] = _names(options, "option")
            if not spec.only_for[_text(controller)]:
                raise _fault(
                    controller,
                    "“only for” needs a field and its options, as in {category: [Shirts]}",
                )
        node = parts.get("options")
    if isinstance(node, ScalarNode):
        if folded(node.value).replace(" ", "") != YES_OR_NO:
            raise _fault(name, f"“{spec.name}” needs {YES_OR_NO}, or options as in [red, green]")
    elif node is not None:
        spec.options = _guidelines(node, "option")
    if spec.options is None and not spec.only_aim and folded(spec.name) == CATEGORY_NAME:
        raise _fault(name, "the category needs options")
    return spec


def _rule(node: Node) -> RuleSpec:
    parts = _parts(node, ("field", "implies", "not for"))
    not_for = _names(parts.get("not for"), "category")
    rule = RuleSpec(_text(parts.get("field")), _text(parts.get("implies")), not_for, _line(node))
    if not rule.attribute or bool(rule.implied) == bool(not_for):
        raise _fault(node, "a rule has “field”, and either “implies” or “not for”")
    return rule


def _schema(root: Node | None) -> Schema:
    if not isinstance(root, MappingNode):
        raise AnnotatorError("line 1: a schema begins with “fields:”.")
    parts = _parts(root, ("fields", "tags", "rules", "guideline", "aim", "tags aim"))
    if not parts.keys() & {"fields", "aim", "tags aim"}:
        raise _fault(root, "a schema needs “fields:”")
    rules = parts.get("rules")
    if not isinstance(rules, SequenceNode) and rules is not None and rules.value:
        raise _fault(rules, "the rules are a list")
    return Schema(
        [_field(name, node) for name, node in _named(parts.get("fields"), "field")],
        _guidelines(parts.get("tags"), "tag"),
        [_rule(node) for node in (rules.value if rules else ())],
        _text(parts.get("guideline")),
        _aim(parts.get("aim")),
        _aim(parts.get("tags aim")),
    )


def is_schema(file: ParsedFile) -> bool:
    return bool(file.text) and file.path.suffix.lower() in YAML_SUFFIXES


def read_schema(dataset: Dataset) -> Source:
    path = dataset.path
    text = dataset.parse(path).text
    if len(text) > MOST_CHARACTERS:
        raise AnnotatorError(f"{path}: a schema has at most {MOST_CHARACTERS:,} characters.")
    try:
        schema = _schema(yaml.compose(text, yaml.BaseLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        raise AnnotatorError(f"{path}: line {line}: not valid YAML ({error.problem}).") from None
    except (yaml.YAMLError, RecursionError):
        raise AnnotatorError(f"{path}: not valid YAML.") from None
    except AnnotatorError as error:
        raise AnnotatorError(f"{path}: {error}") from None
    return Source(path.name, schema=schema, files=[path])


def _listed(guidelines: dict[str, str]) -> object:
    return guidelines if any(guidelines.values()) else list(guidelines)


def _given(parts: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in parts.items() if value}


def _written_aim(key: str, aim: float | None) -> dict[str, object]:
    return {} if aim is None else {key: int(aim) if aim.is_integer() else aim}


def _written_field(spec: FieldSpec) -> object:
    options = YES_OR_NO if spec.options is None else _listed(spec.options)
    more = _given({"guideline": spec.guideline, "only for": spec.only_for})
    more |= _written_aim("aim", spec.aim)
    return {"options": options} | more if more or isinstance(options, dict) else options


def write_schema(path: Path, export: ExportJob) -> None:
    schema = schema_of(export.labels)
    rules = [
        _given({"field": rule.attribute, "implies": rule.implied, "not for": rule.not_for})
        for rule in schema.rules
    ]
    document = _given({"guideline": schema.guideline})
    document |= _written_aim("aim", schema.aim) | _written_aim("tags aim", schema.tags_aim)
    document["fields"] = {spec.name: _written_field(spec) for spec in schema.fields}
    document |= _given({"tags": _listed(schema.tags), "rules": rules})
    text = yaml.safe_dump(
        document, sort_keys=False, allow_unicode=True, default_flow_style=False, width=100
    )
    path.write_text(text, "utf-8")


SCHEMA = Format(
    "schema",
    "a schema",
    Reader(read_schema, is_schema),
    Writer(
        write_schema,
        {".yaml": "Schema: the fields, with no items"},
        default_for=YAML_SUFFIXES,
        holds_items=False,
    ),
    # It turns a table's text columns into fields, and so edits what was kept of the table.
    family="table",
)
