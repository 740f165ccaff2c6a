"""Pretrained encoders. Importing this module imports torch, so the window never does."""

from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image
from torch.nn.functional import normalize

from annotator.common.arrays import Array, Floats, Ints
from annotator.vision.device import Device, accelerator, best_device, takes_turns
from annotator.vision.encoders.details import pool_layers
from annotator.vision.encoders.patch_grid import (
    DINOV2_SIDE,
    PatchGridEncoder,
    as_squares,
    layers_needed,
)
from annotator.vision.encoders.protocol import UnfitEncoder
from annotator.vision.hub import pretrained


def _normalised(squares: Array, device: Device, mean: Any, deviation: Any) -> torch.Tensor:
    # Bytes travel to a graphics card in a quarter of the time that numbers would.
    pixels = torch.from_numpy(squares).to(device[0]).float() / 255
    pixels = (pixels - pixels.new_tensor(mean)) / pixels.new_tensor(deviation)
    return pixels.permute(0, 3, 1, 2).to(device[1])


def _stored_by_token(_: torch.nn.Module, inputs: tuple[torch.Tensor]) -> torch.Tensor:
    """The same tokens, in the order that SigLIP's head reads. That saves a quarter of a pass."""
    return inputs[0].transpose(0, 1).contiguous().transpose(0, 1)


def _refuse_unless_plain(name: str) -> None:
    """Tell from a model's small settings file, before its weights are fetched, if it cannot do."""
    config = pretrained(transformers.AutoConfig.from_pretrained, name)
    vision = getattr(config, "vision_config", config)
    # Swin and the convolutional nets work in stages, which have `depths`.
    if hasattr(vision, "depths") or not isinstance(getattr(vision, "patch_size", None), int):
        raise UnfitEncoder(name, "it does not keep one grid of patches through its layers")


class TransformerEncoder(PatchGridEncoder):
    """A vision transformer from a model hub or a local folder."""

    def __init__(self, name: str, device: Device | None = None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._name = name
        self.is_accelerated = bool(accelerator())
        self._device, self._dtype = device or best_device()
        if Path(name).is_absolute() and not Path(name).is_dir():
            raise FileNotFoundError("no such folder")
        _refuse_unless_plain(name)
        # Safetensors only: other weight files are pickles.
        model = pretrained(transformers.AutoModel.from_pretrained, name, use_safetensors=True)
        self._model = model.to(self._device, self._dtype).eval().requires_grad_(False)
        self.vision = getattr(self._model, "vision_model", self._model)
        if head := getattr(self.vision, "head", None):
            head.register_forward_pre_hook(_stored_by_token)
        config = self.vision.config
        self.side = DINOV2_SIDE if config.model_type.startswith("dinov2") else config.image_size
        self.grid = self.side // config.patch_size
        settings, _ = pretrained(transformers.ImageProcessingMixin.get_image_processor_dict, name)
        self.statistics = settings["image_mean"], settings["image_std"]
        try:
            self.encode([Image.new("RGB", (self.side, self.side))], [None])
        except (AttributeError, IndexError, TypeError, ValueError, RuntimeError) as error:
            raise UnfitEncoder(name, f"a trial picture failed ({error})") from error

    @takes_turns
    def _pooled(
        self, squares: Array, covers: Floats, masks: list[Image.Image | None]
    ) -> tuple[Floats, Floats, Floats]:
        """All that runs on the device. Only the pooled numbers come back from it."""
        batch = _normalised(squares, (self._device, self._dtype), *self.statistics)
        summaries, patches, layers = self.run(batch)
        pooled = normalize(patches.new_tensor(covers) @ patches, dim=2)
        vectors = torch.cat([summaries[:, None].expand(-1, pooled.shape[1], -1), pooled], dim=2)
        foregrounds, pools = pool_layers(torch, layers, masks)
        return vectors.cpu().numpy(), foregrounds.cpu().numpy(), pools.cpu().numpy()

    def run(self, batch: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The unit summaries, the last layer's patches, and n × `DEPTHS` × patches × d."""
        output = self.vision(pixel_values=batch, output_hidden_states=True)
        patches = self.grid**2
        # The first state is the input's.
        count = len(output.hidden_states) - 1
        chosen = [output.hidden_states[layer] for layer in layers_needed(count)]
        layers = torch.stack(chosen, dim=1)[:, :, -patches:].float()
        tokens = output.last_hidden_state.float()
        # ViT's own pooler is untrained in most checkpoints, so a class token comes first.
        summaries = tokens[:, 0] if tokens.shape[1] > patches else output.pooler_output.float()
        return normalize(summaries), tokens[:, -patches:], layers

    @takes_turns
    def encode_texts(self, texts: list[str]) -> Floats:
        """The texts' unit vectors, in the space of the images' summary tokens. For SigLIP."""
        # It was trained on texts padded to full length, and reads the last position.
        length = self._model.config.text_config.max_position_embeddings
        tokens = self._tokenizer(texts, padding="max_length", max_length=length, truncation=True)
        output = self._model.text_model(
            input_ids=torch.tensor(tokens.input_ids, device=self._device)
        )
        return normalize(output.pooler_output.float()).cpu().numpy()

    @cached_property
    def _tokenizer(self) -> Any:
        return pretrained(transformers.PreTrainedTokenizerFast.from_pretrained, self._name)


class ImageNetClassifier:
    """ImageNet posteriors from a timm model, on a model hub or in a local folder."""

    def __init__(self, name: str, device: Device | None = None) -> None:
        import timm

        self._device, self._dtype = device or best_device()
        source = "local-dir:" if Path(name).is_absolute() else "hf-hub:" if "/" in name else ""
        model = timm.create_model(source + name, pretrained=True)
        if model.num_classes != 1000:
            raise ValueError(f"it has {model.num_classes:,} classes, not ImageNet's 1,000")
        config = timm.data.resolve_model_data_config(model)
        self.preparation = config["input_size"][-1], config["mean"], config["std"]
        self.network = model.to(self._device, self._dtype).eval().requires_grad_(False)

    def encode(self, images: list[Image.Image], maps: list[Ints | None]) -> list[Floats]:
        """Each image's class probabilities, 1 × 1000. Regions are not classified."""
        return list(self._chances(as_squares(images, self.preparation[0]))[:, None])

    @takes_turns
    def _chances(self, squares: Array) -> Floats:
        batch = _normalised(squares, (self._device, self._dtype), *self.preparation[1:])
        return self.network(batch).float().softmax(dim=1).cpu().numpy()
