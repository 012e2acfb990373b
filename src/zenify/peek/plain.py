"""The view of a text file."""

import os
import re

from zenify.core import text
from zenify.core.errors import ZenifyError
from zenify.peek import overview, search
from zenify.peek.document import Document
from zenify.peek.inputs import Input
from zenify.peek.source import Source
from zenify.peek.terms import Query

BINARY_SHARE = 0.05  # more control bytes than this mean binary; packed data has twice it, and text almost none
_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_UNMARKED_UTF16 = re.compile(rb"(?:[^\0]\0){4}")


def view(given: Input, query: Query | None, budget: int) -> list[str]:
    source, title = Source(given.file, budget), given.title
    if not source.size:
        return [f"{title}, {text.plural(0, 'line')}: the file is empty"]
    if _is_binary(source.head):
        raise ZenifyError(f"{given.name} is binary, or text in neither UTF-8 nor marked UTF-16; unpack or convert it")
    if b"\r" in source.head[:-1] and b"\n" not in source.head:
        title += " with CR line ends, which Read does not count"
    document = Document(os.path.basename(given.name), source, given.readable)
    return search.view(document, title, query, budget) if query else overview.view(document, title, budget)


def _is_binary(head: bytes) -> bool:
    """NULs alone prove nothing, since a crash leaves them in a log."""
    rest = head.replace(b"\0", b"")
    is_odd = not rest or len(_CONTROL.findall(rest)) > len(rest) * BINARY_SHARE or _UNMARKED_UTF16.match(head)
    return b"\0" in head and bool(is_odd)
