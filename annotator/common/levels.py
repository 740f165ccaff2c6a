"""How deep pictures, which have more than 8 bits or more bands than colours, are shown."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from annotator.common.errors import AnnotatorError

Range = tuple[float, float]
"""The values that are shown as black and as white."""
EACH = (0.0, 0.0)
"""In place of a range: each picture has its own."""


class Levels(NamedTuple):
    """They are the same for all of a project's pictures, so that brighter stays brighter."""

    measured: tuple[tuple[str, float, float], ...] = ()
    """For each kind of deep picture, its name and the range that a sample of them has."""
    range: tuple[float, ...] = ()
    """A person's own, for all kinds; or `EACH`."""
    bands: tuple[int, ...] = ()
    """The one that is shown as grey, or the three shown as red, green and blue; counted from 1."""

    @classmethod
    def from_json(cls, saved: Sequence[Any]) -> "Levels":
        measured, *others = saved or [()]
        return cls(tuple(map(tuple, measured)), *map(tuple, others))

    def range_for(self, kind: str) -> Range | None:
        ranges = (self.range or own for name, *own in self.measured if name == kind)
        found: Any = next(ranges, self.range)
        return (found[0], found[1]) if found and self.range != EACH else None

    def lines(self) -> list[str]:
        """How each kind is shown, in words."""
        bands = f", by the bands {', '.join(map(str, self.bands))}"
        lines = []
        for kind, *_ in self.measured:
            own = self.range_for(kind)
            scale = f"from {own[0]:.6g} to {own[1]:.6g}" if own else "each in its own range"
            has_bands = self.bands and max(self.bands) <= _band_count(kind)
            lines.append(f"Pictures of {kind} bands are shown {scale}{bands * bool(has_bands)}.")
        return lines

    def changed(self, range: Sequence[float] | None, bands: Sequence[float] | None) -> "Levels":
        """None leaves one as it is. An empty one is automatic, which measures the range anew."""
        if (
            range
            and tuple(range) != EACH
            and not (len(range) == 2 and -math.inf < range[0] < range[1] < math.inf)
        ):
            raise AnnotatorError("A range is two numbers, the lower first, such as 0,4095.")
        if bands and (len(bands) not in (1, 3) or any(own < 1 or own % 1 for own in bands)):
            raise AnnotatorError("Name one band or three, counted from 1, such as 4,1,2.")
        most = max((_band_count(kind) for kind, *_ in self.measured), default=math.inf)
        if bands and max(bands) > most:
            raise AnnotatorError(
                f"There is no band {max(bands):g}. The pictures have {most} at most."
            )
        new_bands = self.bands if bands is None else tuple(map(int, bands))
        stays = new_bands == self.bands and (range is None or len(range))
        new_range = self.range if range is None else tuple(map(float, range))
        return Levels(self.measured if stays else (), new_range, new_bands)


AUTOMATIC = Levels()
"""With these, each deep picture is shown in its own range."""


def _band_count(kind: str) -> int:
    return int(kind.split()[-1])


def typed_numbers(text: str | None) -> list[float] | None:
    """A range or bands as a person types them. `auto` is none, and `each` is `EACH`."""
    if text is None:
        return None
    if text.strip().lower() == "each":
        return list(EACH)
    words = text.lower().replace("auto", " ").replace(",", " ").replace("−", "-").split()
    try:
        return list(map(float, words))
    except ValueError:
        raise AnnotatorError(
            f"“{text}” is not `auto`, `each`, or numbers with commas between."
        ) from None
