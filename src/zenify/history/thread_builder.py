"""One thread while it is being read. Events come out of order, so results are matched at the end."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, ClassVar

from zenify.core import tokens
from zenify.core.host import tools
from zenify.core.host.transcript import calls, events, stream
from zenify.history import calibration, residency
from zenify.history.calibration import Gap
from zenify.history.model import Request, Result, Thread

UNKNOWN = "unknown"


class ThreadBuilder:
    def __init__(self, subagent: bool, relayed: bool, undated: float) -> None:
        self.thread = Thread(subagent, relayed, [], [])
        self.undated = undated
        self.places: dict[str, int] = {}  # of requests, by id
        self.place: int | None = None  # of the request whose calls come next
        self.gaps = [Gap()]  # one before each request, and one after the last
        self.calls: dict[str, tuple[int, str, str, bool]] = {}  # the request's place, and `calls.describe`
        self.results: dict[object, Result] = {}
        self.advice: dict[str, Request] = {}
        self.opened: dict[events.Prompt, Gap] = {}  # where each prompt opened a turn
        self.unattended: set[bool] = set()

    def on_reply(self, reply: events.Reply) -> None:
        """One response is written as several entries. It counts once, at its highest output."""
        self.place, counts, requests = None, reply.counts, self.thread.requests
        if counts is None:
            return
        key = reply.key or f"{reply.stamp[1]} {self.undated} {len(requests)}"
        place = self.places.get(key)
        if place is None:
            if not (counts.context or counts.output):
                return
            place = self.places[key] = len(requests)
            requests.append(_request(key, reply.time or (requests[-1].time if requests else self.undated), counts))
            self.gaps.append(Gap(output_counted=reply.output_counted))
        elif counts.output > requests[place].output:
            requests[place] = _request(key, requests[place].time, counts)
        for number, advice in enumerate(reply.advice):
            self.advice[f"{key}/{number}"] = _request(f"{key}/{number}", requests[place].time, advice)
        self.place = place
        self.gaps[place + 1].reply_chars += len(reply.text) + reply.thinking_chars

    def on_call(self, call: events.Call) -> None:
        if self.place is not None and call.call_id not in self.calls:
            gap, (chars, target, whole_pdf) = self.gaps[self.place + 1], calls.summarise(call)
            self.calls[call.call_id] = (self.place, call.tool or UNKNOWN, target, whole_pdf)
            gap.reply_chars += chars
            gap.only_task_list = gap.only_task_list is not False and call.tool in calls.TASK_LIST_TOOLS

    def on_result(self, event: events.Result) -> None:
        result = self._result(event.text)
        if event.media:
            model = self.thread.requests[-1].model if self.thread.requests else ""
            result.media_tokens = sum([stream.media_tokens(block, model) for block in event.media])
            result.image_file_bytes = event.image_file_bytes
        self.results.setdefault(event.call_id or object(), result)

    def on_prompt(self, prompt: events.Prompt) -> None:
        gap = self.gaps[-1]
        gap.other_chars += prompt.chars
        if prompt.kind == "typed":
            gap.prompt, self.opened[prompt] = True, gap
            self.unattended.add(prompt.unattended)

    def on_rewind(self, rewind: events.Rewind) -> None:
        for prompt in rewind.prompts:
            self.opened.pop(prompt).prompt = False

    def on_host_text(self, text: events.HostText) -> None:
        if text.kind == "media":
            self.gaps[-1].has_media = True
        elif text.call_id and (called := self.results.get(text.call_id)):
            called.chars += text.chars  # not its bytes, which are those that the meter sees
        elif text.kind == "report":
            report = self.results[object()] = self._result(text.text)
            report.tool = tools.AGENT_TOOLS[0]
        else:
            self.gaps[-1].other_chars += text.chars

    def on_compaction(self, _compaction: events.Compaction) -> None:
        self.thread.compactions += 1
        self.gaps[-1].compaction, self.gaps[-1].other_chars = True, 0

    HANDLERS: ClassVar[dict[type[events.Event], Callable[["ThreadBuilder", Any], None]]] = {
        events.Reply: on_reply,
        events.Call: on_call,
        events.Result: on_result,
        events.Prompt: on_prompt,
        events.Rewind: on_rewind,
        events.HostText: on_host_text,
        events.Attachment: on_host_text,
        events.Compaction: on_compaction,
    }

    def _result(self, words: str) -> Result:
        place = len(self.thread.requests)
        return Result(UNKNOWN, "", place, place, len(words), len(words if words.isascii() else words.encode()))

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
        thread.unattended = self.unattended == {True}
        if last.compaction:
            thread.summary_tokens = tokens.of_text(last.other_chars, thread.requests[-1].model)
        calibration.measure(thread, self.gaps)
        residency.follow(thread)
        return [thread, *(Thread(True, thread.relayed, [request], []) for request in self.advice.values())]


def _request(key: str, time: float, counts: events.Counts) -> Request:
    prompt = counts.input, counts.write_5m, counts.write_1h, counts.cache_read
    return Request(key, time, counts.model or UNKNOWN, counts.fast, *prompt, counts.output, counts.context)
