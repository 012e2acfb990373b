"""The dimensions of an image and the page count of a PDF; None for a file that does not give them up promptly."""

import sys
import threading
from binascii import a2b_base64
from collections.abc import Callable
from io import BytesIO
from typing import BinaryIO, TypeVar

from zenify.core import tokens

PARSE_SECONDS = 2  # pypdf searches a damaged file from end to end, while the agent waits

T = TypeVar("T")


def image_dimensions(file: BinaryIO) -> tuple[int, int] | None:
    _find_libraries()
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # only the header is read, so no image is too large
    return _attempt(lambda: Image.open(file, formats=("PNG", "JPEG", "GIF", "WEBP")).size)


def pdf_pages(file: BinaryIO) -> int | None:
    _find_libraries()
    import logging

    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    return _attempt(lambda: len(PdfReader(file).pages))


def encoded_image_tokens(base64: str, model: str) -> int:
    return tokens.of_image(image_dimensions(_decoded(base64)), model)


def encoded_pdf_tokens(base64: str) -> int:
    return (pdf_pages(_decoded(base64)) or 1) * tokens.PDF_PAGE_TOKENS


def _decoded(base64: str) -> BytesIO:
    try:
        return BytesIO(a2b_base64(base64))
    except ValueError:
        return BytesIO()


def _find_libraries() -> None:
    """Installed hooks start under `-S`, and pay for `site` only when they need a library."""
    if sys.flags.no_site and "site" not in sys.modules:
        import site

        site.main()


def _attempt(parse: Callable[[], T]) -> T | None:
    answers: list[T] = []

    def run() -> None:
        try:
            answers.append(parse())
        except Exception:  # both libraries raise nearly any type on a damaged file
            pass

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(PARSE_SECONDS)
    return answers[0] if answers else None
