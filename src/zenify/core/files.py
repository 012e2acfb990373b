"""Reads that cannot hang, writes that cannot tear, and a lock that cannot outlive its holder."""

from __future__ import annotations

import os
import stat
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from io import BufferedReader

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
LOCK_WAIT_SECONDS = 3  # a holder needs under a millisecond, so one that takes this long is stuck
REPLACE_WAIT_SECONDS = 0.5  # the wait for a reader to close a file; it must be well under LOCK_WAIT_SECONDS
RETRY_SECONDS = 0.002


def open_regular(path: str | os.PathLike[str]) -> BufferedReader:
    """Open a file for reading. A FIFO or a device, which could block for ever, is an OSError."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError(0, "Not a regular file", os.fspath(path))
    return open(path, "rb")


def read_if_present(path: str) -> bytes | None:
    try:
        with open_regular(path) as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def make_private_folder(path: str) -> None:
    """Unlike `os.makedirs`, this makes new parents private too."""
    if not os.path.isdir(path):
        parent = os.path.dirname(path)
        if parent and parent != path:
            make_private_folder(parent)
        os.makedirs(path, PRIVATE_FOLDER, exist_ok=True)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, PRIVATE_FILE)


def append(path: str, data: bytes) -> None:
    with open(path, "ab", opener=_private) as file:
        file.write(data)


def write_atomic(path: str, data: bytes, mode: int | None = None, last_check: Callable[[], None] | None = None) -> None:
    """Replace `path` whole or not at all.

    With a `mode` the file is a user's: it keeps its owner, and reaches the disk before it replaces the old one.
    `last_check` runs just before the replacement, and stops it by raising.
    """
    if mode is not None:
        remove_leftovers(path)
    temporary = f"{path}.{os.getpid()}.tmp"
    try:
        with open(temporary, "wb", opener=_private) as file:
            file.write(data)
            if mode is not None:
                file.flush()
                os.fsync(file.fileno())
                _keep_owner(path, temporary)
                os.chmod(temporary, mode)
        _replace(temporary, path, last_check)
    except BaseException as error:
        if os.path.exists(temporary):
            os.unlink(temporary)
        if isinstance(error, OSError):
            error.filename = path
        raise


def _replace(temporary: str, path: str, last_check: Callable[[], None] | None) -> None:
    """Replace a file, retrying on Windows, which refuses while anyone has it open, even a virus scanner."""
    deadline = time.monotonic() + (REPLACE_WAIT_SECONDS if sys.platform == "win32" else 0)
    while True:
        if last_check:
            last_check()
        try:
            return os.replace(temporary, path)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(RETRY_SECONDS)


def remove_leftovers(path: str) -> None:
    """Remove the temporary files of writers of `path` that were killed."""
    folder, name = os.path.split(path)
    try:
        for entry in os.listdir(folder or "."):
            writer = entry.removeprefix(f"{name}.").removesuffix(".tmp")
            if entry == f"{name}.{writer}.tmp" and writer.isdecimal() and not _is_running(int(writer)):
                os.unlink(os.path.join(folder, entry))
    except (OSError, OverflowError):  # no folder, or a file that is not ours to remove
        pass


def _is_running(process: int) -> bool:
    if sys.platform == "win32":  # there a signal would end the process, and an open file cannot be removed anyway
        return False
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


def _keep_owner(path: str, temporary: str) -> None:
    if sys.platform != "win32" and os.geteuid() == 0 and os.path.exists(path):
        old = os.stat(path)
        os.chown(temporary, old.st_uid, old.st_gid)


class Lock:
    """An exclusive lock between processes, which the system drops if the holder is killed."""

    def __init__(self, path: str) -> None:
        self.path = path

    def __enter__(self) -> None:
        self.descriptor = _private(self.path, os.O_RDWR | os.O_CREAT)
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while not self._acquire():
            if time.monotonic() > deadline:
                os.close(self.descriptor)
                raise TimeoutError(0, "Locked by another process", self.path)
            time.sleep(RETRY_SECONDS)

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)

    def _acquire(self) -> bool:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(self.descriptor, msvcrt.LK_NBLCK, 1)
            else:
                os.lockf(self.descriptor, os.F_TLOCK, 0)
        except OSError as error:
            if isinstance(error, BlockingIOError | PermissionError) or not error.errno:  # Wine sets no number
                return False
            raise
        return True
