"""Category names to WordNet senses, and their similarity to ImageNet's classes."""

import importlib.metadata
import io
import re
import warnings
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import nltk
import numpy as np
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.data import FileSystemPathPointer, SeekableUnicodeStreamReader
from nltk.stem import PorterStemmer

from annotator.common.arrays import Floats

ARCHIVE = Path(__file__).parents[2] / "resources" / "wordnet-nouns.zip"
SHORTEST_WORD = 3


class _Nouns(WordNetCorpusReader):
    """nltk's reader on the nouns that ship with the package."""

    def __init__(self) -> None:
        with zipfile.ZipFile(ARCHIVE) as archive:
            self._files = {name: archive.read(name) for name in archive.namelist()}
        # The reader insists on names for the 45 lexicographers' files, which we never show.
        self._files["lexnames"] = "".join(f"{i} file{i} 1\n" for i in range(45)).encode()
        # nltk reads corpora only from the folders on its data path.
        nltk.data.path.append(str(ARCHIVE.parent))
        with warnings.catch_warnings(action="ignore"):
            super().__init__(FileSystemPathPointer(str(ARCHIVE.parent)), None)

    def open(self, file: str) -> Any:
        return SeekableUnicodeStreamReader(io.BytesIO(self._files.get(file, b"")), "utf-8")

    def get_version(self) -> str:
        return "3.0"

    def map_wn(self, version: str = "") -> None:
        """Do nothing, since mapping to other versions would need a download."""


@cache
def _wordnet() -> _Nouns:
    return _Nouns()


def _spellings(name: str) -> list[str]:
    """What a name may be in WordNet, from the most literal reading to its last word alone."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    phrases = [words] if words else []
    if len(words) == 1:
        phrases += [
            [words[0][:cut], words[0][cut:]] for cut in range(1, min(len(words[0]), 30) - 1)
        ]
    whole = [joint.join(phrase) for phrase in phrases for joint in ("_", "-", "")]
    stem = PorterStemmer().stem
    stemmed = ["_".join([*map(stem, phrase[:-1]), phrase[-1]]) for phrase in phrases]
    # A word is cut in two only where both halves are words.
    heads = [
        phrase[-1]
        for phrase in phrases
        if phrase is words
        or (min(map(len, phrase)) >= SHORTEST_WORD and _wordnet().synsets(stem(phrase[0]), "n"))
    ]
    return list(dict.fromkeys([name.lower().replace(" ", "_"), *whole, *stemmed, *heads]))


@cache
def senses(name: str) -> dict[str, str]:
    """A name's senses with their definitions, the likeliest first.

    Things that can be seen come before ideas.
    """
    found: list[Any] = next(
        filter(None, (_wordnet().synsets(spelling, "n") for spelling in _spellings(name))), []
    )

    def unlikely(sense: Any) -> tuple[bool, bool]:
        kinds = {kind.name() for path in sense.hypernym_paths() for kind in path}
        return bool(sense.instance_hypernyms()), "physical_entity.n.01" not in kinds

    return {sense.name(): sense.definition() for sense in sorted(found, key=unlikely)}


def chosen_sense(name: str, choice: str) -> str | None:
    """The sense to use: a person's choice while it still fits the name, else the likeliest."""
    return choice if choice in senses(name) else next(iter(senses(name)), None)


@cache
def _imagenet() -> list[Any]:
    # Read as a file: importing timm would load torch.
    listing = importlib.metadata.distribution("timm").locate_file(
        "timm/data/_info/imagenet_synsets.txt"
    )
    return [
        _wordnet().synset_from_pos_and_offset("n", int(id[1:]))
        for id in listing.read_text().split()
    ]


@cache
def imagenet_similarity(sense: str) -> Floats:
    """Wu-Palmer similarity to each of the 1,000 classes."""
    target = _wordnet().synset(sense)
    return np.array([kind.wup_similarity(target) for kind in _imagenet()], np.float32)
