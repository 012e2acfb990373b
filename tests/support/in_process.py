"""Run a zenify command in the test's own process, with the environment, folder and streams of a new one.

Starting Python and importing take far longer than most commands do. What a test has patched, the command sees.
"""

import contextlib
import functools
import os
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from unittest import mock

from zenify.cli import dispatch
from zenify.core import folders

READ_AT_START = ("PYTHON", "LANG", "LC_")  # Python reads these variables only as it starts
SILENT_BY_DEFAULT = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


def can_run(arguments, changed_variables):
    """Hooks and the statusline end their process, and only one thread can own the environment."""
    for_host = arguments[:1] == ["hook"] or arguments[:2] == ["observe", "statusline"]
    needs_start = any(name.startswith(READ_AT_START) for name in changed_variables)
    return not for_host and not needs_start and threading.current_thread() is threading.main_thread()


def run(arguments, stdin, env, cwd):
    """Returns what `subprocess.run` would. An exception that escapes the command fails the test."""
    with contextlib.ExitStack() as stack:
        given, printed, complained = (stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(3))
        given.write(stdin)
        given.seek(0)
        with (
            _stream("stdin", 0, given),
            _stream("stdout", 1, printed),
            _stream("stderr", 2, complained),
            _environment(env),
            contextlib.chdir(cwd),
            _nothing_remembered(),
            _warnings_printed(),
        ):
            try:
                code = dispatch.run(arguments)
            except SystemExit as ending:  # click leaves this way after a shell completion
                code = ending.code
        printed.seek(0)
        complained.seek(0)
        return subprocess.CompletedProcess(["zenify", *arguments], code, printed.read(), complained.read())


@contextlib.contextmanager
def _stream(name, descriptor, file):
    """The descriptor is redirected too, since a command's children and C libraries write to that."""
    original = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with (
            open(descriptor, "w" if descriptor else "r", encoding="utf-8", closefd=False) as stream,
            mock.patch.object(sys, name, stream),
        ):
            yield
    finally:
        os.dup2(original, descriptor)
        os.close(original)


@contextlib.contextmanager
def _environment(env):
    """pytest's own variable stays, since it keeps the guard on the real HOME awake."""
    kept = {name: os.environ[name] for name in os.environ.keys() & {"PYTEST_CURRENT_TEST"}}
    try:
        with mock.patch.dict(os.environ, env | kept, clear=True), mock.patch.object(tempfile, "tempdir", None):
            time.tzset()
            yield
    finally:
        time.tzset()


@contextlib.contextmanager
def _nothing_remembered():
    """The command starts with empty caches, and leaves them empty for the test."""
    _clear_caches()
    try:
        with mock.patch.dict(folders._from_platformdirs, clear=True):
            yield
    finally:
        _clear_caches()


def _clear_caches():
    for name in [name for name in sys.modules if name.startswith("zenify.")]:
        for cached in _caches_in(name):
            cached.cache_clear()


@functools.cache
def _caches_in(module_name):
    return [value for value in vars(sys.modules[module_name]).values() if hasattr(value, "cache_clear")]


@contextlib.contextmanager
def _warnings_printed():
    """pytest would collect a warning, where a user would see it on standard error."""
    with warnings.catch_warnings(action="default"):
        for category in SILENT_BY_DEFAULT:
            warnings.simplefilter("ignore", category)
        warnings.showwarning = lambda *warning: sys.stderr.write(warnings.formatwarning(*warning[:4]))
        yield
