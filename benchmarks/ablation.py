"""What each base model adds, on every dataset: the default is fitted without it."""

from contextlib import AbstractContextManager
from pathlib import Path
from unittest.mock import patch

from common import publish, run_parts
from protocol import in_parallel
from trials import TagTrial, trial, without_aspects

from annotator.learn.base_models.aspect_kernel import AspectKernel
from annotator.learn.base_models.other_answers import OtherAnswers
from annotator.learn.base_models.other_choices import OtherChoices
from annotator.learn.base_models.related_fields import RelatedFields
from annotator.learn.base_models.topics import Topics
from annotator.learn.base_models.transductive import Transductive
from annotator.learn.stacking import stacker

FIELD_TRIALS = ("catalogue", "blood", "apascal")
TAG_TRIALS = ("corel5k tags", "catalogue tags")
DRAWS = 2


def without(model: type) -> AbstractContextManager[object]:
    return patch.object(model, "weight", lambda *_: None)


def prior_weights() -> AbstractContextManager[object]:
    return patch.object(stacker, "fit_changes", lambda _, prior: 0.0 * prior.deviations)


OF_FIELDS = {
    "aspects": without_aspects,
    "the aspect kernel": lambda: without(AspectKernel),
    "the transductive completion": lambda: without(Transductive),
    "related fields": lambda: without(RelatedFields),
    "the other choices": lambda: without(OtherChoices),
    "an item's other answers": lambda: without(OtherAnswers),
    "the stacker's fit": prior_weights,
}
OF_TAGS = {
    "aspects": without_aspects,
    "SSPLSA": lambda: without(Topics),
    "the boost for faint tags": lambda: patch(
        "annotator.learn.base_models.tag_kernel.FAINT_BOOST", 0
    ),
    "the stacker's fit": prior_weights,
}


def measure(data: Path, title: str) -> dict[str, str]:
    with trial(data, title, DRAWS) as own:
        whole = own.run()
        found = {"**Default**": f"{whole.figure:.2f}"}
        for part, leaving_out in (OF_TAGS if isinstance(own, TagTrial) else OF_FIELDS).items():
            with leaving_out():
                less = own.run()
            loss = 100 * (less.loss / whole.loss - 1)
            found[f"Without {part}"] = f"{less.figure - whole.figure:+.2f} ({loss:+.1f} %)"
    return found


def _table(data: Path, name: str, titles: tuple[str, ...]) -> None:
    columns = in_parallel(measure, data, titles)
    rows = [[row, *(column[row] for column in columns)] for row in columns[0]]
    publish(name, ["Model", *titles], rows)


def fields(data: Path) -> None:
    _table(data, "ablation", FIELD_TRIALS)


def tags(data: Path) -> None:
    _table(data, "ablation-tags", TAG_TRIALS)


if __name__ == "__main__":
    run_parts(__doc__, fields, tags)
