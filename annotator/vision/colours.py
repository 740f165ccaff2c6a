"""Turns a picture with any colour profile and transparency into plain sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

# A picture goes on grey if this share of what is not clear would vanish on white.
MOSTLY = 0.5
NEARLY_WHITE = 235
GREY = (96, 96, 96)
PROFILE_MODES = {"RGB": "RGB", "GRAY": "L", "CMYK": "CMYK"}


def as_srgb(image: Image.Image) -> Image.Image:
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if transform := _transform(image):
        colours = transform.apply(image.convert(transform.input_mode))
    else:
        colours = image if image.mode == "RGB" and alpha is None else image.convert("RGB")
    # A picture that is all clear is one whose alpha nobody meant.
    if alpha is not None and alpha.getbbox():
        colours = Image.composite(colours, _backdrop(colours, alpha), alpha)
    colours.info = {}
    return colours


def needs_work(image: Image.Image) -> bool:
    """Whether `as_srgb` may do more than drop it on white. Only the header is read."""
    return image.has_transparency_data or _transform(image) is not None


def _backdrop(colours: Image.Image, alpha: Image.Image) -> Image.Image:
    counts = np.array(colours.convert("L").histogram(alpha.point(lambda value: 255 * (value > 0))))
    is_white = counts[NEARLY_WHITE:].sum() > MOSTLY * counts.sum()
    return Image.new("RGB", colours.size, GREY if is_white else "white")


def _transform(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    profile = image.info.get("icc_profile")
    mode = "CMYK" if image.mode == "CMYK" else Image.getmodebase(image.mode.replace("P", "RGB"))
    return _to_srgb(profile, mode) if isinstance(profile, bytes) else None


@lru_cache(16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is sRGB's, is damaged, or is for other pixels."""
    try:
        own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        name = own.profile.profile_description or ""
        is_srgb = name.startswith("sRGB") and "linear" not in name.lower()
        if is_srgb or PROFILE_MODES.get(own.profile.xcolor_space.strip()) != mode:
            return None
        # Without its cache of one pixel, several threads may share a transform.
        flags = ImageCms.Flags.NOCACHE
        return ImageCms.buildTransform(
            own, ImageCms.createProfile("sRGB"), mode, "RGB", flags=flags
        )
    except (OSError, ImageCms.PyCMSError):
        return None
