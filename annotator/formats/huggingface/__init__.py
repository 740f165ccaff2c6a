"""`metadata.jsonl` for the image folder loader of Hugging Face's datasets."""

from annotator.formats.huggingface.reader import is_metadata, is_metadata_table, read_metadata
from annotator.formats.huggingface.writer import FILE_NAME, write_metadata
from annotator.formats.shared.builder import file_by_file
from annotator.formats.shared.format import FolderLayout, Format, Reader, Writer

HUGGING_FACE = Format(
    "huggingface",
    "Hugging Face",
    Reader(
        file_by_file(read_metadata),
        is_metadata,
        FolderLayout((FILE_NAME, "metadata.csv"), precedence=9, claims_table=is_metadata_table),
    ),
    Writer(
        write_metadata,
        {".jsonl": "metadata.jsonl for Hugging Face"},
        default_for=(".jsonl",),
        file_name=FILE_NAME,
    ),
    text_fields="record",
    has_text_on_images=True,
)
