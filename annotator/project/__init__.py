"""The one front door, for the command line, the Python API and the window alike.

They use `labels` and this package, and nothing between the two.
"""

from annotator.exchange.exporting.options import ExportOptions, shown_estimates
from annotator.exchange.exporting.questions import AskOptions
from annotator.exchange.exporting.targets import WouldOverwrite
from annotator.exchange.importing.options import ImportOptions
from annotator.exchange.importing.round_trips.origin import HoldsEstimates, HoldsUnknownEstimates
from annotator.exchange.importing.unknown_names import UnknownNames
from annotator.features.messages import NetworkUnavailable
from annotator.processes.log_file import log_path, start_log
from annotator.project.open_project import OpenProject
from annotator.project.stored_project import StoredChange
from annotator.store.backups import restore
from annotator.store.failures import ChangedElsewhere, Damaged, Restorable, Unwritable
from annotator.store.places import SUFFIX, is_project, project_path_for

__all__ = [
    "SUFFIX",
    "AskOptions",
    "ChangedElsewhere",
    "Damaged",
    "ExportOptions",
    "HoldsEstimates",
    "HoldsUnknownEstimates",
    "ImportOptions",
    "NetworkUnavailable",
    "OpenProject",
    "Restorable",
    "StoredChange",
    "UnknownNames",
    "Unwritable",
    "WouldOverwrite",
    "is_project",
    "log_path",
    "project_path_for",
    "restore",
    "shown_estimates",
    "start_log",
]
