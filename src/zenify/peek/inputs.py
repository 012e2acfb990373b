"""What peek is given, as a file that it can seek in: a path or standard input, out of gzip and with text as UTF-8."""

import codecs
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
    name: str
    title: str
    kind: str = "text"  # or PDF, or image
    readable: bool = True  # Read cannot open what came through a pipe or was packed


@contextmanager
def opened(path: str) -> Iterator[Input]:
    with ExitStack() as stack:
        name, remark = "stdin", ""
        if readable := path not in STANDARD_INPUT:
            name = target if os.path.exists(target := tools.read_target(path)) else path
            file: BinaryIO = stack.enter_context(files.open_regular(name))
        elif sys.stdin is None:
            raise ZenifyError("standard input is closed; name a file")
        else:
            file, remark = _copy(sys.stdin.buffer.read, stack)
        title = text.shorten(os.path.basename(name), NAME_CHARS)
        if _head(file).startswith(_GZIP):
            file, remark = _copy(gzip.GzipFile(fileobj=file, mode="rb").read1, stack)
            if remark and not file.tell():
                raise ZenifyError(f"{name} is a damaged gzip file")
            name = name[:-3] if name.lower().endswith(".gz") else name
            remark, readable = f" unpacked{remark}", False
        title += f": {text.size(file.seek(0, os.SEEK_END))}{remark}"
        if _head(file).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            file, remark = _copy(codecs.EncodedFile(file, "utf-8", "utf-16", errors="replace").read, stack)
            title += f" of UTF-16{remark}"
        is_pdf = (head := _head(file)).startswith(b"%PDF-") or name.lower().endswith(".pdf")
        is_image = tools.is_image(head) or name.lower().endswith(tools.IMAGE_SUFFIXES)
        yield Input(file, name, title, "PDF" if is_pdf else "image" if is_image else "text", readable)


def _copy(read: Callable[[int], bytes], stack: ExitStack) -> tuple[BinaryIO, str]:
    """A temporary copy of as much as can be read, and a remark if that is not all.

    A log that was being packed when the disk filled is still worth reading.
    """
    copy = cast(BinaryIO, stack.enter_context(tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)))  # noqa: SIM115
    try:
        while block := read(STEP_BYTES):
            if copy.tell() >= MAX_COPIED_BYTES:
                return copy, " (only its start: the rest is over peek's limit)"
            copy.write(block)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        return copy, " (the gzip file is damaged or cut short after this)"
    return copy, ""


def _head(file: BinaryIO) -> bytes:
    file.seek(0)
    head = file.read(12)
    file.seek(0)
    return head
