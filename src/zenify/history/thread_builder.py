"""One thread while it is being read. Events come out of order, so results are matched at the end."""

from collections.abc import Callable
from operator import attrgetter, sub
from typing import Any, ClassVar

from zenify.core import tokens
from zenify.history import apportion, calibration, model, own_text, parts, residency
from zenify.history.calibration import Gap
from zenify.history.model import COMPACTION, FOLD, HANDOFF, UNDO, WARM, FoldLink, Request, Restart, SizedResult, Thread
from zenify.history.request_list import UNKNOWN, RequestList, from_counts
from zenify.host import tools
from zenify.host.transcript import calls, events, prefix, stream

ASKED_TOOLS = (*tools.AGENT_TOOLS, "WebSearch")  # their results say more than their text
LISTINGS = {  # by attachment: the thread's field, and what fills it
    "deferred_tools_delta": (attrgetter("deferred_tools"), prefix.added),
    "skill_listing": (attrgetter("listed_skills"), prefix.listed_skills),
    "mcp_instructions_delta": (attrgetter("mcp_instructions"), prefix.added),
    "instructions": (attrgetter("instruction_files"), prefix.instruction_files),
}

Called = tuple[int, str, str, bool, bool]  # the request's place, the tool, and the rest of `calls.describe`


class ThreadBuilder:
    def __init__(self, subagent: bool, relayed: bool, undated: float, agent: str = "") -> None:
        self.requests = RequestList(undated)
        self.thread = Thread(subagent, relayed, self.requests.requests, [], agent=agent)
        self.own_requests: dict[bool, list[Request]] = {}  # the mod's, by whether they only renew the cache
        self.place: int | None = None  # the place of the request whose calls come next
        self.gaps = [Gap()]  # one before each request, and one after the last
        self.calls: dict[object, Called] = {}
        self.results: dict[object, SizedResult] = {}
        # The results of ASKED_TOOLS, and those whose call is still to come.
        self.asked: list[tuple[events.Result, Called | None]] = []
        self.opened: dict[events.Prompt, int] = {}  # the place at which each prompt opened a turn
        self.unattended: set[bool] = set()
        self.shape: events.Shape | None = None  # the first request's
        self.typed = ""  # the latest prompt
        self.record_seconds: float | None = None  # how long our hook took to write a hand-off's record

    def on_reply(self, reply: events.Reply) -> None:
        place = self.place = self.requests.add(reply)
        if place is None:
            return
        if place + 1 == len(self.gaps):
            self.gaps.append(Gap(reply.output_counted))
        if reply.text:
            self._add_output(place, parts.REPLIES, len(reply.text))
        if reply.thinking_chars:
            self._add_output(place, parts.THINKING, reply.thinking_chars)

    def on_call(self, call: events.Call) -> None:
        place = self.place
        if place is None or (call.call_id in self.calls and self._is_repeat(call.call_id, place)):
            return
        tool, (chars, target, whole_pdf, commits) = call.tool or UNKNOWN, calls.describe(call)
        self.calls[call.call_id] = (place, tool, target, whole_pdf, commits)
        gap = self._add_output(place, parts.of_inputs(tool), chars)
        gap.only_task_list = gap.only_task_list is not False and tool in tools.TASK_LIST_TOOLS
        if tool == "Skill":
            self._use_skills(prefix.used_skills(call))

    def on_result(self, event: events.Result) -> None:
        self.requests.answered = len(self.thread.requests)
        result = self._result(event.text)
        if event.media:
            result.media_tokens = sum([stream.media_tokens(block, self._model()) for block in event.media])
            result.image_file_bytes = event.image_file_bytes
        if self.results.setdefault(event.call_id or object(), result) is not result:  # a fold writes it again
            self.gaps[-1].kept_chars += result.chars
        elif event.failed:
            result.failed = True
            result.denied_image_tokens = own_text.denied_image_tokens(event.text, self._model())
        elif (call := self.calls.get(event.call_id)) is None or call[1] in ASKED_TOOLS:
            self.asked.append((event, call))

    def on_prompt(self, prompt: events.Prompt) -> None:
        gap, self.typed = self._add_other(parts.PROMPTS, prompt.chars), prompt.text
        if prompt.kind in ("typed", "brief"):
            self.requests.prompt = prompt
        if prompt.kind == "typed":
            gap.prompt, self.opened[prompt] = True, len(self.thread.requests)
            self.unattended.add(prompt.unattended)

    def on_rewind(self, rewind: events.Rewind) -> None:
        last = self.gaps[-1]
        for place in [self.opened.pop(prompt) for prompt in reversed(rewind.prompts) if prompt in self.opened]:
            self.gaps[place].prompt = False
            last.others, last.pasted_tokens = {}, 0
            if place < len(self.thread.requests):
                last.rewinds_to = place

    def on_media(self, media: events.Media) -> None:
        self.gaps[-1].has_media = True
        self.gaps[-1].pasted_tokens += stream.media_tokens(media.block, self._model())

    def on_host_text(self, text: events.HostText) -> None:
        if text.call_id and (called := self.results.get(text.call_id)):
            called.chars += text.chars  # its bytes stay as the meter counted them
        elif text.kind == "report":
            self.requests.answered = len(self.thread.requests)
            report = self.results[object()] = self._result(text.text)
            report.tool = tools.AGENT_TOOLS[0]
        elif text.kind == "mod" and text.text.startswith(own_text.MARK):
            self._add_other(parts.RESTORED if text.text.startswith(own_text.RESTORED) else parts.OWN, text.chars)
            if self.gaps[-1].compaction:
                self._name_restart(text.text)
        else:
            self._add_other(parts.of_host_text(text.kind), text.chars)
            if text.kind == "skill" and self.typed.startswith("/"):
                self._use_skills([self.typed.split()[0][1:]])
                self.typed = ""

    def on_attachment(self, attachment: events.Attachment) -> None:
        kind, chars = attachment.kind, attachment.chars
        if kind == "hook_additional_context":
            chars -= self._add_own_texts(attachment)
        elif kind == "hook_success" and not self.thread.requests:  # it comes before the text that the hook added
            if own_text.HANDOFF_RECORD in attachment.data.text("stdout"):
                self.record_seconds = attachment.data.count("durationMs") / 1000 or None
        elif kind == "invoked_skills":
            self._use_skills(prefix.used_skills(attachment))
        elif kind in LISTINGS:
            if kind == "skill_listing":
                self.thread.skill_tails = prefix.skill_tails(attachment) | self.thread.skill_tails
            field, measure = LISTINGS[kind]
            sizes = measure(attachment)
            field(self.thread).update(sizes | field(self.thread))
            chars = chars if attachment.is_rendered else sum(sizes.values()) or chars  # its data has each name twice
        if chars:
            self._add_other(parts.of_host_text(kind), chars)

    def on_shape(self, shape: events.Shape) -> None:
        if not self.thread.requests:
            self.shape = shape

    def on_compaction(self, compaction: events.Compaction) -> None:
        thread, gap = self.thread, self.gaps[-1]
        place = len(thread.requests)
        thread.compactions += 1
        gap.compaction, gap.other_chars, gap.others, gap.pasted_tokens, gap.kept_chars = True, 0, {}, 0, 0
        if compaction.keeps_last_round:
            arrived = [result.chars for result in self.results.values() if result.entered == place]
            gap.kept_chars = gap.reply_chars + sum(arrived)
        before = compaction.before_tokens or (thread.requests[-1].context if place else None)
        restart = Restart(COMPACTION, place, self.requests.time_of(compaction), compaction.seconds or None, before)
        restart.manual = compaction.trigger == "manual"
        thread.restarts.append(restart)

    def on_fold_request(self, event: events.FoldRequest) -> None:
        if event.counts.context or event.counts.output:
            time, links = self.requests.time_of(event), self.thread.fold_links
            key = event.id or f"{event.purpose} {time} {len(links)}"
            self.own_requests.setdefault(event.purpose == WARM, []).append(from_counts(key, time, event.counts))
            links.append(FoldLink(key, event.purpose, len(self.thread.requests)))

    HANDLERS: ClassVar[dict[type[events.Event], Callable[["ThreadBuilder", Any], None]]] = {
        events.Reply: on_reply,
        events.Call: on_call,
        events.Result: on_result,
        events.Prompt: on_prompt,
        events.Rewind: on_rewind,
        events.Media: on_media,
        events.HostText: on_host_text,
        events.Attachment: on_attachment,
        events.Shape: on_shape,
        events.Compaction: on_compaction,
        events.FoldRequest: on_fold_request,
    }

    def _name_restart(self, words: str) -> None:
        """Our first text after a boundary says what it was. After that, an undo can bring back an old record."""
        restart = self.thread.restarts[-1]
        if restart.kind == COMPACTION and words.startswith(own_text.FOLD_RECORD):
            restart.kind = FOLD
        elif restart.kind == COMPACTION and words.startswith(own_text.UNDO):
            restart.kind = UNDO
            self.thread.compactions -= 1

    def _is_repeat(self, call_id: str, place: int) -> bool:
        """Whether a call whose id is known repeats the earlier one.

        Some gateways number each reply's calls from one. The call is then new, and the earlier one and its result get
        another key.
        """
        if self.calls[call_id][0] == place:
            return bool(call_id)
        self.calls[key := object()] = self.calls[call_id]
        if call_id in self.results:
            self.results[key] = self.results.pop(call_id)
        return False

    def _add_output(self, place: int, part: str, chars: int) -> Gap:
        gap = self.gaps[place + 1]
        gap.reply_chars += chars
        gap.output[part] = gap.output.get(part, 0) + chars
        return gap

    def _add_other(self, part: str, chars: int) -> Gap:
        gap = self.gaps[-1]
        gap.other_chars += chars
        gap.others[part] = gap.others.get(part, 0) + chars
        return gap

    def _add_own_texts(self, attachment: events.Attachment) -> int:
        """Several hooks' texts share an attachment. Return our share of its characters."""
        texts = prefix.hook_texts(attachment)
        own = [words for words in texts if words.startswith(own_text.MARK)]
        if not own:
            return 0
        chars = attachment.chars * sum(map(len, own)) // sum(map(len, texts))
        self._add_other(parts.OWN, chars)
        record = next((words for words in own if words.startswith(own_text.HANDOFF_RECORD)), "")
        if record and not (self.thread.requests or self.thread.restarts):
            time, named = self.requests.time_of(attachment), own_text.SESSION.findall(record, 0, own_text.HEAD_CHARS)
            self.thread.restarts.append(Restart(HANDOFF, 0, time, self.record_seconds, previous="".join(named[:1])))
        return chars

    def _use_skills(self, names: list[str]) -> None:
        self.thread.used_skills += [name for name in names if name and name not in self.thread.used_skills]

    def _model(self) -> str:
        return self.thread.requests[-1].model if self.thread.requests else ""

    def _result(self, words: str) -> SizedResult:
        place = len(self.thread.requests)
        return SizedResult(UNKNOWN, "", place, place, len(words), len(words if words.isascii() else words.encode()))

    def finish(self) -> list[Thread]:
        """The thread, measured, those for zenify's requests, and one for each time that it consulted an advisor."""
        thread, last = self.thread, self.gaps[-1]
        if not thread.requests:
            return []
        advice = self.requests.finish()
        self._mark_requests()
        self._match_results()
        thread.unattended = self.unattended == {True}
        if last.compaction:
            thread.summary_tokens = tokens.of_text(last.other_chars + last.kept_chars, self._model())
        if any(map(attrgetter("estimated"), thread.requests)):
            calibration.estimate_unreported(thread, self.gaps)
        calibration.measure(thread, self.gaps)
        residency.follow(thread, [gap.rewinds_to for gap in self.gaps])
        self._add_shape()
        thread.parts = apportion.split(thread, self.gaps)
        for restart in thread.restarts:
            self._measure(restart)
        advisors = [Thread(True, thread.relayed, [request], []) for request in advice]
        for advisor in advisors:
            advisor.parts = parts.unitemised(advisor)
        own = [_serving(thread, requests, renews) for renews, requests in self.own_requests.items()]
        return [thread, *own, *advisors]

    def _mark_requests(self) -> None:
        for request, before, after in zip(self.thread.requests, self.gaps, self.gaps[1:], strict=False):
            request.after_prompt, request.after_compaction = before.prompt, before.compaction
            request.only_task_list = after.only_task_list is True
            request.said_chars = after.output.get(parts.REPLIES, 0)
            request.skill_chars = before.others.get(parts.SKILLS, 0)

    def _match_results(self) -> None:
        thread = self.thread
        for key, result in self.results.items():
            if call := self.calls.get(key):
                place, result.tool, result.target, result.whole_pdf, result.commits = call
                if result.entered <= place:
                    result.entered = place + 1
                if result.tool == "Skill" and result.entered < len(thread.requests):
                    thread.requests[result.entered].skill_chars += max(result.chars - result.text_bytes, 0)
        thread.results = sorted(self.results.values(), key=attrgetter("entered"))
        for event, call in self.asked:
            place, tool, *_ = call or self.calls.get(event.call_id, (0, "", "", False, False))
            if tool in tools.AGENT_TOOLS:
                thread.delegations.append((place, event.agent_id))
            elif tool == "WebSearch":
                thread.requests[place].web_searches += event.web_searches

    def _add_shape(self) -> None:
        if self.shape:
            thread, first = self.thread, self.gaps[0]
            system_chars, thread.loaded_tools = prefix.shape(self.shape)
            first.others |= {parts.SYSTEM_PROMPT: system_chars, parts.TOOLS: sum(thread.loaded_tools.values())}
            thread.prefix_chars = sum(first.others.values())

    def _measure(self, restart: Restart) -> None:
        thread, place = self.thread, restart.place
        is_first = place and restart is next(other for other in thread.restarts if other.place == place)
        if restart.kind == FOLD and is_first and (restart.before or 0) < thread.requests[place - 1].context:
            # The host measured the few rows that the mod gave it, and not the conversation.
            restart.before = parts.with_last_round(thread, place)
        if place < len(thread.requests):
            restart.after = thread.requests[place].context
            sizes: dict[str, int] = parts.entering(thread, place)
        else:
            sizes = {name: tokens.of_text(chars, self._model()) for name, chars in self.gaps[-1].others.items()}
        restart.own_tokens, restart.summary_tokens = sizes.get(parts.OWN, 0), sizes.get(parts.SUMMARY, 0)


def _serving(conversation: Thread, requests: list[Request], renews: bool) -> Thread:
    """The mod's requests get a thread of their own, so that each counts once, and none is a step of the work."""
    sizes, name = [request.context for request in requests], parts.RENEWALS if renews else parts.FOLD_REQUESTS
    whole = model.ContextPart(name, list(range(len(sizes))), list(map(sub, sizes, [0, *sizes])))
    served = model.SUBAGENT if conversation.subagent else model.MAIN_AGENT
    return Thread(True, conversation.relayed, requests, [], parts=[whole], serves=served, renews=renews)
