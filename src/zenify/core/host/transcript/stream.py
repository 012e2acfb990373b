"""The decoder that reports use, for whole files. It skips every field that is not named here."""

import codecs
import json
from collections.abc import Iterator
from functools import partial
from typing import Annotated, BinaryIO

import msgspec
from msgspec import Meta, Raw, Struct

from zenify.core import media, tokens
from zenify.core.fields import Fields
from zenify.core.host.transcript import plain, rules
from zenify.core.host.transcript.events import About, Event, opened

MAX_LINE_BYTES = 64_000_000  # twenty PDF pages, which the host writes twice, come to about 20 MB
MAX_TOKENS = 10**10  # in one count of one request; the largest window is 10**6

Count = Annotated[int, Meta(ge=0, le=MAX_TOKENS)] | None

_ABSENT = Raw(b"null")


class Tiers(Struct, gc=False):
    ephemeral_1h_input_tokens: Count = 0


class ServerTools(Struct, gc=False):
    web_search_requests: Count = 0


class Usage(Struct, gc=False):
    """A request's counts, or those of one of the passes that the server made for it."""

    input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    output_tokens: Count = 0
    cache_creation: Tiers | None = None
    speed: str | None = None
    iterations: "list[Usage] | None" = None
    type: str | None = None
    model: str | None = None
    inference_geo: str | None = None
    server_tool_use: ServerTools | None = None


class Block(Struct, gc=False):
    type: str | None = None
    text: str | None = None
    thinking: Raw = _ABSENT
    id: str | None = None
    name: str | None = None
    input: Raw = _ABSENT
    tool_use_id: str | None = None
    content: "str | list[Block] | Block | None" = None
    source: Raw = _ABSENT
    is_error: bool | None = None


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: Usage | None = None
    content: str | list[Block] | None = None


class Progress(Struct, gc=False, rename="camel"):
    """Versions 2.1.12 to 2.1.50 relay a subagent's entries in the parent's file, and sometimes nowhere else."""

    agent_id: str | None = None
    message: "Entry | str | None" = None


class Entry(Struct, gc=False, rename="camel"):
    type: str | None = None
    subtype: str | None = None
    uuid: str | None = None
    timestamp: str | None = None
    session_id: str | None = None
    request_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    version: str | None = None
    entrypoint: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    source_call: str | None = msgspec.field(default=None, name="sourceToolUseID")  # of a skill's text
    message: Message | str | None = None
    data: Progress | str | None = None
    attachment: Raw = _ABSENT
    rendered: Raw = _ABSENT
    tool_use_result: Raw = _ABSENT
    parent_uuid: str | None = ""
    logical_parent_uuid: str | None = None
    git_branch: str | None = None
    row_source: str | None = None
    ai_title: str | None = None
    custom_title: str | None = None
    origin: Raw = _ABSENT
    compact_metadata: Raw = _ABSENT
    request_ref: str | None = None
    shape: Raw = _ABSENT


class _Attachment(Struct, gc=False):
    type: str = ""


_decode = msgspec.json.Decoder(Entry, strict=False).decode
_decode_attachment = msgspec.json.Decoder(_Attachment).decode


def events(file: BinaryIO, about: About) -> Iterator[Event]:
    return rules.events(read(file), about, size_attachment)


def read(file: BinaryIO) -> Iterator[Entry | None]:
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


def _salvage(line: bytes) -> Iterator[Entry | None]:
    """What the fast decoder refuses and `json` accepts: several objects on a line, or half of a surrogate pair."""
    try:
        yield from map(_entry, plain.objects(line))
    except (ValueError, RecursionError):
        yield None


def _entry(value: object) -> Entry:
    """A new kind of entry may use these field names otherwise, and a new block must not hide a reply's counts."""
    record = Fields(value)
    try:
        return _decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except msgspec.ValidationError:
        if record.text("type") not in ("", "user", "assistant"):
            return Entry()
        if record.text("type") == "assistant" and record.child("message").raw.pop("content", None):
            return _entry(value)
        raise


def size_attachment(entry: Entry) -> tuple[str, int, int]:
    try:
        kind = _decode_attachment(entry.attachment).type
    except (ValueError, RecursionError):
        return "", 0, 0
    return kind, len(entry.attachment), len(entry.rendered) if len(entry.rendered) > len(_ABSENT) else 0


def media_tokens(block: Block, model: str) -> int:
    """An image is priced by its pixels, and a PDF by its pages."""
    source = opened(block.source)
    if source.text("type") == "text":
        return tokens.of_text(len(source.text("data")), model)
    data = source.text("data")
    return media.encoded_pdf_tokens(data) if block.type == "document" else media.encoded_image_tokens(data, model)
