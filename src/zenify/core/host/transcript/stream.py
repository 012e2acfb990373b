"""The decoder that reports use, for whole files. It skips every field that `entries` does not name."""

import codecs
import json
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

import msgspec
from msgspec import Struct

from zenify.core import media, tokens
from zenify.core.fields import Fields
from zenify.core.host.transcript import entries, plain, rules
from zenify.core.host.transcript.entries import ABSENT, Block, TranscriptEntry
from zenify.core.host.transcript.events import About, Event, opened

MAX_LINE_BYTES = 64_000_000  # twenty PDF pages, which the host writes twice, come to about 20 MB


class _Attachment(Struct, gc=False):
    type: str = ""


_decode = msgspec.json.Decoder(TranscriptEntry, strict=False).decode
_decode_attachment = msgspec.json.Decoder(_Attachment).decode


def events(file: BinaryIO, about: About) -> Iterator[Event]:
    return rules.events(read(file), about, size_attachment)


def read(file: BinaryIO) -> Iterator[TranscriptEntry | None]:
    """Each entry, with None in place of a damaged line."""
    if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise OSError(0, "It is UTF-16; save it as UTF-8")
    file.seek(0)
    lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
    for line in lines:
        try:
            yield _decode(line)
        except (ValueError, RecursionError):
            if len(line) < MAX_LINE_BYTES:
                yield from _salvage(line)
                continue
            while not line.endswith(b"\n"):
                line = next(lines, b"\n")
            yield None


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


# The released names of what is now in `entries`.
Entry, Message, Progress, Usage = TranscriptEntry, entries.Message, entries.Progress, entries.Usage
Tiers, ServerTools, Count, MAX_TOKENS = entries.Tiers, entries.ServerTools, entries.Count, entries.MAX_TOKENS
