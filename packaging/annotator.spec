# The desktop bundle, for PyInstaller. docs/installing.md says how to build it.

import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)
from PySide6.QtGui import QImage

import annotator
from annotator.vision.installing import PACKAGES

here, package = Path(SPECPATH), Path(annotator.__file__).parent
# PyInstaller makes the .ico or .icns from a PNG.
icon = str(Path(workpath) / "annotator.png")
QImage(str(package / "resources" / "icon.svg")).save(icon)

found = Analysis(
    [str(package / "__main__.py")],
    pathex=[str(package.parent)],
    # These are imported by name: our background processes, and the models' classes.
    hiddenimports=[
        *collect_submodules("annotator"),
        *collect_submodules("imagecodecs"),
        *PACKAGES,
        *collect_submodules("transformers.models.dinov2"),
        *collect_submodules("transformers.models.siglip"),
        *collect_submodules("transformers.models.idefics3"),
        *collect_submodules("transformers.models.llama"),
        *collect_submodules("transformers.models.gpt2"),
        *collect_submodules("transformers.models.detr"),
        *collect_submodules("transformers.models.resnet"),
        *collect_submodules("transformers.models.sam2"),
        *collect_submodules("transformers.models.timm_backbone"),
    ],
    # torchvision loads these by path, under names that PyInstaller's hook does not know.
    binaries=collect_dynamic_libs("torchvision", search_patterns=["*.so", "*.pyd", "*.dylib"]),
    datas=[
        *collect_data_files("annotator"),
        *collect_data_files("timm", includes=["data/_info/imagenet_synsets.txt"]),
        *collect_data_files("pyqtgraph", includes=["colors/maps/*"]),
        # transformers imports it, and it reads a JSON file as it loads.
        *collect_data_files("kernels"),
        # Holds each library's licence, and the versions that transformers checks.
        *copy_metadata("annotator", recursive=True),
        *(found for name in PACKAGES for found in copy_metadata(name, recursive=True)),
        (str(here / "licences"), "licences"),
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    excludes=["distributed", "hypothesis", "mypy", "pytest", "tkinter", "triton"],
)
program = EXE(
    PYZ(found.pure),
    found.scripts,
    exclude_binaries=True,
    name="annotator",
    icon=None if sys.platform == "linux" else icon,
    # One program is both the window and the command line. Windows hides its console on a double click.
    console=sys.platform != "darwin",
    hide_console="hide-early" if sys.platform == "win32" else None,
)
folder = COLLECT(program, found.binaries, found.datas, name="annotator")

if sys.platform == "darwin":
    kind = "org.annotator.project"
    BUNDLE(
        folder,
        name="annotator.app",
        icon=icon,
        bundle_identifier="org.annotator.annotator",
        version=annotator.__version__,
        info_plist={
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [{"CFBundleTypeRole": "Editor", "LSItemContentTypes": [kind]}],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": kind,
                    "UTTypeDescription": "annotator project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["annot"]},
                }
            ],
        },
    )
else:
    extras = here / ("windows" if sys.platform == "win32" else "linux")
    for file in [*extras.iterdir(), here.parent / "LICENSE", package / "resources" / "NOTICES.md"]:
        shutil.copy(file, folder.name)
