"""A unified diff's definitions: its files and their hunks, inside its commits if it has any."""

import re
from collections.abc import Iterator

from zenify.peek.structure import Definition

PATH_CHARS = 64  # with its counts, a path fits an outline's label
START = re.compile(r"^(?:diff --git .*\n(?:index|new|deleted|old|similarity) |--- .*\n\+\+\+ .*\n@@ -\d)", re.MULTILINE)
_COMMIT = re.compile(r"(?:commit|From) ([0-9a-f]{7})[0-9a-f]*\b")
_SUBJECT = re.compile(r"(?:    |Subject: )(.+)")
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_PATH = re.compile(r'(?:(?:rename to|copy to|\+\+\+|---|Index:) |diff .* (?="?b/))"?(?:[ab]/)?([^\t"]+)')
_EVENTS = {"new file": "new", "deleted file": "deleted", "rename to": "renamed", "Binary files": "binary"}


def definitions(content: str) -> list[Definition]:
    lines = [line.removesuffix("\r") for line in content.removesuffix("\n").split("\n")]
    hunks = dict(_hunks(lines))
    found: list[Definition] = []
    commit = file = None
    index = 0
    while index < len(lines):
        line, first, last = lines[index], index + 1, hunks.get(index, index) + 1
        if index in hunks and file:
            found.append(_member("", line, first, last, file))
        elif named := _COMMIT.match(line):
            found.append(commit := Definition(named[1], "group", f"commit {named[1]}", first, last, first))
            file = None
        elif _opens_file(lines, index, file):
            found.append(file := _member(line, line, first, last, commit))
        elif commit and not file and commit.header.endswith(commit.name) and (subject := _SUBJECT.match(line)):
            commit.header += f" {subject[1]}"
        for around in filter(None, (commit, file)):
            around.last = last
        index = last
    for definition in found:
        if definition.name and not definition.header.startswith("commit "):
            _describe(definition, lines)
    return found


def _hunks(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Each hunk's first and last index.

    The end is found by the hunk's line counts, since a removed `-- comment` looks just like the start of a file.
    """
    index = 0
    while index < len(lines):
        if counts := _HUNK.match(lines[first := index]):
            old, new = (int(count or 1) for count in counts.groups())
            while (old > 0 or new > 0) and index + 1 < len(lines) and (mark := lines[index + 1][:1]) in "+- \\":
                old, new, index = old - (mark not in ("+", "\\")), new - (mark not in ("-", "\\")), index + 1
            yield first, index
        index += 1


def _opens_file(lines: list[str], index: int, file: Definition | None) -> bool:
    """Whether a line starts a file's diff.

    `---` and `+++` do, unless a line such as `diff --git` has just started it.
    """
    if lines[index].startswith("--- ") and "".join(lines[index + 1 : index + 2]).startswith("+++ "):
        return file is None or bool(file.members)
    return lines[index].startswith(("diff -", "Index: "))


def _member(name: str, header: str, first: int, last: int, parent: Definition | None) -> Definition:
    member = Definition(name, "group" if name else "block", header, first, last, first, parent)
    if parent:
        parent.members.append(member)
    return member


def _describe(file: Definition, lines: list[str]) -> None:
    heading = lines[file.first - 1 : file.members[0].first - 1 if file.members else file.last]
    paths = [named[1] for line in heading if (named := _PATH.match(line)) and named[1] != "/dev/null"]
    file.name = paths[-1] if paths else file.name.rpartition(" ")[2]
    marks = [line[:1] for hunk in file.members for line in lines[hunk.first : hunk.last]]
    counts = [f"+{marks.count('+')} -{marks.count('-')}"] if marks else []
    events = [event for start, event in _EVENTS.items() if any(line.startswith(start) for line in heading)]
    path = file.name if len(file.name) <= PATH_CHARS else "…" + file.name[1 - PATH_CHARS :]
    file.header = " ".join([path, *counts, *events])
