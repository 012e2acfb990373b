"""The one place where a command's error becomes a line and an exit code. It needs no third-party module."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TextIO

from zenify.core import text
from zenify.core.errors import ZenifyError

FAILED, MISUSED, INTERRUPTED = 1, 2, 130
COLLECT_AFTER_OBJECTS = 200_000  # commands make few cycles, and Python's own 700 spends a twentieth of their time


class MisuseError(Exception):
    """The command line is wrong. Whoever parsed it adds where to find the help."""


def run(command: Callable[[], int | None]) -> int:
    """Run a command, which returns its exit code or None for 0, and return the code to exit with."""
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    atexit.register(gc.freeze)  # otherwise Python would scan every object again at exit
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe's reader is usually the host, which takes UTF-8 whatever the locale or the code page.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    if sys.stdout is None:
        return _complain("standard output is closed; to discard it, send it to the null device")
    try:
        return _dispatch(command)
    finally:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            _flush_or_discard(stream)


def _dispatch(command: Callable[[], int | None]) -> int:
    try:
        code = command()
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except MisuseError as error:
        return _complain(str(error), MISUSED)
    except ZenifyError as error:
        return _complain(str(error))
    except OSError as error:
        if _is_closed_pipe(error):
            return FAILED
        subject = error.filename or ("" if _flush_or_discard(sys.stdout) else "standard output")
        return _complain(f"{subject}: {error.strerror}" if subject else error.strerror or str(error))
    return int(code or 0)


def _is_closed_pipe(error: OSError) -> bool:
    """Whether the output's reader closed the pipe, as `head` does. Windows reports that as an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (on_windows and not sys.stdout.isatty())


def _flush_or_discard(stream: TextIO) -> bool:
    """Flush a stream, and return whether that worked.

    If it failed, the rest is discarded. Otherwise Python would try again at exit, print a traceback and exit 120.
    """
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return False
    return True


def _complain(message: str, code: int = FAILED) -> int:
    if sys.stderr:
        with suppress(OSError):  # the exit code still reports the failure
            print(f"zenify: {text.printable(message)}", file=sys.stderr)
    return code
