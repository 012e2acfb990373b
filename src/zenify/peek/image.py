"""The view of an image: its dimensions and cost, and a smaller copy that the read-guard lets through."""

import io
import os
import warnings
from typing import NamedTuple

from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from zenify.core import text, tokens
from zenify.core.errors import ZenifyError
from zenify.peek import copies
from zenify.peek.inputs import Input

MAX_PIXELS = 100_000_000  # a few kilobytes of PNG can ask for gigabytes of memory
MAX_JPEG_PIXELS = 250_000_000  # phones take photographs of 200 million
COPY_SIDE_PIXELS = 1_400  # a full screen of text stays legible, at half the tokens of the host's own scaling
JPEG_QUALITY = 80
SHRINK = 0.8  # each side is scaled by this, as often as the copy is still too heavy
LIGHT = 200  # a brightness out of 255; lighter artwork would vanish on white
PHOTOGRAPHS = ("JPEG", "MPO")

Box = tuple[int, int, int, int]  # left, top, width, height


class Picture(NamedTuple):
    pixels: Image.Image
    size: tuple[int, int]  # the size of the whole image, turned upright
    format: str
    frames: int
    notes: list[str]


def view(given: Input, crop: Box | None, limit_bytes: int) -> list[str]:
    picture = _load(given, crop)
    png_bytes = 0 if picture.format in PHOTOGRAPHS else min(limit_bytes, given.file.seek(0, os.SEEK_END))
    data, suffix, size = _encode(picture.pixels, limit_bytes, png_bytes)
    frames = f", {picture.frames:,} frames" if picture.frames > 1 else ""
    return [
        f"{given.title}, {picture.format}, {_measures(picture.size)}{frames}",
        f"Read this copy ({', '.join([text.size(len(data)), _measures(size), *picture.notes])}):",
        text.printable(copies.save(data, suffix)),
        "For detail, add --crop LEFT,TOP,WIDTH,HEIGHT in the original's pixels.",
    ]


def _measures(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}, ~{text.tokens(tokens.of_image(size))} tokens"


def _load(given: Input, crop: Box | None) -> Picture:
    Image.MAX_IMAGE_PIXELS = None  # the limits above take its place
    try:
        with warnings.catch_warnings(action="ignore"):
            return _decode(given, crop)
    except ZenifyError:
        raise
    except UnidentifiedImageError:
        raise ZenifyError(f"{given.name} is damaged, or is not a PNG, JPEG, GIF or WebP image") from None
    except Exception as error:  # pillow raises nearly any type on a damaged file
        raise ZenifyError(f"{given.name} is a damaged image: {error}") from None


def _decode(given: Input, crop: Box | None) -> Picture:
    image = Image.open(given.file, formats=("PNG", "JPEG", "GIF", "WEBP"))
    most = MAX_JPEG_PIXELS if image.format in PHOTOGRAPHS else MAX_PIXELS
    if image.width * image.height > most:
        excess = f"{image.width}x{image.height}, over the limit of {most:,} pixels"
        raise ZenifyError(f"{given.name} is {excess}; it may be a decompression bomb")
    frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)  # an MPO's other frames are previews
    ImageOps.exif_transpose(image, in_place=True)
    notes = ["first frame"] if frames > 1 else []
    pixels: Image.Image = image
    if crop:
        left, top, width, height = crop
        if left >= image.width or top >= image.height:
            raise ZenifyError(f"--crop starts at {left},{top}, outside the {image.width}x{image.height} image")
        pixels = image.crop((left, top, min(left + width, image.width), min(top + height, image.height)))
        notes.append(f"the {pixels.width}x{pixels.height} at {left},{top}")
    if pixels.mode.startswith("I"):  # 16-bit grey, which a plain conversion clips to white
        pixels = pixels.point(lambda level: level / 257).convert("L")
    pixels = pixels.convert("RGBA" if pixels.has_transparency_data else "RGB")
    pixels.thumbnail((COPY_SIDE_PIXELS, COPY_SIDE_PIXELS), Image.Resampling.LANCZOS)
    if pixels.mode == "RGBA" and pixels.getchannel("A").histogram()[255] < pixels.width * pixels.height:
        seen = ImageStat.Stat(pixels.convert("L"), mask=pixels.getchannel("A"))
        backdrop = "grey" if seen.sum[0] > LIGHT * seen.count[0] else "white"
        pixels = Image.alpha_composite(Image.new("RGBA", pixels.size, backdrop), pixels)
        notes.append(f"transparency shown as {backdrop}")
    pixels = pixels.convert("RGB")
    pixels.info.clear()  # a colour profile can outweigh the limit alone
    return Picture(pixels, image.size, image.format or "", frames, notes)


def _encode(pixels: Image.Image, limit_bytes: int, png_bytes: int) -> tuple[bytes, str, tuple[int, int]]:
    """A PNG, which keeps text sharp, if it fits `png_bytes`; else the largest JPEG within the limit."""
    if png_bytes and len(data := _encoded(pixels, "png")) <= png_bytes:
        return data, "png", pixels.size
    copy = pixels
    while len(data := _encoded(copy, "jpeg")) > limit_bytes:
        if copy.size == (1, 1):
            raise ZenifyError(f"no image fits guard.image_bytes = {limit_bytes}; raise it (see `zenify config`)")
        size = max(int(copy.width * SHRINK), 1), max(int(copy.height * SHRINK), 1)
        copy = pixels.resize(size, Image.Resampling.LANCZOS)
    return data, "jpg", copy.size


def _encoded(pixels: Image.Image, format_name: str) -> bytes:
    pixels.save(buffer := io.BytesIO(), format_name, quality=JPEG_QUALITY)
    return buffer.getvalue()
