"""The view of a text file."""

import codecs
import os
from typing import BinaryIO

from zenify.core import text
from zenify.core.errors import ZenifyError
from zenify.peek import encoding, overview, search
from zenify.peek.document import Document
from zenify.peek.inputs import Copy
from zenify.peek.source import Source
from zenify.peek.terms import Query


def view(file: BinaryIO, title: str, query: Query | None, budget: int) -> list[str]:
    readable = not isinstance(file, Copy)
    file.seek(0)
    if not file.read(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _view_utf8(file, title, query, budget, readable)
    mixed = encoding.holds_single_byte_lines(Source(file, budget))
    title += " of UTF-16 with a part that is not, and so cannot be searched" if mixed else " of UTF-16"
    file.seek(0)
    with Copy(file.name) as copy:
        recoded = copy.fill(codecs.EncodedFile(file, "utf-8", "utf-16", errors="replace").read)
        return _view_utf8(recoded, title + copy.shortfall, query, budget, readable)


def _view_utf8(file: BinaryIO, title: str, query: Query | None, budget: int, readable: bool) -> list[str]:
    source = Source(file, budget)
    head = source.read(0, encoding.SNIFFED_BYTES)
    if not head:
        return [f"{title}, {text.plural(0, 'line')}: the file is empty"]
    if encoding.is_binary(source):
        raise ZenifyError(
            f"{file.name} is binary, or text in neither UTF-8 nor marked UTF-16; unpack or convert it first"
        )
    if b"\r" in head[:-1] and b"\n" not in head:
        title += " with CR line ends, which Read does not count"
    document = Document(os.path.basename(file.name), source, readable)
    document.foreign_line = encoding.first_foreign_line(source)
    if document.foreign_line:
        title += " with bytes that are not UTF-8"
    return search.view(document, title, query, budget) if query else overview.view(document, title, budget)
