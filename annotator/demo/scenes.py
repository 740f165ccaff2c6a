"""The demo's pictures: a sky, a ground and a few things."""

from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw, ImageOps

from annotator.common.arrays import Box
from annotator.demo.things import KINDS, draw_thing

WIDTH = 640
HEIGHT = 480
SKIES = {
    "day": ("#4ea3ea", "#dff1fd"),
    "sunset": ("#6b4a9b", "#ffb66b"),
    "night": ("#0b1233", "#3a4b86"),
}
GROUNDS = {
    "grass": ("#a5d477", "#6aa846"),
    "sea": ("#58b7d6", "#14578c"),
    "snow": ("#d5e2ee", "#ffffff"),
    "desert": ("#f0d9a0", "#d2a45c"),
}
SCENE_TAGS = (*SKIES, *GROUNDS, "mountains", "clouds", "sun", "moon")


@dataclass(frozen=True)
class Scene:
    """One drawn picture, with its true tags and the things in it."""

    picture: Image.Image
    tags: set[str]
    things: list[tuple[str, Box, set[str]]]
    """Each thing's category, box and attributes."""


def draw_scene(random: Random) -> Scene:
    sky = random.choice(["day", "day", "sunset", "night"])
    ground = random.choice(["grass", "grass", "sea", "sea", "snow", "desert"])
    horizon = random.randint(250, 300)
    tags = {sky, ground, *(tag for tag in ("mountains", "clouds") if random.random() < 0.45)}
    if random.random() < 0.6:
        tags.add("moon" if sky == "night" else "sun")
    picture = _backdrop(tags, SKIES[sky], horizon, random)
    picture.paste(_gradient(GROUNDS[ground], HEIGHT - horizon), (0, horizon))

    homes = ("sky", "sea" if ground == "sea" else "land")
    categories = [name for name, kind in KINDS.items() if kind.home in homes]
    things: list[tuple[str, Box, set[str]]] = []
    for slot in sorted(random.sample(range(3), random.choice([1, 2, 2]))):
        category = random.choice(categories)
        thing, has = draw_thing(category, random)
        side = random.randint(140, 200)
        thing = ImageOps.contain(thing, (side, side), Image.Resampling.LANCZOS)
        x = 8 + slot * 210 + random.randint(0, 204 - thing.width)
        if KINDS[category].home == "sky":
            y = random.randint(10, horizon - thing.height - 20)
        else:
            y = random.randint(horizon + 130, HEIGHT - 10) - thing.height
        picture.paste(thing, (x, y), thing)
        things.append((category, (x, y, thing.width, thing.height), has))
    return Scene(picture, tags, things)


def _gradient(colours: tuple[str, str], height: int) -> Image.Image:
    column = ImageOps.colorize(Image.linear_gradient("L").resize((1, height)), *colours)
    return column.resize((WIDTH, height), Image.Resampling.NEAREST)


def _backdrop(
    tags: set[str], colours: tuple[str, str], horizon: int, random: Random
) -> Image.Image:
    # Drawn at twice the size, since Pillow does not smooth edges.
    sky = _gradient(colours, horizon).resize((2 * WIDTH, 2 * horizon), Image.Resampling.NEAREST)
    draw = ImageDraw.Draw(sky, "RGBA")
    width, base = sky.size
    for _ in range(70 * ("night" in tags)):
        draw.circle(
            (random.randrange(width), random.randrange(base)), random.randint(1, 3), "white"
        )
    x = random.randint(100, width - 100)
    y = random.randint(80, 200) + 200 * ("sunset" in tags)
    if tags & {"sun", "moon"}:
        draw.circle((x, y), 84, (255, 250, 210, 50))
        draw.circle((x, y), 60, "#ffe066" if "sun" in tags else "#eef0f4")
    for dx, dy, radius in ((-20, -14, 13), (18, 16, 17), (16, -28, 8)) if "moon" in tags else ():
        draw.circle((x + dx, y + dy), radius, "#c3c9d4")
    for _ in range(random.randint(2, 4) * ("clouds" in tags)):
        x = random.randrange(width)
        y = random.randint(60, 280)
        for dx, dy, radius in ((-70, 12, 36), (-20, -8, 54), (36, 4, 44), (80, 16, 30)):
            draw.circle((x + dx, y + dy), radius, "#8892b3" if "night" in tags else "#fbfbfd")
    for peak in range(random.randrange(150), width, 260) if "mountains" in tags else ():
        rise = random.randint(150, 280)
        shade = random.choice(["#66708a", "#59627b", "#768099"])
        for reach, colour in ((rise, shade), (rise // 4, "#f3f5f9")):
            top = base - rise
            foot = base - rise + reach
            draw.polygon([(peak - reach, foot), (peak, top), (peak + reach, foot)], colour)
    picture = Image.new("RGB", (WIDTH, HEIGHT))
    picture.paste(sky.reduce(2))
    return picture
