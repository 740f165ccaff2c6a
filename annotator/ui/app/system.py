"""What Qt needs from a Linux system. Checked first, because Qt aborts with no useful message."""

import ctypes
import os
import sys

from annotator.common.errors import AnnotatorError

# Library: its package on Debian and Ubuntu.
ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_packages(libraries: dict[str, str]) -> list[str]:
    """The Debian packages of those `libraries` that cannot be loaded."""
    missing = []
    for library, package in libraries.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def check_system(needs_screen: bool = True) -> None:
    """On Linux, raise with advice if Qt lacks a system library or a screen that it needs."""
    if sys.platform != "linux":
        return
    default = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    on_x11 = needs_screen and os.environ.get("QT_QPA_PLATFORM", default).startswith("xcb")
    if missing := missing_packages(ALWAYS | X11 if on_x11 else ALWAYS):
        raise AnnotatorError(
            "Qt needs system libraries that are missing. On Debian or Ubuntu, run:\n"
            f"    sudo apt-get install {' '.join(missing)}"
        )
    if on_x11 and not os.environ.get("DISPLAY"):
        raise AnnotatorError(
            "There is no screen to open the window on (DISPLAY is not set). "
            "`annotator --help` lists the commands that need none."
        )


if __name__ == "__main__":
    print(*missing_packages(ALWAYS | X11))
