"""One thread while it is being read. Entries come repeated and out of order, so results are matched at the end."""

from collections.abc import Callable
from operator import attrgetter
from typing import ClassVar

from zenify.core import tokens
from zenify.core.host import calls, events, meanings, tools, transcript
from zenify.core.host.entries import Block, Entry, Message, Usage
from zenify.history import calibration, residency
from zenify.history.calibration import Gap
from zenify.history.model import Request, Result, Thread

UNKNOWN = "unknown"
MEDIA = ("image", "document")


class ThreadBuilder:
    def __init__(self, subagent: bool, relayed: bool, undated: float) -> None:
        self.thread = Thread(subagent, relayed, [], [])
        self.undated = undated
        self.places: dict[str, int] = {}  # of requests, by id
        self.gaps = [Gap()]  # one before each request, and one after the last
        self.calls: dict[str | None, tuple[int, str, str, bool]] = {}  # the request's place, and `calls.describe`
        self.results: dict[object, Result] = {}
        self.advice: dict[str, Request] = {}
        self.seen: set[str] = set()
        self.entrypoints: set[str | None] = set()

    def add_reply(self, entry: Entry) -> None:
        """One response is written as several entries. It counts once, at its highest output."""
        message = entry.message
        if type(message) is not Message or not (usage := message.usage) or message.model == transcript.SYNTHETIC_MODEL:
            return
        requests = self.thread.requests
        key = message.id or entry.request_id or entry.uuid or f"{entry.timestamp} {self.undated} {len(requests)}"
        place = self.places.get(key)
        if place is None:
            time = meanings.seconds(entry) or (requests[-1].time if requests else self.undated)
            request = _request(key, time, message.model, usage)
            if not (request.context or request.output):
                return
            place = self.places[key] = len(requests)
            requests.append(request)
            self.gaps.append(Gap(output_counted=meanings.counts_all_output(entry.version)))
        elif (usage.output_tokens or 0) > requests[place].output:
            requests[place] = _request(key, requests[place].time, message.model, usage)
        if usage.iterations and len(usage.iterations) > 1:
            for number, advice in enumerate(meanings.advisor_passes(usage)):
                self.advice[f"{key}/{number}"] = _request(f"{key}/{number}", requests[place].time, advice.model, advice)
        if type(message.content) is list:
            self._add_output(message.content, place)

    def _add_output(self, blocks: list[Block], place: int) -> None:
        gap = self.gaps[place + 1]
        for block in blocks:
            if block.type != "tool_use":
                gap.reply_chars += len(block.text or block.thinking)
            elif block.id not in self.calls:
                tool = block.name or UNKNOWN
                self.calls[block.id] = (place, tool, *calls.describe(tool, block.input))
                gap.reply_chars += len(block.input)
                gap.only_task_list = gap.only_task_list is not False and tool in calls.TASK_LIST_TOOLS

    def add_input(self, entry: Entry) -> None:
        if type(entry.message) is not Message or self._is_repeat(entry):
            return
        blocks, gap = _blocks(entry.message.content), self.gaps[-1]
        for block in blocks:
            if block.type == "tool_result":
                self.results.setdefault(block.tool_use_id or object(), self._result(block.content, entry))
            elif block.type in MEDIA:
                gap.has_media = True
            elif entry.source_call and (called := self.results.get(entry.source_call)):
                called.chars += len(block.text or "")  # not its bytes, which are those that the meter sees
            elif not self._add_report(block.text or "", entry):
                gap.other_chars += len(block.text or "")
        if blocks and blocks[0].type != "tool_result" and meanings.is_prompt(entry, blocks):
            gap.prompt = True
            self.entrypoints.add(entry.entrypoint)

    def add_attachment(self, entry: Entry) -> None:
        chars, words = meanings.attachment(entry)
        if chars and not self._is_repeat(entry) and not self._add_report(words, entry):
            self.gaps[-1].other_chars += chars

    def add_notice(self, entry: Entry) -> None:
        if entry.subtype == "compact_boundary" and not self._is_repeat(entry):
            self.thread.compactions += 1
            self.gaps[-1].compaction, self.gaps[-1].other_chars = True, 0

    HANDLERS: ClassVar[dict[str | None, Callable[["ThreadBuilder", Entry], None]]] = {
        "assistant": add_reply,
        "user": add_input,
        "attachment": add_attachment,
        "system": add_notice,
    }

    def _is_repeat(self, entry: Entry) -> bool:
        repeat = entry.uuid in self.seen
        if entry.uuid:
            self.seen.add(entry.uuid)
        return repeat

    def _add_report(self, words: str, entry: Entry) -> bool:
        if is_report := meanings.is_agent_report(words):
            report = self.results[object()] = self._result(words, entry)
            report.tool = tools.AGENT_TOOLS[0]
        return is_report

    def _result(self, content: str | list[Block] | Block | None, entry: Entry) -> Result:
        place = len(self.thread.requests)
        words = content if type(content) is str else "".join([block.text or "" for block in _blocks(content)])
        result = Result(UNKNOWN, "", place, place, len(words), len(words if words.isascii() else words.encode()))
        if type(content) is list and (shown := [block for block in content if block.type in MEDIA]):
            model = self.thread.requests[-1].model if place else ""
            result.media_tokens = sum([meanings.media_tokens(block, model) for block in shown])
            result.image_file_bytes = meanings.image_file_bytes(entry)
        return result

    def finish(self) -> list[Thread]:
        """The thread, measured, and one more for each time that it consulted an advisor model."""
        thread, last = self.thread, self.gaps[-1]
        if not thread.requests:
            return []
        for key, result in self.results.items():
            if type(key) is str and (call := self.calls.get(key)):
                place, result.tool, result.target, result.whole_pdf = call
                if result.entered <= place:
                    result.entered = place + 1
        thread.results = sorted(self.results.values(), key=attrgetter("entered"))
        for request, before, after in zip(thread.requests, self.gaps, self.gaps[1:], strict=False):
            request.after_prompt, request.after_compaction = before.prompt, before.compaction
            request.only_task_list = after.only_task_list is True
        thread.unattended = self.entrypoints == {events.UNATTENDED_ENTRYPOINT}
        if last.compaction:
            thread.summary_tokens = tokens.of_text(last.other_chars, thread.requests[-1].model)
        calibration.measure(thread, self.gaps)
        residency.follow(thread)
        return [thread, *(Thread(True, thread.relayed, [request], []) for request in self.advice.values())]


def _blocks(content: str | list[Block] | Block | None) -> list[Block]:
    if isinstance(content, list):
        return content
    return [Block("text", content)] if isinstance(content, str) else []


def _request(key: str, time: float, model: str | None, usage: Usage) -> Request:
    plain, read = usage.input_tokens or 0, usage.cache_read_input_tokens or 0
    written = usage.cache_creation_input_tokens or 0
    for_an_hour = min(usage.cache_creation.ephemeral_1h_input_tokens or 0, written) if usage.cache_creation else 0
    several_passes = usage.iterations and len(usage.iterations) > 1
    context = meanings.context_of_passes(usage) if several_passes else plain + written + read
    fast, output = usage.speed == "fast", usage.output_tokens or 0
    return Request(key, time, model or UNKNOWN, fast, plain, written - for_an_hour, for_an_hour, read, output, context)
