"""The view of a text file."""

import codecs
import os
import shutil
import tempfile
from typing import BinaryIO

from zenify.core import text
from zenify.core.errors import ZenifyError
from zenify.peek import overview, search
from zenify.peek.document import Document
from zenify.peek.source import Source
from zenify.peek.terms import Query

SNIFFED_BYTES = 8_000  # a NUL this early marks a binary file, as it does for git


def view(file: BinaryIO, title: str, query: Query | None, budget: int) -> list[str]:
    if not file.read(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _view_utf8(file, file.name, title, query, budget)
    file.seek(0)
    with tempfile.TemporaryFile() as recoded:
        shutil.copyfileobj(codecs.EncodedFile(file, "utf-8", "utf-16", errors="replace"), recoded)
        return _view_utf8(recoded, file.name, f"{title} of UTF-16", query, budget)


def _view_utf8(file: BinaryIO, path: str, title: str, query: Query | None, budget: int) -> list[str]:
    source = Source(file, budget)
    head = source.read(0, SNIFFED_BYTES)
    if not head:
        return [f"{title}, {text.plural(0, 'line')}: the file is empty"]
    if b"\0" in head:
        raise ZenifyError(f"{path} is binary, or text in neither UTF-8 nor marked UTF-16; unpack or convert it first")
    if b"\r" in head[:-1] and b"\n" not in head:
        title += " with CR line ends, which Read does not count"
    if "\ufffd" in head.decode(errors="replace")[:-1]:  # the last character may only have been cut in two
        title += " with bytes that are not UTF-8"
    document = Document(os.path.basename(path), source)
    return search.view(document, title, query, budget) if query else overview.view(document, title, budget)
