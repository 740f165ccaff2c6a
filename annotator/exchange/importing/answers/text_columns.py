"""Columns of earlier tables that were text or empty, and that a later file makes choices."""

from annotator.common.errors import AnnotatorError
from annotator.formats.shared.named_values import NamedValue
from annotator.formats.shared.source import Entry, Source
from annotator.formats.tables.item_columns import kept_texts
from annotator.formats.tables.wide import WIDE
from annotator.formats.tables.wide_reader import BLANK
from annotator.labels.fields.field import option_name
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.natives import native
from annotator.labels.tables import folded

FEWEST_TO_SETTLE = 10


def settled_details(labels: Labels) -> list[str]:
    """The folded names of the details that stay so. Few texts, or all alike, may be a choice's."""
    filled = {folded(name): texts[texts != ""] for name, texts in labels.details().items()}
    return [
        name for name, own in filled.items() if len(own) >= FEWEST_TO_SETTLE and len({*own}) > 1
    ]


def adopt_text_columns(labels: Labels, source: Source) -> None:
    """Give a source the values of earlier tables' text columns that it makes choices."""
    specs = source.schema.fields if source.schema else []
    choices = {folded(own.name): (own.name, list(own.options)) for own in specs if own.options}
    for column in source.columns[ATTRIBUTES] if source.format == WIDE.name else ():
        if column.group and not labels.fields.find_choice(column.group):
            _, options = choices.setdefault(folded(column.group), (column.group, []))
            options.append(option_name(column.group, column.name))
    rows = labels.items.live()
    texts = kept_texts(labels, rows, blank_fields(labels)) if choices else {}
    if not (adopted := {name: own for name, own in texts.items() if folded(name) in choices}):
        return
    entries = list(range(len(source.entries), len(source.entries) + len(rows)))
    for row in rows.tolist():
        author = "" if source.schema else labels.items.source[row]
        source.entries.append(
            Entry(labels.items.id[row], native=dict.fromkeys(adopted), author=author)
        )
    for header, own in adopted.items():
        name, options = choices[folded(header)]
        try:
            columns = NamedValue(name, "choice", options, entries=entries, values=[*own]).columns()
        except ValueError as error:
            raise AnnotatorError(f"{source.files[0]}: {error}.") from None
        for column in columns:
            source.put(ATTRIBUTES, column)


def blank_fields(labels: Labels) -> dict[str, int]:
    """By folded name, the yes/no fields that came from an empty column, and are still empty."""
    return {
        name: row
        for name, row in labels.attributes.by_name().items()
        if native(labels.attributes.extra[row], WIDE.native_key).get(BLANK)
        and not labels.sheets[ATTRIBUTES].records(row)
    }
