"""`zenify.core.host.meanings`, as far as it has no new home of its own."""

import msgspec

from zenify.core.host.transcript import events, rules, stream
from zenify.core.host.transcript.entries import Block, Message, TranscriptEntry


def seconds(entry: TranscriptEntry) -> float:
    return events.seconds(entry.timestamp)


def is_prompt(entry: TranscriptEntry, blocks: list[Block]) -> bool:
    with_blocks = msgspec.structs.replace(entry, message=Message(content=blocks))
    happened = rules.events([with_blocks], events.About(), stream.size_attachment)
    return any(type(event) is events.Prompt and event.kind == "typed" for event in happened)


def attachment(entry: TranscriptEntry) -> tuple[int, str]:
    kind, data_chars, shown_chars = stream.size_attachment(entry)
    chars = shown_chars or (data_chars if kind in rules.SHOWN_ATTACHMENTS else 0)
    return chars, events.opened(entry.attachment).text("prompt")


def image_file_bytes(entry: TranscriptEntry) -> int:
    return events.Result(("", "", events.MAIN), "", "", False, entry.tool_use_result).image_file_bytes
