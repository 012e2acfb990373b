"""The structure of minified JSON, which has no lines to outline. It is scanned, not parsed, so it may be cut short."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from zenify.core import text
from zenify.peek.budget import characters
from zenify.peek.source import Source

SCANNED_BYTES = 20_000_000  # scanning this much takes a few seconds
MAX_KEYS = 200  # an object with more is keyed by ids, which are counted together
EXAMPLE_KEYS = 3  # the keys that are shown of such an object
MAX_PATHS = 50_000
MAX_DEPTH = 20
SIBLINGS_A_LEVEL = 8  # this many keys of one object are worth as much as a step deeper
EXAMPLE_CHARS = 40
KEY_CHARS = 60
ITEMS, OTHER_KEYS = b"[]", b"*"
_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*[-\d"\[{tfn]|\{\s*")')
_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_TOKEN = re.compile(rb"(?:(%b)\s*+:\s*+)?(%b|[-\w.+]++|[\[\]{}])" % (_STRING, _STRING))
_TYPES = {b"{": "object", b"[": "array", b'"': "string", b"t": "boolean", b"f": "boolean", b"n": "null"}


@dataclass(eq=False, slots=True)
class Node:
    """All the values at one path."""

    count: int = 0
    starts: set[bytes] = field(default_factory=set)  # their first characters, which tell their types
    example: bytes = b""
    members: dict[bytes, "Node"] = field(default_factory=dict)


def view(source: Source, budget: int) -> list[str]:
    """The lines that show a JSON file's structure, or none if the file is not JSON."""
    if not _START.match(source.read(0, 100)):
        return []
    entries = list(_entries(_scan(source.read(0, SCANNED_BYTES)), "", 0))
    scope = f" of the first {text.size(SCANNED_BYTES)}" if source.size > SCANNED_BYTES else ""
    caption = f"JSON structure{scope}: path, type, how many, first value"
    budget -= characters([f"{caption}. {len(entries)} of {len(entries)} paths"])
    chosen = []
    for index in sorted(range(len(entries)), key=lambda index: entries[index][0]):
        if (budget := budget - len(entries[index][1]) - 1) < 0:
            break
        chosen.append(index)
    caption += f". {len(chosen)} of {len(entries)} paths" if len(chosen) < len(entries) else ""
    return [caption, *(entries[index][1] for index in sorted(chosen))] if chosen else []


def _scan(data: bytes) -> Node:
    root, ignored, paths = Node(), Node(), 0
    around: list[Node] = []
    for token in _TOKEN.finditer(data):
        key, value = token.groups(ITEMS)
        start = value[:1]
        if start in b"]}":
            del around[-1:]
            continue
        members = around[-1].members if around else {key: root}
        node = members.get(key) or members.get(key := key if len(members) < MAX_KEYS else OTHER_KEYS)
        if node is None:
            node = ignored
            if paths < MAX_PATHS and len(around) <= MAX_DEPTH:
                node, paths = members.setdefault(key, Node()), paths + 1
        node.count += 1
        node.starts.add(start)
        if start in b"[{":
            around.append(node)
        elif not node.example and start != b"n":
            node.example = value[: 4 * EXAMPLE_CHARS]
    return root


def _entries(node: Node, path: str, rank: int) -> Iterator[tuple[int, str]]:
    """Each path's rank and line, in the order of the file.

    The lowest ranks are shown, so a parent comes before its members.
    """
    types = "|".join(sorted({_TYPES.get(start, "number") for start in node.starts}))
    example = text.shorten(node.example.decode(errors="replace"), EXAMPLE_CHARS)
    yield rank, " ".join(filter(None, [path or ".", types, f"x{node.count:,}" if node.count > 1 else "", example]))
    shown = node.members
    if OTHER_KEYS in shown:
        shown = {OTHER_KEYS: _merged(list(shown.values())), **dict(islice(shown.items(), EXAMPLE_KEYS))}
    for position, (key, member) in enumerate(shown.items()):
        yield from _entries(member, _path(path, key), rank + 1 + position // SIBLINGS_A_LEVEL)


def _merged(nodes: list[Node]) -> Node:
    whole, members = Node(), defaultdict(list)
    for node in nodes:
        whole.count += node.count
        whole.starts |= node.starts
        whole.example = whole.example or node.example
        for key, member in node.members.items():
            members[key].append(member)
    whole.members = {key: _merged(same) for key, same in members.items()}
    return whole


def _path(parent: str, key: bytes) -> str:
    """A member's path as jq writes it, except that `*` stands for any key."""
    if key == ITEMS:
        return f"{parent or '.'}[]"
    name = text.shorten(key.decode(errors="replace"), KEY_CHARS)
    return f"{parent}.{name[1:-1] if name[1:-1].isidentifier() and name.isascii() else name}"
