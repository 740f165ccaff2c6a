"""Segment Anything: a picture is encoded once, and each prompt then gives a mask quickly."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from PIL import Image

from annotator.common.arrays import Box, Floats
from annotator.vision.device import best_device, takes_turns
from annotator.vision.objects.inputs import normalised, quietly

SIDE = 1024
Encoding = list[torch.Tensor]


def _stored_by_pixel(
    _: torch.nn.Module, positional: tuple[()], named: dict[str, Any]
) -> tuple[tuple[()], dict[str, Any]]:
    for name in ("image_embeddings", "image_positional_embeddings"):
        named[name] = named[name].contiguous(memory_format=torch.channels_last)
    return positional, named


class Segmenter:
    @takes_turns
    def __init__(self, name: str) -> None:
        self._device, self._dtype = best_device()
        self._model = quietly(transformers.Sam2Model, name).to(self._device, self._dtype)
        # Sums of tensors that lie differently in memory would add a fifth to a click's time.
        decoder = self._model.mask_decoder
        decoder.transformer.register_forward_pre_hook(_stored_by_pixel, with_kwargs=True)
        decoder.upscale_conv2.register_forward_pre_hook(lambda _, given: given[0].contiguous())

    @takes_turns
    def encode(self, picture: Image.Image) -> Encoding:
        pixels = normalised(picture, (SIDE, SIDE)).to(self._device, self._dtype)
        return [part.contiguous() for part in self._model.get_image_embeddings(pixels)]

    @takes_turns
    def candidates(
        self,
        encoding: Encoding,
        points: Sequence[tuple[float, float, bool]],
        box: Box | None,
        earlier: Floats | None = None,
    ) -> tuple[Floats, Floats]:
        """Some masks' logits over the whole picture, and the quality that each is thought to have.

        Points and the box are in shares of the picture. A point says whether it is on the object.
        A lone point is ambiguous, and gets three masks. `earlier` are logits to refine.
        """
        # A box is two points of kinds of their own, as the model was trained with.
        corners = [(box[0], box[1], 2), (box[0] + box[2], box[1] + box[3], 3)] if box else []
        prompts = torch.tensor([[[*corners, *points]]], dtype=torch.float32, device=self._device)
        output = self._model(
            image_embeddings=encoding,
            input_points=SIDE * prompts[..., :2],
            input_labels=prompts[..., 2].int(),
            input_masks=None if earlier is None else self._as_mask(earlier),
            multimask_output=prompts.shape[2] == 1,
        )
        logits = output.pred_masks[0, 0].float().cpu().numpy()
        return logits, output.iou_scores[0, 0].float().cpu().numpy()

    def _as_mask(self, logits: Floats) -> torch.Tensor:
        # The model was trained on logits within these bounds.
        return torch.from_numpy(logits).clamp(-32, 32)[None, None].to(self._device, self._dtype)
