"""Tags that travel with pictures: in caption files, in XMP files, or in the pictures themselves.

They are read with a folder of images.
"""

from annotator.formats.keywords.writers import write_captions, write_xmp
from annotator.formats.shared.format import Format, Writer

CAPTIONS = Format(
    "captions",
    "caption files",
    writer=Writer(
        write_captions,
        {"": "Tags as a caption file for each picture"},
        holds_fields="no",
        makes_folder=True,
        only_tags=True,
    ),
)
XMP = Format(
    "xmp",
    "XMP sidecars",
    writer=Writer(
        write_xmp,
        {"": "Tags as an XMP file for each picture"},
        holds_fields="no",
        makes_folder=True,
        only_tags=True,
    ),
)
