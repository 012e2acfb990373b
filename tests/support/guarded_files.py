"""Real files for the guard to judge."""

import random

from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject


def log(path, lines=10_000):
    """Fifty bytes a line."""
    path.write_bytes(b"".join(b"%08d INFO the request was served in good time\n" % n for n in range(lines)))
    return path


def pdf(path, pages, password=None, padding=0):
    writer = PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    for number in range(1, pages + 1):
        page, content = writer.add_blank_page(595, 842), ContentStream(None, None)
        content.set_data(b"BT /F1 12 Tf 72 720 Td (Page %d of the paper) Tj ET" % number)
        page.replace_contents(content)
        page.update(_pdf_object({"/Resources": {"/Font": {"/F1": font}}}))
    if padding:
        writer.add_attachment("padding", bytes(padding))
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(path)
    return path


def _pdf_object(value):
    if isinstance(value, str):
        return NameObject(value)
    return DictionaryObject({NameObject(key): _pdf_object(item) for key, item in value.items()})


def noise(path, width=640, height=400, kind="PNG"):
    """An image that does not compress."""
    picture = Image.frombytes("RGB", (width, height), random.Random(0).randbytes(width * height * 3))
    picture.save(path, kind, quality=100)
    return path
