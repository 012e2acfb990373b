"""A unified diff's definitions: its files and their hunks, inside its commits if it has any."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from zenify.peek.structure import BODY, Opening, Syntax

PATH_CHARS = 64  # with its counts, a path fits an outline's label
COMMIT, FILE, HUNK = range(3)  # their depths
START = re.compile(r"^(?:diff --git .*\n(?:index|new|deleted|old|similarity) |--- .*\n\+\+\+ .*\n@@ -\d)", re.MULTILINE)
_COMMIT = re.compile(r"(?:commit|From) ([0-9a-f]{7})[0-9a-f]*\b")
_SUBJECT = re.compile(r"(?:    |Subject: )(.+)")
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_PATH = re.compile(r'(?:(?:rename to|copy to|\+\+\+|---|Index:) |diff .* (?="?b/))"?(?:[ab]/)?([^\t"\r]+)')
_EVENTS = {"new file": "new", "deleted file": "deleted", "rename to": "renamed", "Binary files": "binary"}


def _depths(text: str) -> Iterator[int | None]:
    """A hunk ends by its line counts, since a removed `-- comment` looks just like the start of a file."""
    old = new = 0
    opened = COMMIT
    for line, below in pairwise([*text.replace("\r\n", "\n").removesuffix("\n").split("\n"), ""]):
        if (old > 0 or new > 0) and (mark := line[:1]) in "+- \\":
            old, new = old - (mark not in ("+", "\\")), new - (mark not in ("-", "\\"))
            yield BODY
        elif counts := _HUNK.match(line):
            old, new = (int(count or 1) for count in counts.groups())
            yield (opened := HUNK)
        elif _COMMIT.match(line):
            yield (opened := COMMIT)
        elif line.startswith(("diff -", "Index: ")) or (line[:4] + below[:4] == "--- +++ " and opened != FILE):
            yield (opened := FILE)
        else:  # what follows a hunk, such as a mail's signature, is no part of it
            yield None if opened == HUNK and not line.startswith("\\") else BODY


def _opening(lines: list[str], index: int, last: int) -> Opening:
    if lines[index].startswith("@@"):
        return Opening("", "value")
    block = lines[index : last + 1]
    heading = list(takewhile(lambda line: not _HUNK.match(line), block))
    if named := _COMMIT.match(block[0]):
        subject = next((found[1] for line in heading if (found := _SUBJECT.match(line))), "")
        return Opening(named[1], "group", f"commit {named[1]} {subject}")
    paths = [named[1] for line in heading if (named := _PATH.match(line)) and named[1] != "/dev/null"]
    name = paths[-1] if paths else block[0].split()[-1]
    marks = [line[:1] for line in block[len(heading) :]]
    counts = [f"+{marks.count('+')} -{marks.count('-')}"] if marks else []
    events = [event for start, event in _EVENTS.items() if any(line.startswith(start) for line in heading)]
    path = name if len(name) <= PATH_CHARS else "…" + name[1 - PATH_CHARS :]
    return Opening(name, "group", " ".join([path, *counts, *events]))


DIFF = Syntax(_depths, _opening, has_comments=False)
