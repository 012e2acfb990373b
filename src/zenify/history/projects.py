"""Which project a session's folder belongs to. The folder may be gone, or on another system."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path, PureWindowsPath

from zenify.host import repository

CASE_BLIND = sys.platform in ("win32", "darwin")

_HOST_WORKTREE = re.compile(r"[/\\]\.claude[/\\]worktrees[/\\][^/\\]+")
_USUAL_WORKTREES = re.compile(r"[/\\]\.worktrees[/\\]")


def name(folder: str) -> str:
    return PureWindowsPath(folder).name or folder  # a Windows path takes both kinds of slash


@cache
def home(folder: str) -> str:
    """For a folder in a linked worktree, the same folder of the main checkout; else empty."""
    found = repository.around(Path(folder)) if os.path.isabs(folder) else None
    if found and found.main != found.checkout:
        folder = str(found.main / Path(folder).relative_to(found.checkout))
    elif owner := _owner_of_worktrees(folder):
        folder = owner
    elif not _HOST_WORKTREE.search(folder):
        return ""
    return _HOST_WORKTREE.sub("", folder)


def _owner_of_worktrees(folder: str) -> str:
    """The folder that holds the `.worktrees` above this one. The one in a user's home serves many repositories.

    The rest of the path is dropped whole, since a worktree is often named for a branch, which may hold slashes.
    """
    owner, *inside = _USUAL_WORKTREES.split(folder)
    return owner if inside and owner != os.path.expanduser("~") else ""


def matcher(wanted: str) -> Callable[[str], bool]:
    """A function that says whether a folder is the `wanted` project, given as its name or as a path at or above it."""
    above = (wanted, os.path.abspath(wanted), os.path.realpath(wanted)) if wanted else ()

    @cache
    def matches(folder: str) -> bool:
        windows = bool(PureWindowsPath(folder).drive)

        def plain(path: str) -> str:
            path = unicodedata.normalize("NFC", path.replace("\\", "/") if windows else path).rstrip("/") + "/"
            return path.casefold() if windows or CASE_BLIND else path

        return not wanted or plain(name(folder)) == plain(wanted) or plain(folder).startswith(tuple(map(plain, above)))

    return matches
