"""The dimensions of an image and the page count of a PDF. Each is None if it cannot be read quickly."""

from __future__ import annotations

from binascii import a2b_base64
from io import BytesIO

from zenify.core import image_header, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO


def image_dimensions(file: BinaryIO) -> tuple[int, int] | None:
    return image_header.dimensions(file)


def pdf_pages(file: BinaryIO) -> int | None:
    from zenify.core import pdf_facts

    return pdf_facts.of(file).pages


def encoded_image_tokens(base64: str, model: str) -> int:
    return tokens.of_image(image_dimensions(_decoded(base64)), model)


def encoded_pdf_tokens(base64: str) -> int:
    return (pdf_pages(_decoded(base64)) or 1) * tokens.PDF_PAGE_TOKENS


def _decoded(base64: str) -> BytesIO:
    try:
        return BytesIO(a2b_base64(base64))
    except ValueError:
        return BytesIO()


if not TYPE_CHECKING:

    def __getattr__(name):
        """Forward the released name PARSE_SECONDS, without making the hooks load `pdf_facts`."""
        if name != "PARSE_SECONDS":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from zenify.core import pdf_facts

        return pdf_facts.PARSE_SECONDS
