"""Adds to a refusal the argument that gets past it, as the command line does with its flags."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotator.common.errors import AnnotatorError
from annotator.project import (
    HoldsEstimates,
    HoldsUnknownEstimates,
    NetworkUnavailable,
    UnknownNames,
    WouldOverwrite,
)
from annotator.project.file_kinds import Undecodable

REMEDIES: dict[type, str] = {
    HoldsEstimates: "Pass only_changes=True if it is an export, or accept_estimates=True for all.",
    HoldsUnknownEstimates: "accept_estimates=True takes it all.",
    WouldOverwrite: "Choose another name, or pass overwrite=True.",
    UnknownNames: "Correct them, or add them with extend=True.",
    NetworkUnavailable: 'analyse(encoder="classic") needs no download, and is less accurate.',
    Undecodable: 'Name its encoding, as in encoding="cp1252".',
}


@contextmanager
def naming_remedies() -> Iterator[None]:
    try:
        yield
    except AnnotatorError as error:
        if remedy := REMEDIES.get(type(error)):
            error.add_note(remedy)
        raise
