"""Edits to valid JSON text that leave every other character as it was.

Parsing and dumping again would respell numbers and escapes, drop repeated keys, and reflow the user's layout.
"""

import json
import re
from typing import NamedTuple

Path = tuple[str | int, ...]

_DECODER = json.JSONDecoder(parse_int=float)  # Python refuses very long integers
_BETWEEN = re.compile(r"[\s,:\ufeff]*")


class JsonMember(NamedTuple):
    key: str | int
    start: int  # where the member starts, which in an object is at its key
    value: int
    end: int


def add(text: str, path: Path, value: object) -> str:
    """Append to a container. `path` ends with the new key, or with any index for an array."""
    container = _find(text, path[:-1])
    entries = _entries(text, container)
    newline = "\r\n" if "\r\n" in text else "\n"
    root = _entries(text, _find(text, ()))
    root_lead = _lead(text, root[0].start) if root else newline + "  "
    step = root_lead.rpartition("\n")[2]
    if entries:
        lead = _lead(text, entries[-1].start)
        start, end, before, after = entries[-1].end, entries[-1].end, "," + lead, ""
    else:
        line = text[text.rfind("\n", 0, container.value) + 1 : container.value]
        after = newline + line[: len(line) - len(line.lstrip(" \t"))] if "\n" in root_lead else ""
        lead = after and after + step
        start, end, before = container.value + 1, container.end - 1, lead
    if "\n" in lead:
        body = json.dumps(value, ensure_ascii=False, indent=step).replace("\n", newline + lead.rpartition("\n")[2])
    else:
        body = json.dumps(value, ensure_ascii=False)
    key = f"{json.dumps(path[-1])}: " if isinstance(path[-1], str) else ""
    return text[:start] + before + key + body + after + text[end:]


def replace(text: str, path: Path, value: object) -> str:
    entry = _find(text, path)
    return text[: entry.value] + json.dumps(value, ensure_ascii=False) + text[entry.end :]


def copy(text: str, path: Path, source: str) -> str:
    """Replace a value with the one at the same path in `source`, spelt as it is there."""
    entry, theirs = _find(text, path), _find(source, path)
    return text[: entry.value] + source[theirs.value : theirs.end] + text[entry.end :]


def remove(text: str, path: Path) -> str:
    container, entry = _find(text, path[:-1]), _find(text, path)
    entries = _entries(text, container)
    index = entries.index(entry)
    if index:
        return text[: entries[index - 1].end] + text[entry.end :]
    if entries[1:]:
        return text[: entry.start] + text[entries[1].start :]
    return text[: container.value + 1] + text[container.end - 1 :]


def _find(text: str, path: Path) -> JsonMember:
    start = _skip(text, 0)
    entry = JsonMember("", start, start, len(text.rstrip()))
    for key in path:
        entry = {child.key: child for child in _entries(text, entry)}[key]  # of repeated keys, the last counts
    return entry


def _entries(text: str, container: JsonMember) -> list[JsonMember]:
    entries: list[JsonMember] = []
    start = _skip(text, container.value + 1)
    while start < container.end - 1:
        key, value = len(entries), start
        if text[container.value] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value = _skip(text, key_end)
        entries.append(JsonMember(key, start, value, _DECODER.raw_decode(text, value)[1]))
        start = _skip(text, entries[-1].end)
    return entries


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _lead(text: str, position: int) -> str:
    """The white space before `position`."""
    return text[len(text[:position].rstrip()) : position]
