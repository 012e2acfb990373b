"""The gist of an edit, from what the agent itself wrote: the names that it defined, its comments, its first lines."""

import os
import re
import unicodedata

from zenify.host.transcript.events import Call

SCANNED_CHARS = 40_000
LEAST_NAME_BYTES, MAX_NAME_CHARS = 4, 70

_DEFINITION = re.compile(
    r"\b(?:def[ps]?|defmodule|class|fn|func(?: \([^)\n]*\))?|function\*?|struct|enum|trait|interface|type|module"
    r"|(?i:create table(?: if not exists)?)) +([^\W\d][\w.]*)(?= *(?:[(\[{<:=,]|do\b|struct|interface|extends|impl|$))"
    r"|^(?:export )?(?:const |let |var |static )?([^\W\d]\w*) *(?::[^=\n]{1,40})?=(?!=)",
    re.MULTILINE,
)
_NAME = re.compile(r"\b[^\W\d]\w*(?:-\w+)*(?:\.[a-z]{1,4}\b(?![.(]))?")
_SECRET = re.compile(r"(?i)(?:password|passwd|secret|token|key)\w*[\"']? ?[=:] ?\S+|\b(?=\w{24})(?:\w*?\d){4}\w*")
_DISTINCTIVE = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]|\.")
_COMMENT = re.compile(r'(?:^|\s\s?)(?://+!?|#(?![!\[{\w])|/\*+|"""|^--|^\*(?!/))\s*(.*?)\s*(?:\*/|""")?$')
_SECRETS_FILE = re.compile(r"^\.env|\.env$|secret|credential|\.(?:pem|key)$|^\.(?:netrc|npmrc|pgpass)$")
_NEW_TEXT = ("new_string", "content", "new_source")
_PROSE_SUFFIXES = (".md", ".markdown", ".txt", ".rst")


def added_lines(call: Call) -> list[str]:
    """An edit repeats the lines around its change, and those are the file's words and not the agent's."""
    found = []
    for before, after in _changes(call):
        old = set(map(str.strip, before.split("\n")))
        found += [line.rstrip() for line in after.split("\n") if line.strip() and line.strip() not in old]
    return found


def _changes(call: Call) -> list[tuple[str, str]]:
    """The text before and after each change that the call made. A file of secrets has none."""
    given = call.input
    if _SECRETS_FILE.search(os.path.basename(given.text("file_path")).lower()):
        return []
    return [
        (_scanned(change.text("old_string")), _scanned("".join(map(change.text, _NEW_TEXT))))
        for change in given.children("edits") or [given]
    ]


def _scanned(words: str) -> str:
    return unicodedata.normalize("NFC", words[:SCANNED_CHARS])


def defined(path: str, lines: list[str]) -> list[str]:
    if path.lower().endswith(_PROSE_SUFFIXES):
        return []
    return _fit_for_names(["".join(names) for names in _DEFINITION.findall("\n".join(lines))])


def changed_names(path: str, calls: list[Call]) -> list[str]:
    """Those that the calls defined, then the others at the places that they changed, unless they are ordinary words."""
    lines = [line for call in calls for line in added_lines(call)]
    changed = "\n".join([f"{after}\n{before}" for call in calls for before, after in _changes(call)])
    return _fit_for_names([*defined(path, lines), *names_in(changed)])


def names_in(code: str) -> list[str]:
    """Identifiers and file names, without any value that may be a secret."""
    return _fit_for_names(list(filter(_DISTINCTIVE.search, dict.fromkeys(_NAME.findall(_SECRET.sub("", code))))))


def _fit_for_names(names: list[str]) -> list[str]:
    return [
        name for name in dict.fromkeys(names) if len(name.encode()) >= LEAST_NAME_BYTES and len(name) <= MAX_NAME_CHARS
    ]


def explanation(path: str, lines: list[str]) -> str:
    """The comments of code, or a document's headings."""
    if path.lower().endswith(_PROSE_SUFFIXES):
        return "; ".join([line.lstrip("# ") for line in lines if re.match("#{1,3} ", line)])
    return " ".join([found[1] for line in lines if (found := _COMMENT.search(line.strip()[:400])) and found[1]])


def code(lines: list[str]) -> str:
    return " ".join([line.strip() for line in lines[:40] if not _COMMENT.match(line.strip()[:400])])
