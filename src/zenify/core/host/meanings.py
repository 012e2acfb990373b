"""What transcript entries mean: which are prompts, what the model saw of them, and which counts can be trusted."""

from datetime import datetime
from functools import lru_cache

import msgspec

from zenify.core import media, tokens
from zenify.core.fields import Fields
from zenify.core.host import conversation, transcript
from zenify.core.host.entries import Block, Entry, Usage

FULL_OUTPUT_COUNTS_SINCE = (2, 1, 90)  # before it, most are too small even on a response's last line
LAST_SECOND = 32_503_680_000  # the year 3000; no platform's calendar fails before it

# Older hosts do not record how an attachment was shown. These are the kinds that reached the model.
SHOWN_ATTACHMENTS = {
    "agent_listing_delta",
    "deferred_tools_delta",
    "diagnostics",
    "directory",
    "edited_text_file",
    "file",
    "hook_additional_context",
    "mcp_instructions_delta",
    "nested_memory",
    "queued_command",
    "skill_listing",
    "task_reminder",
    "todo_reminder",
}


class _Attachment(msgspec.Struct, gc=False):
    type: object = None
    prompt: object = None


_decode_attachment = msgspec.json.Decoder(_Attachment).decode


def seconds(entry: Entry) -> float:
    """When it was written, in seconds since the epoch; 0 if it does not say."""
    try:
        moment = datetime.fromisoformat(entry.timestamp or "").timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
    return moment if 0 < moment < LAST_SECOND else 0


@lru_cache(maxsize=256)
def counts_all_output(version: str | None) -> bool:
    parts = (version or "").split(".")[:3]
    if not all(part.isdecimal() and len(part) < 9 for part in parts):
        return True
    return tuple(map(int, parts)) >= FULL_OUTPUT_COUNTS_SINCE


def context_of_passes(usage: Usage) -> int:
    return transcript.context_tokens(Fields(msgspec.to_builtins(usage)))


def advisor_passes(usage: Usage) -> list[Usage]:
    """Passes by a second model. The host bills them, though the request's own counts leave them out."""
    return [one for one in usage.iterations or () if one.type == "advisor_message"]


def is_prompt(entry: Entry, blocks: list[Block]) -> bool:
    content = [{"type": block.type, "text": block.text} for block in blocks]
    flags = {"isSidechain": entry.is_sidechain, "isMeta": entry.is_meta, "isCompactSummary": entry.is_compact_summary}
    return bool(conversation.prompt_text(Fields({"type": entry.type, "message": {"content": content}, **flags})))


def is_agent_report(words: str) -> bool:
    """A background subagent's report arrives as a notification, not as a tool result."""
    return words.startswith("<task-notification>") and "<result>" in words


def attachment(entry: Entry) -> tuple[int, str]:
    """About how many characters an attachment showed the model, and the words of a prompt that it delivered."""
    try:
        attached = _decode_attachment(entry.attachment)
    except (ValueError, RecursionError):
        return 0, ""
    words = attached.prompt if isinstance(attached.prompt, str) else ""
    if len(entry.rendered) > len("null"):
        return len(entry.rendered), words
    shown = isinstance(attached.type, str) and attached.type in SHOWN_ATTACHMENTS
    return (len(entry.attachment) if shown else 0), words


def media_tokens(block: Block, model: str) -> int:
    """An image is priced by its pixels, and a PDF by its pages."""
    source = Fields.parse(bytes(block.source))
    if source.text("type") == "text":
        return tokens.of_text(len(source.text("data")), model)
    data = source.text("data")
    return media.encoded_pdf_tokens(data) if block.type == "document" else media.encoded_image_tokens(data, model)


def image_file_bytes(entry: Entry) -> int:
    """The size on disk of the image that a Read returned, which the host may have scaled down."""
    read = Fields.parse(bytes(entry.tool_use_result))
    return read.child("file").count("originalSize") if read.text("type") == "image" else 0
