"""Guesses by how likely a vision-language model is to say each option. It imports torch."""

import copy
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from annotator.common.arrays import Floats
from annotator.guessing.request import FieldQuestion, Questionnaire
from annotator.labels.clues.hints import Said
from annotator.learn.logits import softmax
from annotator.vision.device import best_device, takes_turns
from annotator.vision.hub import pretrained

PLACE = "<<question>>"
MOST_LETTERS = 1500


class LanguageModelGuesser:
    """The picture is read once, and then each field's question. No free text is made or parsed."""

    def __init__(self, model: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._device, self._dtype = best_device()
        self._processor = pretrained(transformers.AutoProcessor.from_pretrained, model)
        # Tiles would take seventeen times as long.
        self._processor.image_processor.do_image_splitting = False
        load = transformers.AutoModelForImageTextToText.from_pretrained
        network = pretrained(load, model, use_safetensors=True)
        self._model = network.to(self._device, self._dtype).eval().requires_grad_(False)
        content = [{"type": "image"}, {"type": "text", "text": PLACE}]
        turn = [{"role": "user", "content": content}]
        template = self._processor.apply_chat_template(turn, add_generation_prompt=True)
        self._opening, self._closing = template.split(PLACE)
        self._habits: dict[str, Floats] = {}

    @takes_turns
    def guess(self, picture: Image.Image, questions: Questionnaire) -> Said:
        seen = self._look(picture)
        blank = None
        said: Said = {}
        for field in questions.fields:
            text = _question(questions.guideline, field)
            options = list(field.options or ("No", "Yes"))
            if (key := repr((text, options))) not in self._habits:
                blank = blank or self._look(Image.new("RGB", (64, 64), "grey"))
                self._habits[key] = self._log_chances(blank, text, options)
            # What it would say of a blank picture is its liking for the words (Zhao et al., 2021).
            chances = softmax(self._log_chances(seen, text, options) - self._habits[key]).tolist()
            said[field.name] = (
                dict(zip(options, chances, strict=True)) if field.options else chances[1]
            )
        return said

    def _look(self, picture: Image.Image) -> Any:
        """The model's state once it has seen a picture."""
        inputs = self._processor(text=[self._opening], images=[[picture]], return_tensors="pt")
        inputs = inputs.to(self._device, self._dtype)
        return self._model(**inputs, use_cache=True, logits_to_keep=1).cache

    def _tokens(self, text: str, is_ours: bool = False) -> list[int]:
        """A person's text stays text, even where it spells one of the model's special tokens."""
        tokenizer = self._processor.tokenizer
        return tokenizer(text, add_special_tokens=False, split_special_tokens=not is_ours).input_ids

    def _log_chances(self, seen: Any, question: str, options: list[str]) -> Floats:
        state = copy.deepcopy(seen)
        asked = torch.tensor([self._tokens(question) + self._tokens(self._closing, is_ours=True)])
        first = self._model(asked.to(self._device), cache=state, logits_to_keep=1).logits
        answers = [self._tokens(f" {own[:1].upper()}{own[1:]}") for own in options]
        scores = first[0, -1].float().log_softmax(-1)[[own[0] for own in answers]].cpu().numpy()
        # Only options that begin alike need their further tokens.
        starts = [own[0] for own in answers]
        places = [at for at, own in enumerate(answers) if starts.count(own[0]) > 1]
        if places:
            end = self._tokens(".")
            rest = [answers[place] + end for place in places]
            width = max(map(len, rest))
            tokens = torch.tensor(
                [own + end * (width - len(own)) for own in rest], device=self._device
            )
            state.batch_repeat_interleave(len(rest))
            logits = self._model(tokens[:, :-1], cache=state).logits.float().log_softmax(-1)
            each = logits.gather(2, tokens[:, 1:, None])[..., 0].cpu().numpy()
            scores[places] += [
                own[: len(answer) - 1].sum() for own, answer in zip(each, rest, strict=True)
            ]
        return np.asarray(scores)


def _question(guideline: str, field: FieldQuestion) -> str:
    name = field.name.replace("_", " ")
    notes = [guideline, field.guideline]
    if not field.options:
        asked = f"Does this apply to the picture: {name}? Answer yes or no."
    else:
        notes += [f"{option}: {text}" for option, text in field.options.items() if text]
        listed = ", ".join(field.options)
        asked = f"What is the {name} of the item in the picture? Answer with one of: {listed}."
    return " ".join([" ".join(filter(None, notes))[:MOST_LETTERS], asked]).strip()
