"""The tokens of an image or a PDF that a result holds in base64."""

from binascii import a2b_base64
from io import BytesIO

from zenify.core import image_header, tokens


def encoded_image_tokens(base64: str, model: str) -> int:
    return tokens.of_image(image_header.dimensions(_decoded(base64)), model)


def encoded_pdf_tokens(base64: str) -> int:
    from zenify.core import pdf_facts

    return (pdf_facts.of(_decoded(base64)).pages or 1) * tokens.PDF_PAGE_TOKENS


def _decoded(base64: str) -> BytesIO:
    try:
        return BytesIO(a2b_base64(base64))
    except ValueError:
        return BytesIO()
