"""What zenify's policy, or one of the host's own settings, would have done at each request of a history."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from zenify.core import policy, tokens
from zenify.core.config import Config
from zenify.core.host import limits, tools
from zenify.core.host.transcript import calls
from zenify.core.prices import Rates
from zenify.history.model import Request, Result, Thread
from zenify.history.selection import Work
from zenify.reports.replay.replica import Change, Replica

HOOK_LINE_TOKENS = 200  # the meter's question, or a denial
LEDGER_TOKENS = 1_500  # two pages of Markdown
NOTE_TOKENS = tokens.of_text(policy.NOTE_CHARS)
UNKNOWN_WINDOW = 0  # transcripts do not record it

Cut = Callable[[Result, Thread], float | None]  # the share of a result that is kept, or None if it passes


class Step(Struct, gc=False):
    """A request, with the results that reached the context just before it."""

    request: Request
    rates: Rates | None
    results: Sequence[Result] = ()
    result_bytes: int = 0  # as the meter counts them


class Course(Struct):
    work: Work
    steps: list[Step]
    peak_tokens: int


def course(work: Work) -> Course:
    steps = list(map(Step, work.thread.requests, work.rates))
    for place, arrived in groupby(work.thread.results, attrgetter("entered")):
        if 0 < place < len(steps):
            step = steps[place]
            step.results = list(arrived)
            for result in step.results:
                step.result_bytes += result.text_bytes + round(result.media_tokens * tokens.CHARS_PER_TOKEN)
    return Course(work, steps, max([request.context for request in work.thread.requests]))


def may_be_asked(thread: Thread, config: Config) -> bool:
    return policy.may_ask(thread.subagent, thread.unattended, config)


def guard(config: Config) -> Cut:
    """A denied text is read again as the slice that the denial offers. An image or a PDF still arrives whole."""
    offered_bytes = min(tools.READ_CAP_TOKENS, config.number("guard.text_bytes"))

    def cut(result: Result, thread: Thread) -> float | None:
        if result.tool != "Read" or result.target.lower().endswith(tools.NOTEBOOK_SUFFIX):
            return None
        if result.whole_pdf:
            return 1 if policy.denies_pdf(has_pages=False, config=config) else None
        if result.media_tokens:
            return 1 if policy.denies_image(result.image_file_bytes, thread.subagent, config) else None
        return offered_bytes / result.text_bytes if policy.denies_text(result.text_bytes, config) else None

    return cut


def bash_cap(most: int) -> Cut:
    return lambda result, _: most / result.chars if result.chars > most and result.tool in calls.SHELL_TOOLS else None


def read_cap(most: int) -> Cut:
    def cut(result: Result, _: Thread) -> float | None:
        over = result.tokens > most and result.tool == "Read" and not result.media_tokens
        return most / result.tokens if over else None

    return cut


Cuts = dict[int, list[tuple[Result, float]]]  # by the place of the request that they entered


def find_cuts(courses: list[Course], cut: Cut) -> list[Cuts]:
    found: list[Cuts] = [{} for _ in courses]
    for one, cuts in zip(courses, found, strict=True):
        thread = one.work.thread
        for result in thread.results:
            if (kept := cut(result, thread)) is not None and result.entered:
                cuts.setdefault(result.entered, []).append((result, kept))
    return found


def with_zenify(courses: list[Course], denials: list[Cuts], config: Config) -> Change:
    change = Change()
    for one, cuts in zip(courses, denials, strict=True):
        replica, asks = Replica(one.work, change), may_be_asked(one.work.thread, config)
        asked, tool_bytes, calling_context = False, 0, 0
        for step, cut_bytes in _walk(one, cuts, replica) if asks or cuts else ():
            tool_bytes += step.result_bytes - cut_bytes
            # The meter runs after a tool, and knows the context of the request that called it.
            listening = asks and not asked and step.results
            if listening and (asked := policy.is_heavy(tool_bytes, calling_context, UNKNOWN_WINDOW, config)):
                _ask(replica)
            if asked and step.request.after_prompt:
                replica.restart(NOTE_TOKENS + LEDGER_TOKENS + max(replica.growth, 0))  # the growth holds the prompt
                asked, tool_bytes = False, 0
            calling_context = replica.context
    return change


def _ask(replica: Replica) -> None:
    replica.change.questions += bool(replica.rates)
    replica.grow(HOOK_LINE_TOKENS)
    replica.add_request(LEDGER_TOKENS)
    replica.add_request()


def with_auto_compact(courses: list[Course], size_tokens: int) -> Change:
    change = Change()
    for one in courses:
        replica = Replica(one.work, change)
        restarted = replica.prefix_tokens + limits.SUMMARY_TOKENS + policy.WARM_UP_TOKENS
        for _ in _walk(one, {}, replica) if restarted < size_tokens < one.peak_tokens else ():
            if replica.context > size_tokens:
                replica.summarise(limits.SUMMARY_TOKENS)
                replica.restart(limits.SUMMARY_TOKENS)
    return change


def with_cap(courses: list[Course], cut: Cut) -> Change:
    change = Change()
    for one, cuts in zip(courses, find_cuts(courses, cut), strict=True):
        for _ in _walk(one, cuts, Replica(one.work, change)) if cuts else ():
            pass
    return change


def _walk(one: Course, cuts: Cuts, replica: Replica) -> Iterator[tuple[Step, int]]:
    """Each step and the bytes cut from it, at the moment when its results are in and its request is not yet sent."""
    for place, step in enumerate(one.steps):
        replica.begin(step.request, step.rates)
        cut_bytes = _cut(cuts[place], replica) if place in cuts else 0
        for result in step.results:
            if result.tool == "Read":
                replica.read(result.target, result.tokens)
            elif result.tool in tools.EDIT_TOOLS:
                replica.edit(result.target)
        yield step, cut_bytes
        replica.send()


def _cut(cuts: list[tuple[Result, float]], replica: Replica) -> int:
    """Each costs a line that says so, and one more request to get the part that is kept."""
    replica.shrink(sum(round(result.tokens * (1 - kept)) for result, kept in cuts))
    for _ in cuts:
        replica.change.cuts += bool(replica.rates)
        replica.grow(HOOK_LINE_TOKENS)
        replica.add_request()
    return sum(round(result.text_bytes * (1 - kept)) for result, kept in cuts)
