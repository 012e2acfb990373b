"""Finding programs. None comes from the current folder, which may be a stranger's repository.

`shutil.which` and `subprocess` look there first on Windows, and on any system when PATH has `.` or an empty entry.
"""

import os
import sys


def find(name: str, folders: list[str] | None = None) -> str | None:
    """The absolute path of a program in `folders`, by default those on PATH."""
    file = f"{name}.exe" if sys.platform == "win32" and not name.lower().endswith(".exe") else name
    candidates = [os.path.join(folder, file) for folder in folders or os.get_exec_path()]
    found = (path for path in candidates if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK))
    return next(found, None)


def ignore_current_folder() -> None:
    """Keep libraries and child processes from finding a program, such as a browser, in the current folder."""
    os.environ["PATH"] = os.pathsep.join(filter(os.path.isabs, os.get_exec_path())) or os.defpath
    if sys.platform == "win32":
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
