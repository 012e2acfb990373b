"""The files that `Read(...)` rules under `permissions.deny` forbid."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path, PurePath

from zenify.host.settings.setup import Layer, Setup

_RULE = re.compile(r"Read(?:\((.*)\))?")


class DeniedReads:
    def __init__(self, workspace: str) -> None:
        self.patterns = [
            PurePath(spelling).parts
            for layer in Setup(Path(workspace)).layers
            for rule in layer.values.child("permissions").items("deny")
            if (found := _RULE.fullmatch(str(rule).strip()))
            for pattern in _absolute(found[1] or "//**", layer, workspace)
            for spelling in {pattern, os.path.realpath(pattern)}
        ]

    def __contains__(self, path: str) -> bool:
        spellings = () if "\0" in path else {os.path.normpath(path), os.path.realpath(path)}
        return any(_covers(pattern, PurePath(spelling).parts) for pattern in self.patterns for spelling in spellings)


def _absolute(pattern: str, layer: Layer, workspace: str) -> list[str]:
    """A rule is as in `.gitignore`: `//` is the root, `/` the settings' own place, and a bare name is anywhere."""
    pattern = pattern.replace("\0", "")
    if pattern.startswith("//"):
        return [os.path.abspath(re.sub(r"^/(\w)/", r"\1:/", pattern[1:]) if os.name == "nt" else pattern[1:])]
    if pattern.startswith("~/"):
        return [os.path.expanduser(pattern)]
    if pattern.startswith("/"):
        return [os.path.join(folder, pattern[1:]) for folder in (workspace, layer.path.parent)]
    name = pattern.removeprefix("./")
    return [os.path.normpath(os.path.join(workspace, "" if "/" in name.rstrip("/") else "**", name))]


def _covers(pattern: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    """Whether it matches the path, or a folder above it."""
    reached = {0}
    for piece in pattern:
        if piece == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(parts) and (parts[n] == piece or fnmatch(parts[n], piece))}
        if not reached:
            return False
    return True
