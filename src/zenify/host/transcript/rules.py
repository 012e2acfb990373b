"""What entries mean: the one place where they become events, whichever decoder made them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from zenify.host.events import is_unattended
from zenify.host.transcript import SYNTHETIC_MODEL, authorship, counting, orders
from zenify.host.transcript.events import (
    MAIN,
    Attachment,
    Call,
    Compaction,
    FoldRequest,
    HostText,
    Media,
    Prompt,
    Reply,
    Result,
    Rewind,
    Shape,
    opened,
    seconds,
)

if TYPE_CHECKING:
    from zenify.host.transcript.entries import Block, TranscriptEntry
    from zenify.host.transcript.events import About, Event, Speaker, Stamp

    # A sizer takes an attachment, and returns its type, the size of its data, and the size of what the model was shown.
    Sizer = Callable[[TranscriptEntry], tuple[str, int, int]]

MEDIA = ("image", "document")
THINKING = ("thinking", "redacted_thinking")
SHAPE = "api-request-shape"
USAGE_ROWS = ("zenify.usage", "zenify-fold.usage")  # the mod names its rows after the plugin that it is in
QUESTION_TOOL = "AskUserQuestion"

# Older hosts do not record how an attachment was shown. These are the kinds that reached the model.
SHOWN_ATTACHMENTS = {
    "agent_listing_delta",
    "deferred_tools_delta",
    "diagnostics",
    "directory",
    "edited_text_file",
    "file",
    "hook_additional_context",
    "invoked_skills",
    "mcp_instructions_delta",
    "nested_memory",
    "queued_command",
    "skill_listing",
    "task_reminder",
    "todo_reminder",
}


class Speakers:
    """Hands each entry of a file to its agent's conversation, and fills in `about` on the way."""

    def __init__(self, about: About, sizer: Sizer) -> None:
        self.about, self.sizer = about, sizer
        self.main = Conversation(MAIN, sizer, about)
        self.others: dict[Speaker, Conversation] = {}

    def events(self, entries: Iterable[TranscriptEntry | None]) -> list[Event]:
        """The events of the file's next entries, in which None stands for a damaged line."""
        about, main = self.about, self.main
        found: list[Event] = []
        for entry in entries:
            if entry is None:
                about.damaged_lines += 1
                continue
            if not about.project:
                about.project, about.opened = entry.cwd or "", about.opened or seconds(entry.timestamp)
            if handle := HANDLERS.get(entry.type):
                about.session = entry.session_id or about.session
                if entry.is_sidechain or (entry.agent_id and entry.type == SHAPE):
                    found += handle(self._subagent((entry.agent_id or "", False)), entry)
                else:
                    about.folder, about.branch = entry.cwd or about.folder, entry.git_branch or about.branch
                    found += handle(main, entry)
            elif entry.custom_title or entry.ai_title:
                about.named = about.named or bool(entry.custom_title)
                about.title = entry.custom_title or (about.title if about.named else entry.ai_title) or ""
            elif not isinstance(data := entry.data or "", str) and not isinstance(inner := data.message or "", str):
                inner.version, inner.timestamp = entry.version, inner.timestamp or entry.timestamp
                if handle := HANDLERS.get(inner.type):
                    found += handle(self._subagent((data.agent_id or "", True)), inner)
        return found

    def _subagent(self, speaker: Speaker) -> Conversation:
        if speaker not in self.others:
            self.others[speaker] = Conversation(speaker, self.sizer, self.about)
        return self.others[speaker]


def without_rewound(happened: Iterable[Event]) -> list[Event]:
    """The events of one conversation, without those that the user rewound."""
    kept: list[Event] = []
    for event in happened:
        if type(event) is Rewind:
            while kept and kept.pop() is not event.prompts[0]:
                pass
        else:
            kept.append(event)
    return kept


