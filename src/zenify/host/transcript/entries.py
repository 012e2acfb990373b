"""The fields of a transcript's line that zenify reads.

`stream` decodes into these classes. `plain` gives its own classes the same attributes, so the hooks' modules import
this one only for annotations, and never load msgspec.
"""

from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

MAX_TOKENS = 10**10  # in one count of one request; the largest window is 10**6

Count = Annotated[int, Meta(ge=0, le=MAX_TOKENS)] | None

ABSENT = Raw(b"null")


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
    thinking: Raw = ABSENT
    id: str | None = None
    name: str | None = None
    input: Raw = ABSENT
    tool_use_id: str | None = None
    content: "str | list[Block] | Block | None" = None
    source: Raw = ABSENT
    is_error: bool | None = None


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: Usage | None = None
    content: str | list[Block] | None = None


class Progress(Struct, gc=False, rename="camel"):
    """A subagent's entry in its parent's file. Versions 2.1.12 to 2.1.50 relay them so, and sometimes keep no other."""

    agent_id: str | None = None
    message: "TranscriptEntry | str | None" = None


class TranscriptEntry(Struct, gc=False, rename="camel"):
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
    source_call: str | None = msgspec.field(default=None, name="sourceToolUseID")  # the call that loaded a skill
    message: Message | str | None = None
    data: Progress | str | None = None
    attachment: Raw = ABSENT
    rendered: Raw = ABSENT
    tool_use_result: Raw = ABSENT
    parent_uuid: str | None = ""
    logical_parent_uuid: str | None = None
    git_branch: str | None = None
    row_source: str | None = None
    ai_title: str | None = None
    custom_title: str | None = None
    origin: Raw = ABSENT
    compact_metadata: Raw = ABSENT
    request_ref: str | None = None
    shape: Raw = ABSENT
    copy_of: str | None = None  # the entry that a compaction has written again as this one
    plugin_row: Raw = ABSENT
    quota_limits: Raw = ABSENT  # on the reply by which the host says that a plan's limit is reached
    permission_decision: Raw = ABSENT
    holds_persons_words: bool | None = None
