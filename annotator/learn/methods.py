"""The base models of each method, in the order in which they are stacked.

To add a source of knowledge, write a `BaseModel` and name it here.
"""

from collections.abc import Sequence

from annotator.labels.settings import Method, Tagger
from annotator.learn.base_models.aspect_kernel import AspectKernel
from annotator.learn.base_models.clues import clue_models
from annotator.learn.base_models.logistic import KernelLogistic, Logistic
from annotator.learn.base_models.names import NamePrior
from annotator.learn.base_models.only_yes import OnlyYes
from annotator.learn.base_models.other_answers import OtherAnswers
from annotator.learn.base_models.other_choices import OtherChoices
from annotator.learn.base_models.other_models import (
    EarlierModel,
    EarlierModelOnUnfamiliar,
    TunedEncoder,
)
from annotator.learn.base_models.related_fields import RelatedFields
from annotator.learn.base_models.ridge import OptionRidge
from annotator.learn.base_models.tag_kernel import VIEWS, TagKernel, TagView
from annotator.learn.base_models.topics import Topics
from annotator.learn.base_models.transductive import Transductive
from annotator.learn.clues.clue import Clue
from annotator.learn.stacking.base_model import BaseModel

CONCAT_SCALE = 3.0


def field_models(method: Method = "auto", clues: Sequence[Clue] = ()) -> list[BaseModel]:
    """Under a method that is chosen by name, the ridge regression serves the category alone."""
    own: dict[Method, list[BaseModel]] = {
        "auto": [
            logistic := KernelLogistic(),
            ridge := OptionRidge(),
            Transductive(),
            RelatedFields(logistic),
            AspectKernel(),
            OtherChoices(ridge),
            OtherAnswers(),
        ],
        "transductive": [Transductive(is_alone=True), OptionRidge(category_only=True)],
        "concat": [Logistic(CONCAT_SCALE), OptionRidge(category_only=True)],
        "br": [Logistic(), OptionRidge(category_only=True)],
    }
    return own[method] + _in_every_method() + clue_models(clues)


def tag_models(tagger: Tagger = "auto", clues: Sequence[Clue] = ()) -> list[BaseModel]:
    own: dict[Tagger, list[BaseModel]] = {
        "auto": [
            TagKernel(),
            Topics(),
            KernelLogistic(),
            Transductive(),
            *map(TagView, VIEWS),
            OtherAnswers(),
        ],
        "ssplsa": [Topics(is_alone=True)],
        "plsa-words": [Topics(is_alone=True, mining=False)],
    }
    return own[tagger] + _in_every_method() + clue_models(clues)


def _in_every_method() -> list[BaseModel]:
    return [OnlyYes(), NamePrior(), TunedEncoder(), EarlierModel(), EarlierModelOnUnfamiliar()]
