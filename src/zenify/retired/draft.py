"""`zenify.reports.draft`: a thread built from entries, where `ThreadBuilder` takes events."""

from collections.abc import Iterable

from zenify.core.host.transcript import rules, stream
from zenify.core.host.transcript.entries import TranscriptEntry
from zenify.core.host.transcript.events import MAIN, Event
from zenify.history.model import Thread
from zenify.history.thread_builder import ThreadBuilder


class Draft:
    def __init__(self, subagent: bool, relayed: bool, undated: float) -> None:
        self._builder = ThreadBuilder(subagent, relayed, undated)
        self._conversation = rules.Conversation(("", relayed) if subagent else MAIN, stream.size_attachment)

    def add_reply(self, entry: TranscriptEntry) -> None:
        self._add(self._conversation.reply(entry))

    def add_input(self, entry: TranscriptEntry) -> None:
        self._add(self._conversation.input(entry))

    def add_attachment(self, entry: TranscriptEntry) -> None:
        self._add(self._conversation.attachment(entry))

    def add_notice(self, entry: TranscriptEntry) -> None:
        self._add(self._conversation.notice(entry))

    def finish(self) -> list[Thread]:
        return self._builder.finish()

    def _add(self, events: Iterable[Event]) -> None:
        for event in events:
            ThreadBuilder.HANDLERS[type(event)](self._builder, event)
