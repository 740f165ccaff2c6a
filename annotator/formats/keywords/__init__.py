"""Tags that travel with pictures: in caption files, in XMP files, or in the pictures themselves.

They are read with a folder of images.
"""

from collections.abc import Callable
from pathlib import Path

from annotator.formats.keywords.writers import write_captions, write_xmp
from annotator.formats.shared.export_job import ExportJob
from annotator.formats.shared.format import Format, Writer


def _sidecar_writer(write: Callable[[Path, ExportJob], None], caption: str) -> Writer:
    return Writer(write, {"": caption}, holds_fields="no", makes_folder=True, sheets="tags")


CAPTIONS = Format(
    "captions",
    "caption files",
    writer=_sidecar_writer(write_captions, "Tags as a caption file for each picture"),
)
XMP = Format(
    "xmp", "XMP sidecars", writer=_sidecar_writer(write_xmp, "Tags as an XMP file for each picture")
)
