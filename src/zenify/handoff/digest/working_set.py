"""The files changed and read, each with the names recently used in it."""

import os
import re

from zenify.handoff import quoting
from zenify.handoff.digest import names
from zenify.handoff.work import Work

CHANGED_SHARE = 0.3  # that bare paths of changed files may take before any name gets its turn
PATH_CHARS = 200
ELSEWHERE = "Other names"
MORE_CHARS = len("(and 1,000 more changed files)\n")


class WorkingSet:
    def __init__(self, work: Work, changed_too: bool) -> None:
        """Without `changed_too`, a file is listed only for its names."""
        self.work, self.ranked, self.changed_too = work, names.ranked(work), changed_too
        self.changed = set(work.changed)
        self.by_name = {os.path.basename(path): path for path in reversed([*work.changed, *work.read])}

    def lines(self, room: int, shown: str) -> list[str]:
        """A name that is in `shown` already is not repeated."""
        heading = quoting.HEADING.format("Files, with names used in them (* = changed)")
        self.room = room - len(heading) - 1 - MORE_CHARS
        self.listed: dict[str, list[str]] = {}
        if self.changed_too:
            self._add_files(self.work.changed, int(self.room * (1 - CHANGED_SHARE)))
        present = names.found_in(shown) | set(re.findall(r"\w+", shown))
        for name, path in self.ranked:
            if self.room < names.LEAST_NAME_CHARS:
                break
            if name in self.by_name:
                self._add(self.by_name[name], "")
            elif name not in present:
                self._add(path, name)
        self._add_files([*(self.work.changed if self.changed_too else ()), *self.work.read], 0)
        order = sorted(self.listed, key=lambda path: (not path, path not in self.changed))
        found = [
            self._label(path) + (": " if self.listed[path] else "") + " ".join(self.listed[path]) for path in order
        ]
        if self.changed_too and found and (more := len(self.changed - self.listed.keys())):
            found.append(f"(and {more:,} more changed files)")
        return [heading, *found] if found else []

    def _add_files(self, paths: list[str], down_to: int) -> None:
        for path in paths:
            if self.room - len(self._label(path)) <= down_to:
                return
            self._add(path, "")

    def _add(self, path: str, name: str) -> None:
        cost = (0 if path in self.listed else len(self._label(path)) + 2) + (len(name) + 1 if name else 0)
        if cost <= self.room:
            self.room -= cost
            self.listed.setdefault(path, []).extend([name] if name else [])

    def _label(self, path: str) -> str:
        shown = quoting.one_line(self.work.relative(path), PATH_CHARS) if path else ELSEWHERE
        return f"{'*' if path in self.changed else '-'} {shown}"
