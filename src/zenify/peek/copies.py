"""Where smaller copies of images go: always the same private folder, so that one permission to read covers them all.

It is in the temporary folder, since that and the workspace are all that a sandboxed command can write to.
"""

import hashlib
import os
import stat
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from zenify.core import files

FOLDER = "zenify-peek"
KEPT = 50  # more than the host reads at once
KEEP_SECONDS = 86_400  # a copy is read at once, or when the user comes back to its permission prompt


def save(data: bytes, suffix: str) -> str:
    """Save a copy, and return its path. It is named by its content, so it never replaces one that is yet to be read."""
    folder = _folder()
    path = folder / f"copy-{hashlib.sha256(data).hexdigest()[:12]}.{suffix}"
    _clean(folder)
    files.write_atomic(str(path), data)
    return str(path)


def _folder() -> Path:
    if sys.platform == "win32":  # on Windows, each user has a temporary folder
        (folder := Path(tempfile.gettempdir(), FOLDER)).mkdir(files.PRIVATE_FOLDER, exist_ok=True)
        return folder
    folder = Path(tempfile.gettempdir(), f"{FOLDER}-{os.getuid()}")
    with suppress(FileExistsError):
        folder.mkdir(files.PRIVATE_FOLDER)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid():  # anyone can take a name in /tmp first
        return Path(tempfile.mkdtemp(prefix=f"{FOLDER}-"))
    folder.chmod(files.PRIVATE_FOLDER)
    return folder


def _clean(folder: Path) -> None:
    """Delete old copies, leaving room for one more."""
    with suppress(FileNotFoundError):  # another peek is cleaning too
        copies = sorted(((path.lstat().st_mtime, path) for path in folder.glob("copy-*")), reverse=True)
        for rank, (written, path) in enumerate(copies, 1):
            if rank >= KEPT or written < time.time() - KEEP_SECONDS:
                path.unlink()
