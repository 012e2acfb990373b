"""The decoder that reports use, for whole files. It skips every field that `entries` does not name."""

import codecs
import json
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

import msgspec
from msgspec import Struct

from zenify.core import media, tokens
from zenify.core.fields import Fields
from zenify.host.transcript import plain, rules
from zenify.host.transcript.entries import ABSENT, Block, TranscriptEntry
from zenify.host.transcript.events import About, Event, opened

MAX_LINE_BYTES = 64_000_000  # twenty PDF pages, which the host writes twice, come to about 20 MB
# Each stage of reading takes this much of a file at once. Line by line, the stages evict each other from the
# processor's caches, which takes an eighth longer.
BATCH_BYTES = 262_144


class _Attachment(Struct, gc=False):
    type: str = ""


_decode = msgspec.json.Decoder(TranscriptEntry, strict=False).decode
_decode_attachment = msgspec.json.Decoder(_Attachment).decode


def events(file: BinaryIO, about: About) -> Iterator[Event]:
    return chain.from_iterable(map(rules.Speakers(about, size_attachment).events, _batches(file)))


def _batches(file: BinaryIO) -> Iterator[list[TranscriptEntry | None]]:
    if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise OSError(0, "It is UTF-16; save it as UTF-8")
    file.seek(0)
    lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
    batch: list[TranscriptEntry | None] = []
    batch_bytes = 0
    for line in lines:
        try:
            batch.append(_decode(line))
        except (ValueError, RecursionError):
            batch += _salvage(line) if len(line) < MAX_LINE_BYTES else [None]
            while len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):  # the rest of a line that is too long
                line = next(lines, b"")
        if (batch_bytes := batch_bytes + len(line)) > BATCH_BYTES:
            yield batch
            batch, batch_bytes = [], 0
    yield batch


def _salvage(line: bytes) -> Iterator[TranscriptEntry | None]:
    """Decode a line that msgspec refuses and `json` accepts: one with several objects, or half of a surrogate pair."""
    try:
        yield from map(_entry, plain.objects(line))
    except (ValueError, RecursionError):
        yield None


def _entry(value: object) -> TranscriptEntry:
    """Convert a JSON value to an entry, tolerating what a newer host may write.

    An unknown kind of entry may give these field names other types, and is taken as empty. A reply with an unknown
    block loses its content but keeps its counts.
    """
    record = Fields(value)
    try:
        return _decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except msgspec.ValidationError:
        if record.text("type") not in ("", "user", "assistant"):
            return TranscriptEntry()
        if record.text("type") == "assistant" and record.child("message").raw.pop("content", None):
            return _entry(value)
        raise


def size_attachment(entry: TranscriptEntry) -> tuple[str, int, int]:
    try:
        kind = _decode_attachment(entry.attachment).type
    except (ValueError, RecursionError):
        return "", 0, 0
    return kind, len(entry.attachment), len(entry.rendered) if len(entry.rendered) > len(ABSENT) else 0


def media_tokens(block: Block, model: str) -> int:
    """An image is priced by its pixels, and a PDF by its pages."""
    source = opened(block.source)
    if source.text("type") == "text":
        return tokens.of_text(len(source.text("data")), model)
    data = source.text("data")
    return media.encoded_pdf_tokens(data) if block.type == "document" else media.encoded_image_tokens(data, model)
