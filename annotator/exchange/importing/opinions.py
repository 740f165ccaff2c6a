"""Turns a source's answers, or the estimates that it marks, into a model's opinions."""

from collections import defaultdict
from collections.abc import Mapping

from annotator.formats.files.spellings import number
from annotator.formats.shared.scores import chance_of_yes, said
from annotator.formats.shared.source import EstimateMarks, Opinion, Source
from annotator.labels.clues.hints import Said
from annotator.labels.fields.field import CATEGORY_NAME, option_name
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.records import NO, YES
from annotator.labels.tables import folded


class _Opinions:
    """Gathers what a source says of each entry."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.said: dict[int, dict[SheetKind, Said]] = defaultdict(
            lambda: {ATTRIBUTES: {}, TAGS: {}}
        )

    def score(self, name: str, entry: int) -> float:
        scores = self._source.scores
        return scores.get(folded(name), scores.get("", {})).get(entry, 1.0)

    def add_marked(self) -> None:
        columns = self._source.columns[ATTRIBUTES]
        choices = {folded(column.group) for column in columns} | {CATEGORY_NAME}
        for (what, name), values in self._source.marks.values.items():
            is_choice = what.has_items and folded(name) in choices
            for entry, text in values.items():
                score = self.score(name, entry)
                if is_choice:
                    news: Said = {name: {text: score}} if text else {}
                elif 0 <= (chance := number(text)) <= 1:
                    news = {name: chance_of_yes(chance > 0, score) if chance in (0, 1) else chance}
                else:
                    news = said(name, text, score)
                self.said[entry][what] |= news

    def add_answers(self) -> None:
        source = self._source
        for entry, own in enumerate(source.entries):
            if own.category:
                score = self.score(CATEGORY_NAME, entry)
                self.said[entry][ATTRIBUTES][CATEGORY_NAME] = {own.category: score}
        for what, columns in source.columns.items():
            for column in columns:
                name = column.group or column.name
                for entry, value in zip(column.entries.tolist(), column.values, strict=True):
                    score = self.score(name, entry)
                    if column.group and value == YES:
                        self.said[entry][what][name] = {option_name(name, column.name): score}
                    elif not column.group and value in (NO, YES):
                        self.said[entry][what][name] = chance_of_yes(value == YES, score)

    def add_chances(self, tags: Mapping[str, int]) -> None:
        """A column such as `colour=red` has the chances of an option."""
        for header, chances in self._source.chances.items():
            name, _, option = header.partition("=")
            what = TAGS if folded(header) in tags else ATTRIBUTES
            for entry, chance in chances.items():
                own = self.said[entry][what]
                earlier = own.get(name)
                others = earlier if isinstance(earlier, dict) else {}
                own[name] = others | {option: chance} if option else chance

    def listed(self, with_boxes: bool) -> list[Opinion]:
        entries = self._source.entries
        boxed = [place for place, entry in enumerate(entries) if entry.box and with_boxes]
        return [
            Opinion(entries[at], self.said[at][ATTRIBUTES], self.said[at][TAGS], entries[at].box)
            for at in sorted({*self.said, *boxed})
        ]


def marked_opinions(source: Source) -> list[Opinion]:
    """The estimates that a file marks, beside its answers."""
    opinions = _Opinions(source)
    opinions.add_marked()
    return opinions.listed(with_boxes=False)


def take_all_as_opinions(source: Source, tags: Mapping[str, int]) -> None:
    """Leave no answer in the source. `tags` are the project's, by folded name."""
    opinions = _Opinions(source)
    opinions.add_marked()
    opinions.add_answers()
    opinions.add_chances(tags)
    source.opinions += opinions.listed(with_boxes=True)
    for entry in source.entries:
        entry.category = entry.author = ""
    for what, columns in source.columns.items():
        source.columns[what] = [column.without(column.entries) for column in columns]
    source.marks = EstimateMarks()
    source.unsure_categories = []
    source.second_looks = []
    source.tag_lists = []
    source.bars = []
