"""The tools, skills and MCP servers that a user's own skills, agents, hooks and instructions name."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from zenify.host import instructions
from zenify.host.instructions import extensions, load_set
from zenify.host.settings.setup import Setup

MIN_PREFIX_CHARS = 4  # a matcher such as `.*` takes every tool, and names none

_WORD = re.compile(r"\w+(?:[-:]\w+)*")
_WILDCARD = re.compile(r"(?<![\w*-])([\w-]++)\.?\*(?!\*)")


def named(setup: Setup, names: Iterable[str]) -> dict[str, Path]:
    """Those of `names` that the user's files mention, each with the first file that does.

    A server's name is its tools' prefix. A name counts as a whole word in its exact case, or through a wildcard such as
    `Notebook.*`. A skill's mention of itself does not count.
    """
    wanted, found = list(names), dict[str, Path]()
    for path, text in _texts(setup):
        words = set(_WORD.findall(text))
        words |= {part for word in words for part in word.split(":")}
        starts = set(_WILDCARD.findall(text))
        prefixes = tuple(start for start in starts if len(start.removeprefix("mcp__")) >= MIN_PREFIX_CHARS)
        own = path.parent.name if path.name == "SKILL.md" else path.stem
        for name in wanted:
            is_named = name in text if name.endswith("__") else name in words
            is_named = is_named or name.removesuffix("__") in words or name.startswith(prefixes)
            if is_named and name.rpartition(":")[2] != own:
                found.setdefault(name, path)
    return found


def _texts(setup: Setup) -> Iterator[tuple[Path, str]]:
    for layer in extensions.hook_files(setup):
        yield layer.path, json.dumps(layer.values.child("hooks").raw, ensure_ascii=False).replace("\\n", " ")
    for path in extensions.definitions(setup):
        with suppress(OSError):
            yield path, instructions.read_source(path).decode(errors="replace")
    for file in load_set.find(setup).files:
        yield file.path, file.document.text
