"""The decoder that hooks use, with no third-party module. Its classes have the attributes of those in `entries`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from zenify.core.fields import Fields

if TYPE_CHECKING:
    from zenify.host.transcript.entries import TranscriptEntry

SPACE = " \t\r\n\ufeff"


class _Part:
    """A JSON object whose fields are checked as they are read, since most never are."""

    __slots__ = ("raw",)

    def __init__(self, raw: dict[str, Any]) -> None:
        self.raw = raw


def _of_type(kind: type, key: str, absent: object = None) -> Any:
    return property(lambda part: value if type(value := part.raw.get(key)) is kind else absent)


_text, _flag = partial(_of_type, str), partial(_of_type, bool)


def _count(key: str) -> Any:
    return property(lambda part: value if type(value := part.raw.get(key)) is int and value > 0 else 0)


def _undecoded(key: str) -> Any:
    return property(lambda part: Fields(part.raw.get(key)))


def _child(key: str, kind: Callable[[dict[str, Any]], _Part]) -> Any:
    return property(lambda part: kind(value) if type(value := part.raw.get(key)) is dict else None)


def _each(kind: type[_Part], value: object) -> list[_Part]:
    return [kind(item) for item in value if type(item) is dict] if type(value) is list else []


def _content(part: _Part) -> str | list[_Part]:
    return value if type(value := part.raw.get("content")) is str else _each(PlainBlock, value)


class Extras(_Part):
    ephemeral_1h_input_tokens = _count("ephemeral_1h_input_tokens")
    web_search_requests = _count("web_search_requests")


class PlainUsage(_Part):
    input_tokens, output_tokens = _count("input_tokens"), _count("output_tokens")
    cache_creation_input_tokens = _count("cache_creation_input_tokens")
    cache_read_input_tokens = _count("cache_read_input_tokens")
    cache_creation, server_tool_use = _child("cache_creation", Extras), _child("server_tool_use", Extras)
    speed, type, model, inference_geo = _text("speed"), _text("type"), _text("model"), _text("inference_geo")
    iterations = property(lambda usage: _each(PlainUsage, usage.raw.get("iterations")))


class PlainBlock(_Part):
    type, text, thinking = _text("type"), _text("text"), _of_type(str, "thinking", "")
    id, name, input, source = _text("id"), _text("name"), _undecoded("input"), _undecoded("source")
    tool_use_id, is_error, content = _text("tool_use_id"), _flag("is_error"), property(_content)


class PlainMessage(_Part):
    id, model, content, usage = _text("id"), _text("model"), property(_content), _child("usage", PlainUsage)


class PlainProgress(_Part):
    agent_id, message = _text("agentId"), _child("message", lambda raw: PlainEntry(raw))


class PlainEntry(_Part):
    subtype, logical_parent_uuid = _text("subtype"), _text("logicalParentUuid")
    session_id, request_id, request_ref = _text("sessionId"), _text("requestId"), _text("requestRef")
    agent_id, cwd, git_branch = _text("agentId"), _text("cwd"), _text("gitBranch")
    entrypoint, row_source, source_call = _text("entrypoint"), _text("rowSource"), _text("sourceToolUseID")
    ai_title, custom_title = _text("aiTitle"), _text("customTitle")
    is_sidechain, is_meta, is_compact_summary = _flag("isSidechain"), _flag("isMeta"), _flag("isCompactSummary")
    message, data = _child("message", PlainMessage), _child("data", PlainProgress)
    origin, compact_metadata, shape = _undecoded("origin"), _undecoded("compactMetadata"), _undecoded("shape")
    attachment, tool_use_result = _undecoded("attachment"), _undecoded("toolUseResult")
    copy_of, plugin_row, quota_limits = _text("copyOf"), _undecoded("pluginRow"), _undecoded("quotaLimits")
    permission_decision, holds_persons_words = _undecoded("permissionDecision"), _flag("holdsPersonsWords")
    rendered = property(lambda entry: Fields({"items": entry.raw.get("rendered")}))

    def __init__(self, raw: dict[str, Any]) -> None:
        self.raw, text = raw, Fields(raw).text
        self.type, self.uuid = text("type"), text("uuid")
        self.timestamp, self.version = text("timestamp"), text("version")

    @property
    def parent_uuid(self) -> str | None:
        parent = self.raw.get("parentUuid", "")
        return parent if isinstance(parent, str | None) else ""


def decode(line: bytes) -> list[TranscriptEntry | None]:
    """The entries on a line, with None in place of a damaged part."""
    found: list[Any] = []
    try:
        record = Fields.parse(line)
        for value in [record.raw] if record.raw else objects(line):
            found.append(PlainEntry(value) if isinstance(value, dict) else None)
    except (ValueError, RecursionError):
        found.append(None)
    return found


def objects(line: bytes) -> Iterator[object]:
    """The JSON values on a line, which can hold several. Anything after the last whole value raises a ValueError."""
    rest = line.decode(errors="replace").strip(SPACE)
    while rest:
        value, end = json.JSONDecoder().raw_decode(rest)
        yield value
        rest = rest[end:].lstrip(SPACE)


def size_attachment(entry: Any) -> tuple[str, int, int]:
    shown = entry.rendered.items("items")
    return entry.attachment.text("type"), len(str(entry.attachment.raw)), len(str(shown)) if shown else 0
