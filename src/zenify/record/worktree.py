"""What git knows of the checkout that the work is in."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from zenify.core import git
from zenify.host import paths, repository

GIT_SECONDS = 1
MOST_COMMITS = 100


class Worktree:
    def __init__(self, folders: list[str], recorded_branch: str) -> None:
        """It is around the first of `folders` that is in a repository. `path` is empty if none is."""
        found = (repository.around(Path(folder)) for folder in folders if os.path.isdir(folder))
        self.path, self._recorded = next((str(repo.checkout) for repo in found if repo), ""), recorded_branch

    def _ask(self, *arguments: str, seconds: float = GIT_SECONDS) -> str | None:
        return git.ask(self.path, "-c", "core.quotepath=off", *arguments, seconds=seconds) if self.path else None

    @cached_property
    def branch(self) -> str:
        if self.path:
            return self._ask("branch", "--show-current") or ""
        return "" if self._recorded == "HEAD" else self._recorded

    def short_status(self) -> list[str] | None:
        """For a person to read."""
        if (status := self._ask("status", "--porcelain", seconds=git.TIMEOUT_SECONDS)) is None:
            return None
        return [line for line in status.splitlines() if not paths.is_masked(Path(self.path, line[3:]))]

    @cached_property
    def status(self) -> set[str] | None:
        """The uncommitted files, or None if git does not say."""
        status = self._ask("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        return None if status is None else {self._whole(entry[3:]) for entry in status.split("\0") if entry}

    def is_uncommitted(self, path: str) -> bool:
        return "\0" not in path and not {path, os.path.realpath(path)}.isdisjoint(self.status or ())

    def changed_between(self, start: float, end: float) -> list[str]:
        """The files that were changed then, and are uncommitted or were committed here. The latest comes first."""
        since = ("--grep-reflog=^commit[ :]", f"--since=@{int(start)} +0000", f"--max-count={MOST_COMMITS}")
        committed = self._ask("log", "--walk-reflogs", *since, "--name-only", "--no-show-signature", "--format=", "-z")
        named = {*(self.status or ()), *(self._whole(name) for name in (committed or "").split("\0") if name.strip())}
        times = {path: when for path in sorted(named) if start <= (when := _changed_at(path)) <= end}
        return sorted((path for path in times if not paths.is_masked(Path(path))), key=times.__getitem__, reverse=True)

    def _whole(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.path, name))


def _changed_at(path: str) -> float:
    """A file that is gone has the time of the folder that lost it."""
    for place in (Path(path), *Path(path).parents):
        with suppress(OSError):
            return place.lstat().st_mtime
    return 0
