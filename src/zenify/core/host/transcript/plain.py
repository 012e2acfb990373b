"""The decoder that hooks use, with no third-party module. It gives entries the attributes of `stream.Entry`."""

from __future__ import annotations

from zenify.core import fastjson
from zenify.core.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from zenify.core.host.transcript import stream

SPACE = " \t\r\n\ufeff"


class Usage:
    def __init__(self, raw: Fields) -> None:
        self.input_tokens, self.output_tokens = raw.count("input_tokens"), raw.count("output_tokens")
        self.cache_creation_input_tokens = raw.count("cache_creation_input_tokens")
        self.cache_read_input_tokens = raw.count("cache_read_input_tokens")
        self.ephemeral_1h_input_tokens = raw.child("cache_creation").count("ephemeral_1h_input_tokens")
        self.web_search_requests = raw.child("server_tool_use").count("web_search_requests")
        self.cache_creation = self.server_tool_use = self
        self.inference_geo = raw.text("inference_geo")
        self.speed, self.type, self.model = raw.text("speed"), raw.text("type"), raw.text("model")
        self.iterations = list(map(Usage, raw.children("iterations")))


class Block:
    def __init__(self, raw: Fields) -> None:
        self.type, self.text, self.thinking = raw.text("type"), raw.text("text"), raw.text("thinking")
        self.id, self.name, self.input = raw.text("id"), raw.text("name"), raw.child("input")
        self.tool_use_id, self.is_error, self.content = raw.text("tool_use_id"), raw.flag("is_error"), _content(raw)
        self.source = raw.child("source")


class Message:
    def __init__(self, raw: Fields) -> None:
        self.id, self.model, self.content = raw.text("id"), raw.text("model"), _content(raw)
        self.usage = Usage(usage) if (usage := raw.child("usage")).raw else None


class Progress:
    def __init__(self, raw: Fields) -> None:
        self.agent_id, self.message = raw.text("agentId"), Entry(raw.child("message"))


class Entry:
    def __init__(self, raw: Fields) -> None:
        text, child = raw.text, raw.child
        self.type, self.subtype, self.uuid = text("type"), text("subtype"), text("uuid")
        self.parent_uuid = None if raw.raw.get("parentUuid", "") is None else text("parentUuid")
        self.logical_parent_uuid, self.timestamp = text("logicalParentUuid"), text("timestamp")
        self.session_id, self.request_id, self.agent_id = text("sessionId"), text("requestId"), text("agentId")
        self.cwd, self.git_branch, self.version = text("cwd"), text("gitBranch"), text("version")
        self.entrypoint, self.row_source = text("entrypoint"), text("rowSource")
        self.ai_title, self.custom_title = text("aiTitle"), text("customTitle")
        self.is_sidechain, self.is_meta = raw.flag("isSidechain"), raw.flag("isMeta")
        self.is_compact_summary, self.source_call = raw.flag("isCompactSummary"), text("sourceToolUseID")
        self.message = Message(message) if (message := child("message")).raw else None
        self.data = Progress(data) if (data := child("data")).child("message").raw else None
        self.origin, self.compact_metadata = child("origin"), child("compactMetadata")
        self.attachment, self.rendered = child("attachment"), Fields({"items": raw.items("rendered")})
        self.tool_use_result, self.request_ref, self.shape = child("toolUseResult"), text("requestRef"), child("shape")


def _content(raw: Fields) -> str | list[Block]:
    return raw.text("content") or list(map(Block, raw.children("content")))


def decode(line: bytes) -> list[stream.Entry | None]:
    """The entries on a line, with None where it is damaged."""
    found: list[Any] = []
    try:
        record = Fields.parse(line)
        for value in [record.raw] if record.raw else objects(line):
            found.append(Entry(Fields(value)) if isinstance(value, dict) else None)
    except (ValueError, RecursionError):
        found.append(None)
    return found


def objects(line: bytes) -> Iterator[object]:
    """A line can hold several. What follows the last whole one is a ValueError."""
    import json

    rest = line.decode(errors="replace").strip(SPACE)
    while rest:
        value, end = json.JSONDecoder().raw_decode(rest)
        yield value
        rest = rest[end:].lstrip(SPACE)


def size_attachment(entry: Any) -> tuple[str, int, int]:
    shown = entry.rendered.items("items")
    return entry.attachment.text("type"), len(fastjson.dumps(entry.attachment.raw)), len(str(shown)) if shown else 0
