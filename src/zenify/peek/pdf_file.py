"""A PDF's pages, text and bookmarks, with every failure of the parser turned into a plain statement."""

import logging
import time
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, BinaryIO

from pypdf import PdfReader, errors

from zenify.core import text
from zenify.core.errors import ZenifyError
from zenify.peek.structure import MAX_DEPTH, Definition

EXTRACT_SECONDS = 60  # the host ends a command after two minutes; the view says where this one stopped
MAX_PAGES = 100_000  # the longest real manuals have a tenth of this
MAX_PAGE_BYTES = 10_000_000  # a page's drawing instructions, unpacked; dense text has under a hundredth of this
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


class Pdf:
    def __init__(self, file: BinaryIO, path: str) -> None:
        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        self.path = path
        self.failures: dict[int, str] = {}  # why a page could not be read
        self.has_text = False  # in the pages read so far
        try:
            self.reader = PdfReader(file)
            self.count = len(self.reader.pages)
        except errors.FileNotDecryptedError:
            raise ZenifyError(f"{self.path} is encrypted and needs a password; save a copy without one") from None
        except Exception as error:  # pypdf raises nearly any type on a damaged file
            raise ZenifyError(f"{self.path} is damaged, or is not a PDF: {_reason(error)}") from None
        if not 0 < self.count <= MAX_PAGES:
            raise ZenifyError(f"{self.path} claims {self.count:,} pages; peek reads from 1 to {MAX_PAGES:,}")

    def pages(self, numbers: Iterable[int]) -> Iterator[tuple[int, list[str]]]:
        """Each page's number and lines, until the time is up. Pages count from 1."""
        deadline = time.monotonic() + EXTRACT_SECONDS
        for number in numbers:
            lines = self._lines(number)
            self.has_text |= bool(lines)
            yield number, lines
            if time.monotonic() > deadline:
                return

    def _lines(self, number: int) -> list[str]:
        """The lines of a page that are not blank, with ligatures spelled out."""
        try:
            page = self.reader.pages[number - 1]
            contents = page.get_contents()
            if contents is not None and len(contents.get_data()) > MAX_PAGE_BYTES:
                raise errors.LimitReachedError
            extracted = unicodedata.normalize("NFC", page.extract_text()).translate(_LIGATURES)
        except Exception as error:
            self.failures[number] = _reason(error)
            return []
        return [text.printable(line.rstrip(), "\t") for line in extracted.split("\n") if line.strip()]

    def bookmarks(self) -> list[Definition]:
        """The bookmarks, each reaching to the page where the next one starts. Damaged bookmarks are taken as none."""
        try:
            found = list(self._marks(self.reader.outline, None))
        except Exception:
            return []
        for before, after in pairwise(found):
            for ended in before.path[len(after.path) - 1 :]:
                ended.last = max(after.first, ended.first)
        return found

    def _marks(self, items: list[Any], parent: Definition | None) -> Iterator[Definition]:
        """In pypdf's outline, a list holds the members of the bookmark before it."""
        mark = parent
        for item in items if not parent or len(parent.path) < MAX_DEPTH else ():
            if isinstance(item, list):
                yield from self._marks(item, mark)
            elif (index := self.reader.get_destination_page_number(item)) is not None:
                yield (mark := Definition("", "group", str(item.title), index + 1, self.count, index + 1, parent))


def _reason(error: Exception) -> str:
    if isinstance(error, errors.LimitReachedError):
        return "it unpacks to too much, and may be a decompression bomb"
    return text.shorten(str(error) or type(error).__name__, 100)
