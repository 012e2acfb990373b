"""Carrying out a planned change, or showing it."""

import difflib
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from zenify.core import files, folders
from zenify.core.errors import ZenifyError
from zenify.host import settings
from zenify.install import undo_log
from zenify.install.plan import FileChange

ATTEMPTS = 5  # Claude Code saves the file when the user accepts a rule, which does not happen five times in a row


class ChangedError(ZenifyError):
    """Someone else saved the file after the change was planned."""


def diff(change: FileChange) -> str:
    old, new = ((text or "").replace("\r\n", "\n").expandtabs().split("\n") for text in (change.old, change.new))
    return "\n".join(difflib.unified_diff(old, new, str(change.path), str(change.path), lineterm=""))


def carry_out(planner: Callable[[], FileChange], new_mode: int = files.PRIVATE_FILE) -> FileChange:
    """Plan and write, and plan again if the file changed in between. Returns what was done."""
    for _ in range(ATTEMPTS):
        change = planner()
        for file in (os.path.realpath(change.path), undo_log.location(change.path)):
            files.remove_leftovers(str(file))
        if change.new == change.old and change.records == undo_log.load_all(change.path):
            return change
        with suppress(ChangedError):
            write(change, new_mode)
            return change
    raise ZenifyError(f"{change.path} keeps changing, so it was left alone; run this again")


def write(change: FileChange, new_mode: int = files.PRIVATE_FILE) -> None:
    """Record a planned change, and make it. A failure leaves the file as it was."""
    files.make_private_folder(folders.state())
    with files.Lock(folders.state("settings.lock")):
        _check_unchanged(change)
        before = undo_log.load_all(change.path)
        try:
            announce(change)
            if change.new != change.old:
                _replace(change, new_mode)
        except (OSError, ChangedError):
            with suppress(OSError):  # the first error is the one to report
                undo_log.save_all(change.path, before)
            raise
        undo_log.save_all(change.path, change.records)


def announce(change: FileChange) -> None:
    """Save a record that is true both before the change and after it. What is being undone goes last, as if latest."""
    undo_log.save_all(change.path, change.records + change.undone)


def _replace(change: FileChange, new_mode: int) -> None:
    target = Path(os.path.realpath(change.path))
    mode = new_mode if change.old is None else stat.S_IMODE(target.stat().st_mode)
    # Replacing a file needs no right to write it, so its mode has to be honoured here.
    if change.old is not None and not (mode & stat.S_IWUSR and os.access(target, os.W_OK)):
        raise PermissionError(0, "Read-only file", str(change.path))
    if change.path.name.startswith("settings") and change.old is not None:  # zenify's own files get no backup
        undo_log.back_up(change.path, change.old)
    if change.new is None:
        _check_unchanged(change)
        target.unlink()
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        data = change.new.encode(errors="backslashreplace")
        files.write_atomic(str(target), data, mode, last_check=lambda: _check_unchanged(change))


def _check_unchanged(change: FileChange) -> None:
    if settings.read_text(change.path) != change.old:
        raise ChangedError(f"{change.path} changed meanwhile, so it was left alone; run this again")


@contextmanager
def tidying(path: Path) -> Iterator[None]:
    """Wrap an undo, and afterwards remove the settings' folder if zenify made it and it is empty."""
    made_folder = any(saved.made_folder for saved in undo_log.load_all(path))
    yield
    if made_folder:
        with suppress(OSError):  # it holds something else
            path.parent.rmdir()
