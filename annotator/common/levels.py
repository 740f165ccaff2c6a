"""How deep pictures, which have more than 8 bits or more bands than colours, are shown."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from annotator.common.errors import AnnotatorError

Range = tuple[float, float]
"""The values that are shown as black and as white."""


class Levels(NamedTuple):
    """They are the same for all of a project's pictures, so that brighter stays brighter."""

    measured: tuple[tuple[str, float, float], ...] = ()
    """For each kind of deep picture, its name and the range that a sample of them has."""
    range: tuple[float, ...] = ()
    """A person's own, for all kinds."""
    bands: tuple[int, ...] = ()
    """The one that is shown as grey, or the three shown as red, green and blue; counted from 1."""

    @classmethod
    def from_json(cls, saved: Sequence[Any]) -> "Levels":
        measured, *others = saved or [()]
        return cls(tuple(map(tuple, measured)), *map(tuple, others))

    def range_for(self, kind: str) -> Range | None:
        ranges = (self.range or own for name, *own in self.measured if name == kind)
        found: Any = next(ranges, self.range)
        return (found[0], found[1]) if found else None

    def lines(self) -> list[str]:
        """How each kind is shown, in words."""
        bands = f", by the bands {', '.join(map(str, self.bands))}" * bool(self.bands)
        ranges = ((kind, *(self.range or own)) for kind, *own in self.measured)
        return [
            f"Pictures of {kind} bands are shown from {low:.6g} to {high:.6g}{bands}."
            for kind, low, high in ranges
        ]

    def changed(self, range: Sequence[float] | None, bands: Sequence[float] | None) -> "Levels":
        """None leaves one as it is. An empty one is automatic, which measures the range anew."""
        if range and not (len(range) == 2 and -math.inf < range[0] < range[1] < math.inf):
            raise AnnotatorError("A range is two numbers, the lower first, such as 0,4095.")
        if bands and (len(bands) not in (1, 3) or any(own < 1 or own % 1 for own in bands)):
            raise AnnotatorError("Name one band or three, counted from 1, such as 4,1,2.")
        new_bands = self.bands if bands is None else tuple(map(int, bands))
        stays = new_bands == self.bands and (range is None or len(range))
        new_range = self.range if range is None else tuple(map(float, range))
        return Levels(self.measured if stays else (), new_range, new_bands)


AUTOMATIC = Levels()
"""With these, each deep picture is shown in its own range."""


def typed_numbers(text: str | None) -> list[float] | None:
    """A range or bands as a person types them. `auto` is none."""
    if text is None:
        return None
    words = text.lower().replace("auto", " ").replace(",", " ").replace("−", "-").split()
    try:
        return list(map(float, words))
    except ValueError:
        raise AnnotatorError(
            f"“{text}” is neither `auto` nor numbers with commas between."
        ) from None
