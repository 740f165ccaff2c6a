"""The everyday kinds that the detector knows, which are those of COCO."""

import re

from annotator.labels.tables import folded

EVERYDAY_KINDS = (
    "person",
    "bicycle",
    "car",
    "motorcycle",
    "airplane",
    "bus",
    "train",
    "truck",
    "boat",
    "traffic light",
    "fire hydrant",
    "stop sign",
    "parking meter",
    "bench",
    "bird",
    "cat",
    "dog",
    "horse",
    "sheep",
    "cow",
    "elephant",
    "bear",
    "zebra",
    "giraffe",
    "backpack",
    "umbrella",
    "handbag",
    "tie",
    "suitcase",
    "frisbee",
    "skis",
    "snowboard",
    "sports ball",
    "kite",
    "baseball bat",
    "baseball glove",
    "skateboard",
    "surfboard",
    "tennis racket",
    "bottle",
    "wine glass",
    "cup",
    "fork",
    "knife",
    "spoon",
    "bowl",
    "banana",
    "apple",
    "sandwich",
    "orange",
    "broccoli",
    "carrot",
    "hot dog",
    "pizza",
    "donut",
    "cake",
    "chair",
    "couch",
    "potted plant",
    "bed",
    "dining table",
    "toilet",
    "tv",
    "laptop",
    "mouse",
    "remote",
    "keyboard",
    "cell phone",
    "microwave",
    "oven",
    "toaster",
    "sink",
    "refrigerator",
    "book",
    "clock",
    "vase",
    "scissors",
    "teddy bear",
    "hair drier",
    "toothbrush",
)
OTHER_NAMES = {
    "aeroplane": "airplane",
    "ball": "sports ball",
    "bike": "bicycle",
    "doughnut": "donut",
    "fridge": "refrigerator",
    "hair dryer": "hair drier",
    "human": "person",
    "lorry": "truck",
    "mobile phone": "cell phone",
    "motorbike": "motorcycle",
    "pedestrian": "person",
    "people": "person",
    "plane": "airplane",
    "sofa": "couch",
    "table": "dining table",
    "television": "tv",
    "tv monitor": "tv",
}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", folded(name))


_PLACES = {
    _letters(name): EVERYDAY_KINDS.index(OTHER_NAMES.get(name, name))
    for name in (*EVERYDAY_KINDS, *OTHER_NAMES)
}


def everyday_kind(name: str) -> int | None:
    """The place in `EVERYDAY_KINDS` of what a name means, in the singular or the plural."""
    letters = _letters(name)
    spellings = letters, letters.removesuffix("s"), re.sub("(?<=[sh])es$", "", letters)
    return next((_PLACES[spelling] for spelling in spellings if spelling in _PLACES), None)
