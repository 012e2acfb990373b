"""Carrying out a planned change, or showing it."""

import difflib
import os
import stat
from pathlib import Path

from zenify.core import files
from zenify.wiring import record
from zenify.wiring.plan import Change


def diff(change: Change) -> str:
    old, new = ((text or "").replace("\r\n", "\n").expandtabs().split("\n") for text in (change.old, change.new))
    return "\n".join(difflib.unified_diff(old, new, str(change.path), str(change.path), lineterm=""))


def write(change: Change, new_mode: int) -> str | None:
    """Returns the backup's path. The settings are written last, so a failure on the way leaves them as they were."""
    target = Path(os.path.realpath(change.path))
    mode = new_mode if change.old is None else stat.S_IMODE(target.stat().st_mode)
    # Replacing a file needs no right to write it, so its mode has to be honoured here.
    if change.old is not None and not (mode & stat.S_IWUSR and os.access(target, os.W_OK)):
        raise PermissionError(0, "Read-only file", str(change.path))
    backup = None if change.old is None else record.back_up(change.path, change.old)
    if change.record:
        record.save(change.path, change.record)
    if change.new is None:
        target.unlink()
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        files.write_atomic(str(target), change.new.encode(errors="backslashreplace"), mode)
    if not change.record:
        record.forget(change.path)
    return backup
