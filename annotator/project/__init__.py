"""The one front door, for the command line, the Python API and the window alike.

They use `labels` and this package, and nothing between the two.
"""

from annotator.exchange.exporting.matrix import ExportOptions
from annotator.exchange.exporting.questions import AskOptions
from annotator.exchange.exporting.targets import OverwritesSource
from annotator.exchange.fingerprints import HoldsEstimates
from annotator.exchange.importing.options import ImportOptions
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
    "ImportOptions",
    "OpenProject",
    "OverwritesSource",
    "Restorable",
    "StoredChange",
    "Unwritable",
    "is_project",
    "log_path",
    "project_path_for",
    "restore",
    "start_log",
]
