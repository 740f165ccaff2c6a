"""What a team's edits should come to, worked out from a plain list of events.

It shares no code with the project. A side is the set of events that it knows of. Things are
known by the names that they were added under, and options as (field, option).
"""

from dataclasses import dataclass

DISPUTE = "people disagree"
FLAGS = ("yes/no", "tags")
"""The yes/no fields and the tags are the options of these two, each answered on its own."""


@dataclass(frozen=True, eq=False)
class Event:
    time: int
    kind: str
    subject: tuple
    """A field alone, or a field and an option."""
    value: object = None
    item: str = ""
    seen: frozenset = frozenset()
    settles: bool = False


class Expected:
    def __init__(self, events):
        events = sorted(events, key=lambda event: event.time)
        self.answers = [event for event in events if event.kind == "answer"]
        self.names = {e.subject: e.value for e in events if e.kind == "name"}
        self.deleted = {e.subject for e in events if e.kind == "delete"}
        self.pointers = {e.subject: e.value for e in events if e.kind == "merge"}

    def options(self, field):
        return [own for own in self.names if len(own) == 2 and own[0] == field]

    def home(self, option):
        """The options that may show its answers: one, or those that were merged in a circle."""
        path = [option]
        while (target := self.pointers.get(path[-1])) and target not in path:
            path.append(target)
        circle = frozenset(path[path.index(target) :] if target else ()) - self.deleted
        return circle or frozenset([own for own in path if own not in self.deleted][-1:])

    def together(self, option):
        return [own for own in self.options(option[0]) if self.home(own) == self.home(option)]

    def standing(self, subject, item):
        """The answers that nobody has seen and changed."""
        own = [event for event in self.answers if (event.subject, event.item) == (subject, item)]
        return [e for e in own if e.value is not None and not any(e in x.seen for x in own)]

    def choice(self, field, item):
        """A home, DISPUTE or None."""
        kept = [event for event in self.standing((field,), item) if self.home(event.value)]
        return _verdict(kept, lambda event: self.home(event.value))

    def flag(self, option, item):
        """Of merged tags, a yes for any holds. Otherwise a dispute does, and then a no."""
        found = [_verdict(self.standing(own, item)) for own in self.together(option)]
        return next((value for value in ("yes", DISPUTE, "no") if value in found), None)

    def hidden(self):
        """The standing answers on something deleted, each with its item and option."""
        found = set()
        for subject, item in {(event.subject, event.item) for event in self.answers}:
            for event in self.standing(subject, item):
                option = subject if subject[0] in FLAGS else event.value
                if not self.home(option):
                    found.add((event, item, option))
        return found


def _verdict(events, read=lambda event: event.value):
    values = {read(event) for event in [e for e in events if e.settles] or events}
    return DISPUTE if len(values) > 1 else next(iter(values), None)