class Conversation:
    """Turns one agent's entries into events.

    It keeps state, because forks and relays repeat entries, and a rewind leaves the withdrawn ones in the file.
    """

    def __init__(self, speaker: Speaker, sizer: Sizer, about: About) -> None:
        self.speaker, self.sizer, self.about = speaker, sizer, about
        self.seen: set[str] = set()
        self.tools: dict[str, str] = {}  # by call id
        # The prompts that have not been rewound, in order, by the id of each one's parent entry.
        self.prompts: dict[str | None, Prompt] = {}
        self.after_command = self.after_schedule = False
        self.unanswered: list[str] = []  # the prompts since the last reply
        self.refolded: list[str] = []  # the unanswered prompts at the last compaction, which a fold may write again

    def reply(self, entry: TranscriptEntry) -> list[Event]:
        message = entry.message
        if message is None or isinstance(message, str) or message.model == SYNTHETIC_MODEL:
            if (limit := opened(entry.quota_limits)).text("status") == "rejected":
                refusal = limit.text("rateLimitType"), limit.count("resetsAt"), seconds(entry.timestamp)
                self.about.refusals.append(refusal)
            return []
        stamp, usage, content = self._stamp(entry), message.usage, message.content
        if self.unanswered or self.refolded:
            self.unanswered, self.refolded = [], []
        key = message.id or entry.request_id or entry.uuid or ""
        counts = None if usage is None else counting.counts(usage, message.model)
        reply = Reply(stamp, key, counts, counting.counts_all_output(entry.version))
        reply.request_id = entry.request_ref or entry.request_id or ""
        if usage is not None and usage.iterations and len(usage.iterations) > 1:
            passes = [step for step in usage.iterations if step.type == "advisor_message"]  # billed, but not in `usage`
            reply.advice = tuple([counting.counts(step, step.model) for step in passes])
        found: list[Event] = [reply]
        if self._is_repeat(entry) or entry.copy_of in self.seen or not content:  # a repeat may have fuller counts
            return found
        if isinstance(content, str):
            reply.text = content
            return found
        for block in content:
            if block.type == "tool_use":
                call_id, tool = block.id or "", block.name or ""
                self.tools[call_id] = tool
                found.append(Call(stamp, call_id, tool, block.input))
                continue
            reply.text += block.text or ""
            if block.type in THINKING:
                reply.thinking_chars += len(block.thinking) or 1
        return found

    def input(self, entry: TranscriptEntry) -> list[Event]:
        message = entry.message
        if message is None or isinstance(message, str) or self._is_repeat(entry):
            return []
        stamp, content = self._stamp(entry), message.content
        if not isinstance(content, list):
            return self._words(entry, stamp, [content or ""], [])
        found: list[Event] = []
        for block in content:
            if block.type == "tool_result":
                found += self._result(entry, stamp, block)
        if found and len(content) == 1:
            return found
        parts = [block.text for block in content if block.text]
        if not found:
            return self._words(entry, stamp, parts, [block for block in content if block.type in MEDIA])
        is_new = not (entry.is_meta or entry.copy_of in self.seen)
        if words := is_new and authorship.words_beside_result(parts, opened(entry.permission_decision)):
            return [*found, Prompt(stamp, "queued", words, sum(map(len, parts)))]
        return found + [HostText(stamp, "other", part) for part in parts]

    def _result(self, entry: TranscriptEntry, stamp: Stamp, block: Block) -> list[Event]:
        content, call_id = block.content, block.tool_use_id or ""
        result = Result(stamp, call_id, "", block.is_error or False, entry.tool_use_result)
        if isinstance(content, str):
            result.text = content
        elif isinstance(content, list):
            result.text = "".join([part.text or "" for part in content])
            result.media = [part for part in content if part.type in MEDIA]
        tool, said = self.tools.get(call_id, "mcp__"), ""
        result.decision = entry.permission_decision
        # An MCP server's error could imitate the wording of a refusal.
        is_worded = result.failed and result.text.startswith(authorship.REFUSAL_OPENING) and tool[:5] != "mcp__"
        if is_worded or (entry.holds_persons_words and result.refusal == authorship.DECLINED):
            said = authorship.words_of_refusal(result.text)
        elif tool == QUESTION_TOOL:
            said = authorship.answers(result.record)
        return [result, Prompt(stamp, "answer", said, 0)] if said and entry.copy_of not in self.seen else [result]

    def _words(self, entry: TranscriptEntry, stamp: Stamp, parts: list[str], media: list[Block]) -> list[Event]:
        whole = "".join(parts)
        found: list[Event] = [*self._rewind(entry, entry.parent_uuid), *(Media(stamp, block) for block in media)]
        kind, self.after_command = self._kind(entry, whole), whole.startswith(authorship.COMMAND_OPENINGS[0])
        if kind == "summary" and (record := authorship.folds_record(whole)):
            kind, whole = "mod", record
        origin = opened(entry.origin).text("kind")
        if self.after_schedule and entry.is_meta:
            origin = orders.SCHEDULE
        self.after_schedule = False
        words = "" if kind else authorship.users_words(parts, origin)
        if not words and (kind or parts or not media):
            kind = kind or authorship.host_kind(whole)
            return [*found, HostText(stamp, kind, whole, entry.source_call or "", origin)]
        words = "\n".join(filter(None, [*(f"[{block.type}]" for block in media), words]))
        if self._is_refolded(words) or entry.copy_of in self.seen:
            if self.prompts and self.prompts[last := next(reversed(self.prompts))].text == words:
                self.prompts[entry.parent_uuid] = self.prompts.pop(last)  # a rewind now goes back to the copy
            return [*found, HostText(stamp, "other", whole)]
        unattended = is_unattended(entry.entrypoint or "")
        prompt = Prompt(stamp, "typed" if self.speaker == MAIN else "brief", words, len(whole), unattended)
        prompt.selection = authorship.selection(parts)
        if self._is_chained(entry, entry.parent_uuid):
            self.prompts[entry.parent_uuid] = prompt
        return [*found, prompt]

    def _kind(self, entry: TranscriptEntry, words: str) -> str:
        """The kind of host text that the entry's own flags mark it as, or an empty string if they do not."""
        if entry.is_compact_summary:
            return "summary"
        if entry.source_call or (entry.is_meta and (self.after_command or words.startswith(authorship.SKILL_OPENING))):
            return "skill"
        if entry.row_source == "hook":
            return "mod"
        return authorship.host_kind(words) if entry.is_meta else ""

    def attachment(self, entry: TranscriptEntry) -> list[Event]:
        if self._is_repeat(entry):
            return []
        stamp, (kind, data_chars, shown_chars) = self._stamp(entry), self.sizer(entry)
        chars = shown_chars or (data_chars if kind in SHOWN_ATTACHMENTS else 0)
        if kind != "queued_command":
            return [Attachment(stamp, kind, chars, entry.attachment, entry.rendered)]
        queued = opened(entry.attachment)
        parts = list(filter(None, [queued.text("prompt"), *(part.text("text") for part in queued.children("prompt"))]))
        is_prompt = queued.text("commandMode") == "prompt" and not queued.flag("isMeta")
        origin = queued.child("origin").text("kind")
        words = authorship.users_words(parts, origin) if is_prompt else ""
        if words and not self._is_refolded(words):
            return [Prompt(stamp, "queued", words, chars)]
        delivered = HostText(stamp, authorship.host_kind("".join(parts)), "".join(parts), origin=origin)
        delivered.chars = delivered.chars if delivered.kind == "report" else chars
        return [delivered]

    def notice(self, entry: TranscriptEntry) -> list[Event]:
        self.after_schedule = self.after_schedule or entry.subtype == "scheduled_task_fire"
        if entry.subtype == "local_command" and not self._is_repeat(entry):
            return self._rewind(entry, entry.parent_uuid)
        if entry.subtype == "informational" and (row := opened(entry.plugin_row)).text("name") in USAGE_ROWS:
            data = row.child("data")
            if (purpose := data.text("purpose")) == "rewind":  # the mod writes a row then, so that the file shows it
                return [] if self._is_repeat(entry) else self._rewind(entry, entry.parent_uuid)
            request = FoldRequest(self._stamp(entry), purpose, counting.of_mods_row(data), data.text("notes"))
            return [] if self._is_repeat(entry) or entry.copy_of in self.seen else [request]
        if entry.subtype != "compact_boundary" or self._is_repeat(entry):
            return []
        about = opened(entry.compact_metadata)
        is_partial = "messagesSummarized" in about.raw  # the rewind menu offers this, but it takes nothing back
        rewind = self._rewind(entry, entry.logical_parent_uuid) if entry.logical_parent_uuid and not is_partial else []
        self.prompts.pop(None, None)  # the chain of parents starts again here, which is no rewind
        self.refolded, self.unanswered = self.unanswered, []
        return [*rewind, Compaction(self._stamp(entry), about)]

    def shape(self, entry: TranscriptEntry) -> list[Event]:
        return [Shape(self._stamp(entry), entry.shape)]

    def _rewind(self, entry: TranscriptEntry, parent: str | None) -> list[Event]:
        """The rewind that this entry reveals, if any.

        The host writes nothing at a rewind, but the next entry typed has the same parent as the withdrawn prompt.
        """
        if parent not in self.prompts or not self._is_chained(entry, parent):
            return []
        withdrawn = list(self.prompts)[list(self.prompts).index(parent) :]
        return [Rewind(self._stamp(entry), [self.prompts.pop(key) for key in withdrawn])]

    def _is_chained(self, entry: TranscriptEntry, parent: str | None) -> bool:
        """Whether the entry has a known place in the main conversation.

        A parent of None marks the first entry. An empty one means that the field was absent, which says nothing.
        """
        return self.speaker == MAIN and bool(entry.uuid) and parent != ""

    def _stamp(self, entry: TranscriptEntry) -> Stamp:
        return entry.uuid or "", entry.timestamp or "", self.speaker

    def _is_refolded(self, words: str) -> bool:
        self.unanswered.append(words)
        return words in self.refolded

    def _is_repeat(self, entry: TranscriptEntry) -> bool:
        if entry.uuid in self.seen:
            return True
        if entry.uuid:
            self.seen.add(entry.uuid)
        return False


HANDLERS: dict[str | None, Callable[[Conversation, TranscriptEntry], list[Event]]] = {
    "assistant": Conversation.reply,
    "user": Conversation.input,
    "attachment": Conversation.attachment,
    "system": Conversation.notice,
    SHAPE: Conversation.shape,
}
