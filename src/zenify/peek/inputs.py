"""What peek is given, as a file that it can seek in: a path, standard input, or either of them packed with gzip."""

import gzip
import os
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, NamedTuple, cast

from zenify.core import files, text
from zenify.core.errors import ZenifyError
from zenify.host import tools

STANDARD_INPUT = ("-", "/dev/stdin")
NAME_CHARS = 60
MAX_COPIED_BYTES = 2_000_000_000  # a pipe may never end, and a megabyte of gzip can unpack to a gigabyte
IN_MEMORY_BYTES = 8_000_000  # a larger copy goes to the temporary folder, and is gone when peek ends
STEP_BYTES = 1_000_000
_GZIP = b"\x1f\x8b"


class Input(NamedTuple):
    file: BinaryIO
    title: str
    kind: str  # text, PDF or image


class Copy(tempfile.SpooledTemporaryFile[bytes]):
    """A temporary copy of input that Read could not open, such as a pipe's or an unpacked file's."""

    def __init__(self, name: str) -> None:
        super().__init__(IN_MEMORY_BYTES)
        self._stands_for = name
        self.shortfall = ""

    @property
    def name(self) -> str:
        return self._stands_for

    def fill(self, read: Callable[[int], bytes]) -> BinaryIO:
        while block := read(STEP_BYTES):
            if self.tell() >= MAX_COPIED_BYTES:
                self.shortfall = " (only its start: the rest is over peek's limit)"
                break
            self.write(block)
        return cast(BinaryIO, self)


@contextmanager
def opened(path: str) -> Iterator[Input]:
    with ExitStack() as stack:
        if path in STANDARD_INPUT:
            if sys.stdin is None:
                raise ZenifyError("standard input is closed; name a file")
            file = stack.enter_context(Copy("stdin")).fill(sys.stdin.buffer.read)
        else:
            target = tools.read_target(path)
            file = stack.enter_context(files.open_regular(target if os.path.exists(target) else path))
        name, form = text.shorten(os.path.basename(file.name), NAME_CHARS), ""
        if _head(file).startswith(_GZIP):
            file, form = _unpacked(file, stack.enter_context(Copy(_without_gz(file.name)))), " unpacked"
        size = text.size(file.seek(0, os.SEEK_END))
        yield Input(file, f"{name}: {size}{form}{file.shortfall if isinstance(file, Copy) else ''}", _kind(file))


def _head(file: BinaryIO) -> bytes:
    file.seek(0)
    head = file.read(12)
    file.seek(0)
    return head


def _without_gz(path: str) -> str:
    return path[:-3] if path.lower().endswith(".gz") else path


def _unpacked(packed: BinaryIO, copy: Copy) -> BinaryIO:
    """Unpack as much as can be read. A log that was being packed when the disk filled is still worth reading."""
    try:
        with gzip.GzipFile(fileobj=packed, mode="rb") as stream:
            copy.fill(stream.read1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        if not copy.tell():
            raise ZenifyError(f"{packed.name} is a damaged gzip file: {error}") from None
        copy.shortfall = " (the gzip file is damaged or cut short after this)"
    return cast(BinaryIO, copy)


def _kind(file: BinaryIO) -> str:
    head = _head(file)
    if head.startswith(b"%PDF-"):
        return "PDF"
    if isinstance(file, Copy):
        return "image" if tools.is_image(head) else "text"
    return {"pdf": "PDF", "image": "image"}.get(tools.read_kind(file.name), "text")
