"""The ledger: the Markdown file that says where a piece of work stands. One rule picks it, wherever it is needed."""

import os
import re
from collections.abc import Iterable

from zenify.core import files, notes_wording
from zenify.host import tools

LEDGER_BYTES = 1_000_000  # a ledger is read into a context, so a real one is far smaller
MAX_CANDIDATES = 30
NOT_TEXT = "(the ledger is not UTF-8 text; save it as UTF-8)"

_PLAN = re.compile(r"(?:^|[^a-z])(?:plan|ledger|spec|todo|hand-?off|progress|roadmap|task)s?(?![a-z])")
_PROJECT_DOCUMENT = re.compile(r"(?:readme|change(?:log|s)|history|news|claude|agents|license|contributing|skill)\b")
_NAMED = re.compile(r"(?i:\bledger\b)(?: (?:file|is|in|at)\b){0,3}[ :*`\"(]{1,6}([\w~./\\][^\n`*\"]{0,300}?\.md)\b")
_OPEN_ITEM = re.compile(r"[ \t>]*(?:[-*+]|\d+[.)])[ \t]+\[ \][ \t]+(\S.*)")
_NOTES_HEADING = re.compile(r"^#{1,3} *Notes\b.*\n", re.MULTILINE | re.IGNORECASE)
_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})")
_CONTINUATION = re.compile(r"[ \t]+(?![-*+] |\d+[.)] )\S")


def choose(written: Iterable[str], others: Iterable[str] = (), named: Iterable[str] = (), last_words: str = "") -> str:
    """Choose the ledger: the file that the agent named, else a plan, else the last Markdown file written.

    Each list has the newest first. `others` were only read or handed over, so they are chosen only if they are plans.
    """
    if chosen := next(filter(os.path.isfile, named), ""):
        return chosen
    own = [path for path in _present(written) if not is_project_document(path) or open_items(path)]
    merits = {path: (is_plan(path), os.path.basename(path) in last_words) for path in own}
    plans = [path for path in _present(others) if not is_project_document(path) and is_plan(path)]
    merits |= {path: (True, False) for path in plans if path not in merits}
    return max(merits, key=merits.__getitem__, default="")


def _present(paths: Iterable[str]) -> list[str]:
    return [path for path in dict.fromkeys(filter(tools.may_be_ledger, paths)) if os.path.isfile(path)][:MAX_CANDIDATES]


def is_project_document(path: str) -> bool:
    """Whether it is a README or the like, which belongs to a project and not to one piece of work."""
    return bool(_PROJECT_DOCUMENT.match(os.path.basename(path).lower()))


def is_plan(path: str) -> bool:
    """Whether a file is a plan, judging by its name, its folder's name, or its open items."""
    folder, name = os.path.split(path)
    return bool(_PLAN.search(name.lower()) or os.path.basename(folder) in ("plans", "specs") or open_items(path))


def named_in(words: str, folders: list[str], written: list[str]) -> list[str]:
    """The possible paths of the file that a message calls the ledger, as in `Ledger: docs/PLAN.md`."""
    found = []
    for name in reversed(_NAMED.findall(words)):
        found += [path for path in written if path.endswith(os.sep + name)]
        found += [os.path.normpath(os.path.join(folder, os.path.expanduser(name))) for folder in folders if folder]
    return found


def meant_by(spelling: str, folders: list[str], known: list[str]) -> str:
    """The file that a typed path means: the one in a working folder, or else the first known file that ends in it."""
    whole = [os.path.normpath(os.path.join(folder, os.path.expanduser(spelling))) for folder in folders if folder]
    ending = os.path.normpath(spelling).lstrip(os.sep)
    alike = (path for path in known if path.endswith((os.sep + ending, f" {ending}")))
    return next(filter(os.path.isfile, whole), "") or next(alike, "")


def _source(path: str) -> str:
    try:
        with files.open_regular(path) as file:
            return "\n".join(file.read(LEDGER_BYTES).decode("utf-8-sig", errors="replace").splitlines())
    except (OSError, ValueError):
        return ""


def notes(path: str) -> str:
    """The last section of notes that has its last line. A section without one is not what the agent was asked for."""
    before = _source(path).rpartition(notes_wording.LAST_LINE)[0]
    headings = list(_NOTES_HEADING.finditer(before))
    return before[headings[-1].end() :].rstrip("*_`#").strip() if headings else ""


def open_items(path: str) -> list[str]:
    if "\0" in (source := _source(path)):
        return [NOT_TEXT]
    items: list[list[str]] = []
    fence, in_item = "", False
    for line in source.splitlines():
        if mark := _FENCE.match(line):
            fence, in_item = ("" if mark[1].startswith(fence) else fence) if fence else mark[1], False
        elif not fence and (item := _OPEN_ITEM.match(line)):
            items.append([item[1]])
            in_item = True
        elif in_item := in_item and bool(_CONTINUATION.match(line)):
            items[-1].append(line)
    return [" ".join("".join(item).split()) for item in items]
