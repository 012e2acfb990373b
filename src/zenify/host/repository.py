"""The git repository around a folder, found as the host finds it: from the files, without running git."""

import os
from pathlib import Path
from typing import NamedTuple

from zenify.core import files

MAX_POINTER_BYTES = 8192  # a `.git` or `commondir` file holds one path


class Repository(NamedTuple):
    checkout: Path
    main: Path  # differs in a linked worktree


def is_checkout(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


def around(folder: Path) -> Repository | None:
    checkout = next(filter(is_checkout, (folder, *folder.parents)), None)
    if checkout is None:
        return None
    try:
        common = _follow(_follow(checkout / ".git") / "commondir")
    except (OSError, ValueError):  # an ordinary repository, or a submodule
        return Repository(checkout, checkout)
    return Repository(checkout, common.parent if common.name == ".git" else common)


def _follow(pointer: Path) -> Path:
    with files.open_regular(pointer) as file:
        target = os.fsdecode(file.read(MAX_POINTER_BYTES)).removeprefix("gitdir:").strip()
    return Path(os.path.realpath(pointer.parent / target))
