"""A model file, for scripts and notebooks."""

import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from annotator.api.frames import data_frame
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.tables import folded
from annotator.project.model_files import Predictor

if TYPE_CHECKING:
    import pandas

ImageInput: TypeAlias = str | os.PathLike[str] | Image.Image


class Model:
    """What a project has learnt, as `Project.train` saved it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._predictor = Predictor(Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(path)

    def predict(
        self,
        images: Iterable[ImageInput] | ImageInput = (),
        *,
        vectors: ArrayLike | None = None,
        details: Any = None,
        fill: bool = False,
        find: bool = True,
    ) -> "pandas.DataFrame":
        """A row for each picture: every field and its confidence, any tags, and `unfamiliar`.

        The index has each path as given, or else the picture's place. One that cannot be read gets
        empty values and a warning. A model that was learnt from your own vectors takes `vectors`.
        Fields that the model has not learnt are empty too, unless they are to be `fill`ed.
        `details` has a row for each picture, as anything that makes a DataFrame.
        A model that finds objects gives a row for each, with its box, unless `find` is false.
        """
        if not fill and (names := self._predictor.unlearnt):
            text = f"Not learnt, so left empty: {first_few(names, 50)}. fill=True guesses anyway."
            warnings.warn(text, stacklevel=2)
        card = self._predictor.card
        texts = _details(details)
        if lacking := [name for name in card.details if not texts or name not in texts[0]]:
            text = f"The model also reads {first_few(lacking)}, and does less well without."
            warnings.warn(text, stacklevel=2)
        if not card.width:
            vectors = np.zeros((len(texts), 0))
        if vectors is not None:
            rows = np.asarray(vectors, np.float32)
            return data_frame(
                self._predictor.on_vectors(rows, texts, fill).items(), np.arange(len(rows))
            )
        given = [images] if isinstance(images, str | os.PathLike | Image.Image) else images
        ids: list[str | int] = []
        columns, places, problems = self._predictor.on_pictures(
            _named(given, ids), texts, fill, find
        )
        for place, cause in problems.items():
            warnings.warn(f"{ids[place]}: {cause}, so its values are empty.", stacklevel=2)
        return data_frame(columns.items(), [ids[place] for place in places])


def _details(given: Any) -> list[dict[str, str]]:
    import pandas

    try:
        table = pandas.DataFrame(given).convert_dtypes()
    except (TypeError, ValueError):
        raise AnnotatorError('`details` is a table, such as {"title": ["Red shirt"]}.') from None
    return [
        {
            folded(str(name)): "" if pandas.isna(own) else str(own).strip()
            for name, own in row.items()
        }
        for row in table.to_dict("records")
    ]


def _named(images: Iterable[object], ids: list[str | int]) -> Iterator[Path | Image.Image]:
    """The pictures one at a time, so that they need not all be in memory. Fills in their ids."""
    for place, image in enumerate(images):
        if isinstance(image, Image.Image):
            ids.append(place)
            yield image
        elif isinstance(image, str | os.PathLike):
            if Path(image).is_dir():
                raise AnnotatorError(f"{os.fspath(image)}: a folder. Give its pictures' paths.")
            ids.append(os.fspath(image))
            yield Path(image)
        else:
            raise AnnotatorError(f"A picture is a path or a PIL image, not {type(image).__name__}.")
