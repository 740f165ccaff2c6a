"""Small synthetic data for the tests."""

import csv

import numpy as np
from PIL import Image, ImageDraw

from annotator.labels.edits import field_answers
from annotator.labels.edits.rule_operations import refuse_contradictions
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.labels.settings import Settings
from annotator.labels.views.field_cells import FieldCells
from annotator.learn.projections import PrincipalAxes, fit_reducer
from annotator.project import ImportOptions, OpenProject

COLOURS = {"red": (210, 40, 40), "blue": (40, 70, 210)}


def draw_pictures(folder, each=10):
    """`discs/` and `squares/`: even numbers are red, odd ones blue; the first half are on grass."""
    random = np.random.default_rng(0)
    for kind in ("discs", "squares"):
        (folder / kind).mkdir(parents=True)
        for number in range(each):
            picture = Image.new("RGB", (160, 120), "#5a3" if number < each / 2 else "#eed")
            x = random.integers(25, 50)
            y = random.integers(10, 25)
            draw = ImageDraw.Draw(picture)
            shape = draw.ellipse if kind == "discs" else draw.rectangle
            shape((x, y, x + 80, y + 80), COLOURS["blue" if number % 2 else "red"])
            picture.save(folder / kind / f"{number:02}.png")
    return folder


def draw_copies(folder):
    """Twelve blotchy pictures, `0.png` to `11.png`, and some copies whose names begin alike."""
    folder.mkdir()
    random = np.random.default_rng(0)
    blotches = random.integers(256, size=(12, 6, 8, 3), dtype=np.uint8)
    pictures = [Image.fromarray(own).resize((200, 150)) for own in blotches]
    for number, picture in enumerate(pictures):
        picture.save(folder / f"{number}.png")
    pictures[0].save(folder / "0-same.png", compress_level=1)
    pictures[0].resize((120, 90)).save(folder / "0-small.jpg")
    pictures[1].crop((20, 0, 200, 135)).save(folder / "1-cropped.jpg")
    pictures[2].save(folder / "2-rough.jpg", quality=40)
    return folder


def load(project, text, name="table.csv", **options):
    """Import a table given as text or bytes; returns the warnings."""
    path = project.path.parent / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    edit, warnings = project.read_source(path, ImportOptions(**options))
    project.commit(edit)
    return warnings


def answers(project, what=ATTRIBUTES):
    """{(row name, column name): 1 or 0} for the live answered cells."""
    labels = project.labels
    rows = (labels.items if what == ATTRIBUTES else labels.images).live()
    values = labels.sheets[what].values
    terms = labels.terms(what)
    return {
        (labels.row_names(what)[row], terms.name[column]): int(values[row, column])
        for row in rows
        for column in terms.live()
        if values[row, column] != OPEN
    }


def field_cells(project, *names, estimates=None):
    """The named fields of all items."""
    labels = project.labels
    keys = np.array([labels.fields.find(name).key for name in names])
    return FieldCells(labels, estimates or Estimates(), labels.items.live(), keys)


def chosen(project, name):
    """For each item, the option that is a field's answer, or None."""
    options = project.labels.fields.find(name).options
    return [options[v] if v >= 0 else None for v in field_cells(project, name).answers[:, 0]]


def choose(project, item, name, option):
    """Answer a field with an option's name, or with OPEN or CANNOT_TELL."""
    field = project.labels.fields.find(name)
    rows = np.flatnonzero(project.labels.items.id == item)
    value = field.value_named(option) if isinstance(option, str) else option
    project.edit(field_answers.choose, field, rows, value)


def make_choice(draft, name, attributes):
    """Make options of yes/no fields, under their own names, as older formats could."""
    draft.set(ATTRIBUTES, attributes, choice=draft.choice(name).row, prefixed=False)
    refuse_contradictions(draft)


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def principal_components(vectors):
    return fit_reducer(vectors, PrincipalAxes.fit)[1]


def attribute_data(count=600, width=8, share=0.3, seed=0):
    """Features, categories, truth and answers. Attributes depend on category and features."""
    random = np.random.default_rng(seed)
    categories = random.integers(4, size=count)
    own = random.normal(size=(count, 12))
    raw = own + 2 * random.normal(size=(4, 12))[categories]
    logits = own @ random.normal(size=(12, width)) + 3 * random.normal(size=(4, width))[categories]
    truth = (logits + random.logistic(size=logits.shape) > np.quantile(logits, 0.7, axis=0)).astype(
        np.int8
    )
    given = np.where(random.random(truth.shape) < share, truth, OPEN).astype(np.int8)
    return principal_components(raw), categories, truth, given


def tiny_model(folder):
    """Save an encoder of random weights, and return its files by name."""
    import transformers

    transformers.set_seed(0)
    config = transformers.Dinov2Config(hidden_size=32, num_hidden_layers=1, num_attention_heads=2)
    transformers.Dinov2Model(config).save_pretrained(folder)
    statistics = '{"image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.5, 0.5]}'
    (folder / "preprocessor_config.json").write_text(statistics)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def project_to_tune(folder, answered=120):
    """A project of 140 pictures on a tiny encoder. `luck` is answered at random."""
    draw_pictures(folder / "pictures", 70)
    tiny_model(folder / "model")
    luck = np.random.default_rng(0).integers(2, size=140)
    names = [f"{kind}/{number:02}.png" for number in range(70) for kind in ("discs", "squares")]
    rows = [
        f"{name},{name[:4]},{'blue' if place // 2 % 2 else 'red'},{luck[place]}"
        if place < answered
        else f"{name},,,"
        for place, name in enumerate(names)
    ]
    with OpenProject(folder / "p.annot", create=True) as project:
        table = "\n".join(["image,category,colour,luck", *rows])
        load(project, table, images=folder / "pictures", fields=("colour",))
        project.settings = Settings(encoder=str(folder / "model"))
        project.save_settings()
    return project.path
