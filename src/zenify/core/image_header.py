"""An image's size in pixels, from its header. Hooks may run on a bare Python, so this cannot ask Pillow."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

HEAD_BYTES = 30  # PNG, GIF and WebP have all given their size by here
MAX_JPEG_STEPS = 100_000  # segments and padding before the frame; a real file has tens
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_WITHOUT_LENGTH = {0x00, 0x01, *range(0xD0, 0xD9)}


def dimensions(file: BinaryIO) -> tuple[int, int] | None:
    """Width and height, or None for what is not a PNG, JPEG, GIF or WebP."""
    file.seek(0)
    head = file.read(HEAD_BYTES)
    size = (0, 0)
    if head.startswith(b"\x89PNG\r\n\x1a\n") and head[12:16] == b"IHDR" and len(head) == HEAD_BYTES:
        size = int.from_bytes(head[16:20]), int.from_bytes(head[20:24])
    elif head.startswith((b"GIF87a", b"GIF89a")) and len(head) >= 10:
        size = _little(head[6:8]), _little(head[8:10])
    elif head[:4] + head[8:12] == b"RIFFWEBP" and len(head) == HEAD_BYTES:
        size = _webp(head)
    elif head.startswith(b"\xff\xd8\xff"):
        size = _jpeg(file)
    return size if all(size) else None


def _little(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _webp(head: bytes) -> tuple[int, int]:
    """The size of a lossy, lossless or extended WebP. The first two forms give each side 14 bits."""
    form = head[12:16]
    if form == b"VP8 ":
        return _little(head[26:28]) & 0x3FFF, _little(head[28:30]) & 0x3FFF
    if form == b"VP8L":
        bits = _little(head[21:25])
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    return (_little(head[24:27]) + 1, _little(head[27:30]) + 1) if form == b"VP8X" else (0, 0)


def _jpeg(file: BinaryIO) -> tuple[int, int]:
    """Segments are skipped by their length, so that the thumbnail inside one is not taken for the image."""
    position = 2
    for _ in range(MAX_JPEG_STEPS):
        file.seek(position)
        if len(segment := file.read(9)) < 9:
            break
        if segment[0] != 0xFF or segment[1] == 0xFF:
            position += 1
        elif segment[1] in _JPEG_FRAMES:
            return int.from_bytes(segment[7:9]), int.from_bytes(segment[5:7])
        else:
            position += 2 + (0 if segment[1] in _JPEG_WITHOUT_LENGTH else int.from_bytes(segment[2:4]))
    return 0, 0
