"""A PATH with or without a program on it."""

import os
from pathlib import Path

from tests.support import machine
from tests.support.sandbox import SYSTEM_PATH


def with_pdftoppm():
    return f"{Path(machine.program('pdftoppm')).parent}:{SYSTEM_PATH}"


def without_pdftoppm(box):
    """Links to every other program on the system's PATH."""
    folder = box.root / "bin"
    folder.mkdir()
    for source in filter(os.path.isdir, SYSTEM_PATH.split(":")):
        for entry in os.scandir(source):
            if entry.name not in ("pdftoppm", "claude") and not os.path.lexists(folder / entry.name):
                (folder / entry.name).symlink_to(entry.path)
    return str(folder)
