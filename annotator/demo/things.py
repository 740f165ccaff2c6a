"""The demo's objects. Each is drawn facing right on a 100 × 100 grid."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from PIL import Image, ImageChops, ImageDraw, ImageOps

UNIT = 4
INK = "#26303b"
GLASS = "#cdeefc"
WOOD = "#7a5230"
CREAM = "#fdf6e3"
COLOURS = {"red": "#d93b3b", "blue": "#2f6fd6", "yellow": "#f4c52e", "green": "#37a557"}
COLOUR_GUIDELINE = "The main colour of its body, not of its stripes or spots."
DEFINITIONS = {
    "striped": "Light stripes run across its body.",
    "spotted": "Its body has round light spots.",
    "has windows": "At least one window or porthole can be seen.",
    "has wheels": "It stands on wheels.",
    "has wings": "It has wings, not fins or sails.",
    "has eyes": "At least one eye can be seen.",
    "has a flag": "A white flag flies from it.",
    "alive": "An animal or a plant.",
}


class Pen:
    """Draws in grid units. Shapes without a colour are the body, which is painted afterwards."""

    def __init__(self) -> None:
        size = 100 * UNIT, 100 * UNIT
        self.body = Image.new("L", size)
        self.details = Image.new("RGBA", size)

    def _draw(self, shape: str, points: tuple[float, ...], colour: str, **options: int) -> None:
        draw = ImageDraw.Draw(self.details if colour else self.body)
        getattr(draw, shape)([value * UNIT for value in points], fill=colour or 255, **options)

    def oval(self, *box: float, colour: str = "") -> None:
        self._draw("ellipse", box, colour)

    def block(self, *box: float, colour: str = "", round: int = 1) -> None:
        self._draw("rounded_rectangle", box, colour, radius=round * UNIT)

    def shape(self, *points: float, colour: str = "") -> None:
        self._draw("polygon", points, colour)

    def line(self, *points: float, colour: str = INK) -> None:
        self._draw("line", points, colour, width=2 * UNIT)

    def disc(self, x: float, y: float, radius: float, outer: str, inner: str) -> None:
        for size, colour in ((radius, outer), (radius / 2, inner)):
            self.oval(x - size, y - size, x + size, y + size, colour=colour)

    def flag(self, x: float, y: float) -> None:
        self.line(x, y, x, y - 22)
        self.shape(x, y - 22, x - 20, y - 16, x, y - 9, colour="white")


def _car(pen: Pen, has: set[str]) -> None:
    pen.block(2, 58, 98, 84, round=8)
    pen.shape(18, 60, 30, 36, 66, 36, 82, 60)
    if "has windows" in has:
        pen.shape(26, 57, 34, 41, 47, 41, 47, 57, colour=GLASS)
        pen.shape(51, 57, 51, 41, 63, 41, 74, 57, colour=GLASS)
    if "has a flag" in has:
        pen.flag(24, 48)
    for x in (25, 75):
        pen.disc(x, 85, 12, INK, "#c9ced6")


def _house(pen: Pen, has: set[str]) -> None:
    pen.block(14, 50, 86, 98)
    pen.shape(4, 52, 50, 22, 96, 52, colour="#5b3a32")
    pen.block(43, 70, 57, 98, colour=WOOD)
    for x in (20, 64) if "has windows" in has else ():
        pen.block(x, 60, x + 16, 77, colour=GLASS)
    if "has a flag" in has:
        pen.flag(50, 24)


def _tree(pen: Pen, has: set[str]) -> None:
    pen.block(44, 64, 56, 98, colour=WOOD)
    for x, y in ((30, 2), (10, 24), (48, 24), (28, 28)):
        pen.oval(x, y, x + 42, y + 42)


def _boat(pen: Pen, has: set[str]) -> None:
    pen.shape(2, 70, 98, 70, 80, 97, 16, 97)
    pen.line(48, 70, 48, 22, colour=WOOD)
    pen.shape(51, 20, 86, 66, 51, 66, colour=CREAM)
    pen.shape(45, 32, 45, 66, 18, 66)
    for x in (30, 49, 68) if "has windows" in has else ():
        pen.disc(x, 82, 6, GLASS, GLASS)
    if "has a flag" in has:
        pen.flag(48, 24)


def _fish(pen: Pen, has: set[str]) -> None:
    pen.oval(22, 44, 98, 90)
    pen.shape(30, 67, 2, 46, 9, 67, 2, 88)
    pen.shape(44, 48, 50, 32, 72, 46)
    pen.disc(81, 62, 6, "white", INK)


def _bird(pen: Pen, has: set[str]) -> None:
    pen.oval(18, 46, 76, 82)
    pen.oval(60, 32, 88, 60)
    pen.shape(24, 60, 0, 50, 6, 74)
    pen.shape(32, 56, 20, 14, 58, 52)
    pen.shape(86, 41, 100, 47, 86, 52, colour="#f08a24")
    pen.disc(77, 43, 5, "white", INK)


def _plane(pen: Pen, has: set[str]) -> None:
    pen.block(4, 48, 98, 68, round=10)
    pen.shape(4, 56, 2, 28, 12, 28, 26, 50)
    pen.shape(42, 50, 34, 26, 44, 26, 62, 50, colour="#aab3bd")
    pen.shape(42, 63, 28, 90, 40, 90, 64, 63, colour="#aab3bd")
    for x in range(30, 90, 13) if "has windows" in has else ():
        pen.disc(x, 56, 4, GLASS, GLASS)


def _balloon(pen: Pen, has: set[str]) -> None:
    pen.oval(18, 2, 82, 64)
    pen.shape(25, 52, 75, 52, 57, 76, 43, 76)
    for x in (44, 56):
        pen.line(x, 76, x, 88)
    pen.block(40, 86, 60, 98, colour=WOOD)


@dataclass(frozen=True)
class Kind:
    """A category of thing: how it is drawn, where it belongs, and which attributes it may have."""

    draw: Callable[[Pen, set[str]], None]
    home: str
    always: tuple[str, ...] = ()
    sometimes: tuple[str, ...] = ()
    colours: tuple[str, ...] = tuple(COLOURS)


KINDS = {
    "car": Kind(_car, "land", ("has wheels",), ("has windows", "has a flag")),
    "house": Kind(_house, "land", (), ("has windows", "has a flag"), ("red", "yellow", "blue")),
    "tree": Kind(_tree, "land", ("alive",), (), ("green", "green", "green", "yellow", "red")),
    "boat": Kind(_boat, "sea", (), ("has windows", "has a flag")),
    "fish": Kind(_fish, "sea", ("alive", "has eyes"), (), ("red", "yellow", "green")),
    "bird": Kind(_bird, "sky", ("alive", "has eyes", "has wings")),
    "plane": Kind(_plane, "sky", ("has wings",), ("has windows",)),
    "balloon": Kind(_balloon, "sky"),
}


def draw_thing(category: str, random: Random) -> tuple[Image.Image, set[str]]:
    """Draw a random thing of a category. Returns its cut-out picture and its attributes."""
    kind = KINDS[category]
    pen = Pen()
    colour = random.choice(kind.colours)
    has = {colour, *kind.always, *(name for name in kind.sometimes if random.random() < 0.55)}
    has.update(random.choice([(), (), ("striped",), ("spotted",)]))
    kind.draw(pen, has)
    marks = Pen()
    for x in range(4, 100, 16):
        if "striped" in has:
            marks.block(x, 0, x + 6, 100)
        for y in range(x % 32 // 2, 100, 16) if "spotted" in has else ():
            marks.oval(x, y, x + 8, y + 8)
    picture = Image.new("RGBA", pen.body.size)
    picture.paste(COLOURS[colour], mask=pen.body)
    picture.paste(CREAM, mask=ImageChops.multiply(marks.body, pen.body))
    picture.alpha_composite(pen.details)
    picture = picture.crop(picture.getbbox())
    return (ImageOps.mirror(picture) if random.random() < 0.5 else picture), has
