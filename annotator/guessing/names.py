"""Guesses by how like a picture is to each name, with an encoder that reads texts too."""

from functools import cache

import numpy as np
from PIL import Image

from annotator.common.arrays import Floats
from annotator.features.plan import phrase
from annotator.guessing.request import FieldQuestion, Questionnaire
from annotator.labels.clues.hints import Said
from annotator.learn.logits import sigmoid, softmax
from annotator.vision.encoders.loading import load_encoder
from annotator.vision.encoders.protocol import TextEncoder

# Logits for each unit of cosine. SigLIP's own are about 112, and too sure among a few names.
SHARPNESS = 80.0
NEUTRAL = "a photo."


class NameGuesser:
    def __init__(self, model: str) -> None:
        self._encoder = encoder = load_encoder(model)
        assert isinstance(encoder, TextEncoder)
        self._read = cache(lambda texts: encoder.encode_texts(list(texts)))

    def guess(self, picture: Image.Image, questions: Questionnaire) -> Said:
        vector = self._encoder.encode([picture], [None])[0][0]
        said: Said = {}
        for field in questions.fields:
            texts = self._vectors(field)
            logits = SHARPNESS * texts @ vector[: texts.shape[1]]
            if field.options:
                said[field.name] = dict(zip(field.options, softmax(logits).tolist(), strict=True))
            else:
                said[field.name] = float(sigmoid(logits[0] - logits[1]))
        return said

    def _vectors(self, field: FieldQuestion) -> Floats:
        """One for each option, or for yes and no: the mean of its name's and its guideline's."""
        if field.options:
            noun = "" if field.name == "category" else field.name
            pairs = [(phrase(f"{own} {noun}"), text) for own, text in field.options.items()]
        else:
            pairs = [(phrase(field.name), field.guideline), (NEUTRAL, "")]
        names, guidelines = zip(*pairs, strict=True)
        vectors = self._read(names)
        if any(guidelines):
            vectors = vectors + self._read(tuple(own.lower() or name for name, own in pairs))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
