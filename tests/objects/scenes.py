"""Pictures of known objects, and tiny networks whose results are known too."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from annotator.exchange.importing.options import ImportOptions
from annotator.labels.edits.shape_operations import NewObject, add_objects
from annotator.labels.settings import CLASSIC
from annotator.objects.kinds import EVERYDAY_KINDS
from annotator.objects.networks import ObjectSettings
from annotator.project import OpenProject
from annotator.project.objects import ProjectObjects
from tests.helpers import tiny_model

DETECTED_BOX = (40, 30, 80, 60)


def scenes_project(folder, networks, count=10, examples=0):
    """`p.annot`, whose pictures each have a red and a blue square. Returns the red ones' boxes."""
    (folder / "scenes").mkdir()
    random = np.random.default_rng(0)
    boxes = []
    for number in range(count):
        picture = Image.new("RGB", (160, 120), "#9a9")
        for colour, left in zip(("blue", "red"), random.permutation([5, 85]).tolist(), strict=True):
            x, y = (left + int(random.integers(25)), int(random.integers(70)))
            ImageDraw.Draw(picture).rectangle((x, y, x + 39, y + 39), colour)
        boxes.append((x, y, 40, 40))
        picture.save(folder / "scenes" / f"{number:02}.png")
    with OpenProject(folder / "p.annot", create=True) as project:
        project.commit(project.read_source(folder / "scenes", ImportOptions())[0])
        project.edit(add_objects, [NewObject(n, boxes[n], "", "brick") for n in range(examples)])
        project.settings = replace(project.settings, encoder=CLASSIC)
        project.save_settings()
        ProjectObjects(project).save_settings(networks)
    return boxes


def tiny_networks(folder: Path):
    tiny_model(folder / "patches")
    _detector(folder / "detector")
    _segmenter(folder / "segmenter")
    return ObjectSettings(
        detector=str(folder / "detector"),
        patch_encoder=str(folder / "patches"),
        segmenter=str(folder / "segmenter"),
    )


def _detector(folder):
    """It sees an airplane in the middle of every picture."""
    import transformers

    names = ["N/A", *reversed(EVERYDAY_KINDS)]
    backbone = transformers.ResNetConfig(
        embedding_size=4, hidden_sizes=[8] * 4, depths=[1] * 4, out_features=["stage4"]
    )
    sizes = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    config = transformers.DetrConfig(
        backbone_config=backbone,
        d_model=32,
        num_queries=3,
        id2label=dict(enumerate(names)),
        **sizes,
    )
    model = transformers.DetrForObjectDetection(config).requires_grad_(False)
    for layer in (model.class_labels_classifier, model.bbox_predictor.layers[-1]):
        _constant(layer, 0)
    model.class_labels_classifier.bias[names.index("airplane")] = 10
    model.save_pretrained(folder)


def _segmenter(folder):
    """Its masks cover the whole picture."""
    import transformers

    backbone = transformers.Sam2HieraDetConfig(
        hidden_size=4,
        embed_dim_per_stage=[4, 8, 16, 32],
        num_attention_heads_per_stage=[1] * 4,
        blocks_per_stage=[1] * 4,
        global_attention_blocks=[],
    )
    vision = transformers.Sam2VisionConfig(
        backbone_config=backbone, backbone_channel_list=[32, 16, 8, 4], fpn_hidden_size=32
    )
    config = transformers.Sam2Config(
        vision_config=vision,
        prompt_encoder_config={"hidden_size": 32},
        mask_decoder_config={"hidden_size": 32, "mlp_dim": 8, "num_attention_heads": 2},
    )
    model = transformers.Sam2Model(config).requires_grad_(False)
    decoder = model.mask_decoder
    heads = [*decoder.output_hypernetworks_mlps, decoder.pred_obj_score_head]
    for layer in (decoder.upscale_conv2, *(head.proj_out for head in heads)):
        _constant(layer, 5)
    model.save_pretrained(folder)


def _constant(layer, value):
    layer.weight.zero_()
    layer.bias.fill_(value)
