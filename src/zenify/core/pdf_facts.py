"""A PDF's page count and whether it is encrypted: by pypdf, or on a bare Python by a search of its bytes."""

import re
import sys
import threading
import zlib
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

PARSE_SECONDS = 2  # pypdf searches a damaged file from end to end, while the agent waits
SEARCHED_BYTES = 32_000_000  # the most of a file, or of one unpacked stream; the API takes no larger request
_PAGE = re.compile(rb"/Type\s*/Page(?![A-Za-z])")
_PACKED_OBJECTS = re.compile(rb"/ObjStm.{0,300}?stream\r?\n", re.DOTALL)
_ENCRYPTED = re.compile(rb"/Encrypt(?:\s+\d+\s+\d+\s+R|\s*<<)")


class Facts(NamedTuple):
    pages: int | None = None  # None if the pages could not be counted in time
    encrypted: bool = False
    locked: bool = False  # known to need a password; most encrypted files only restrict printing or copying


def of(file: BinaryIO) -> Facts:
    file.seek(0)
    parse, answers = _parser(), [Facts()]

    def run() -> None:
        try:
            answers.append(parse(file))
        except Exception:  # pypdf raises nearly any type on a damaged file
            pass

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(PARSE_SECONDS)
    return answers[-1]


def _parser() -> Callable[[BinaryIO], Facts]:
    if sys.flags.no_site and "site" not in sys.modules:  # installed hooks pay for `site` only when they need it
        import site

        site.main()
    try:
        from pypdf import PdfReader
    except ImportError:
        return _searched
    import logging

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)

    def parsed(file: BinaryIO) -> Facts:
        reader = PdfReader(file)
        if reader.is_encrypted and not reader.decrypt(""):
            return Facts(encrypted=True, locked=True)
        return Facts(len(reader.pages), reader.is_encrypted)

    return parsed


def _searched(file: BinaryIO) -> Facts:
    """Find the facts by searching the bytes. A page that an update to the file replaced is counted twice."""
    data = file.read(SEARCHED_BYTES)
    if file.read(1) or b"%%EOF" not in data:
        return Facts()
    if _ENCRYPTED.search(data):
        return Facts(encrypted=True)
    pages = len(_PAGE.findall(data))
    for packed in _PACKED_OBJECTS.finditer(data):
        stream = data[packed.end() : data.find(b"endstream", packed.end())]
        pages += len(_PAGE.findall(zlib.decompressobj().decompress(stream, SEARCHED_BYTES)))
    return Facts(pages or None)
