"""Two ways of starting a context again: our question and a clear, and the host's summary. `folding` has the third.

Each is given a thread's steps one at a time, just before the request is sent, and acts on its replica. It acts
only at requests that the report counts, so that a period pays for every restart that it gains from.
"""

import sys
from bisect import bisect_left
from collections.abc import Callable, Iterator

from zenify.auto.budget import Pace, restart_point
from zenify.core import policy, prices, tokens
from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.history import model
from zenify.history.model import Request, Thread
from zenify.host import limits
from zenify.reports.simulation.course import Course, Step
from zenify.reports.simulation.replica import HOOK_LINE_TOKENS, Replica

LEDGER_TOKENS = 1_500  # two pages of Markdown
UNKNOWN_WINDOW = 0  # transcripts do not record it

Steps = Iterator[tuple[Step, int]]  # each step, with the bytes that were cut from its results
Restarts = Callable[[Course, Replica, Steps], None]


def may_be_asked(thread: Thread, config: Config) -> bool:
    return policy.may_ask(thread.subagent, thread.unattended, config)


def asking(config: Config) -> Restarts:
    handed_over_tokens = tokens.of_text(config.number("session.note_chars")) + LEDGER_TOKENS
    # The policy has a limit for each of the two sizes. Finding them once spares asking it at every request.
    heavy_bytes = _least(lambda size: policy.is_heavy(size, 0, UNKNOWN_WINDOW, config))
    heavy_tokens = _least(lambda size: policy.is_heavy(0, size, UNKNOWN_WINDOW, config))

    def play(course: Course, replica: Replica, steps: Steps) -> None:
        gets_heavy = replica.most_tokens >= heavy_tokens or course.result_bytes >= heavy_bytes
        asked, tool_bytes, calling_context = False, 0, 0
        for step, cut_bytes in steps if gets_heavy and may_be_asked(course.thread, config) else ():
            tool_bytes += step.result_bytes - cut_bytes
            # The meter runs after a tool, and knows the context of the request that called it.
            listening = not asked and step.results and step.rates
            if listening and (asked := tool_bytes >= heavy_bytes or calling_context >= heavy_tokens):
                _ask(replica)
            if asked and step.request.after_prompt and step.rates:
                replica.restart(handed_over_tokens + max(replica.growth, 0))  # the growth holds the prompt
                asked, tool_bytes = False, 0
            calling_context = step.request.context + replica.shift

    return play


def _least(holds: Callable[[int], bool]) -> int:
    """The least size of which `holds` is true, or one beyond any real size."""
    return bisect_left(range(sys.maxsize), True, key=holds)


def _ask(replica: Replica) -> None:
    replica.change.questions += 1
    replica.grow(HOOK_LINE_TOKENS)
    replica.add_request(LEDGER_TOKENS)
    replica.add_request()


class ThreadProgress:
    """What a compaction would find at each step of a thread: its skills, and what was done since the last restart."""

    def __init__(self, thread: Thread) -> None:
        self.real_folds = {restart.place for restart in thread.restarts if restart.kind == model.FOLD}
        self.place = -1
        self.requests = thread.requests
        self.skill_chars = 0  # the size of the invoked skills, as a restart would restore them
        self.restarted(by_fold=False)

    @property
    def previous(self) -> Request:
        return self.requests[max(self.place - 1, 0)]

    def restarted(self, by_fold: bool) -> None:
        self.changed_files, self.said_chars = False, 0
        self.requests_since_fold = 0 if by_fold else None

    def follow(self, step: Step) -> None:
        request = step.request
        self.place += 1
        if request.after_compaction:
            self.skill_chars = 0  # those that it restored are counted again below
            self.restarted(by_fold=self.place in self.real_folds)
        elif self.place:
            self.said_chars += self.requests[self.place - 1].said_chars
            self.changed_files |= step.changes_files
            if self.requests_since_fold is not None:
                self.requests_since_fold += 1
        if request.skill_chars:
            most = limits.RESTORED_SKILLS_CHARS if request.after_compaction else limits.RESTORED_SKILL_CHARS
            self.skill_chars = min(self.skill_chars + min(request.skill_chars, most), limits.RESTORED_SKILLS_CHARS)

    def prefers_summary(self) -> bool:
        return bool(policy.prefers_summary(self.changed_files, self.said_chars, self.requests_since_fold))

    def round_tokens(self, step: Step) -> int:
        return self.previous.output + sum([result.tokens for result in step.results])


def compacting(size_tokens: int, config: Config) -> Restarts:
    """The host's window is one size for every thread. A thread that it leaves no room is left as it was.

    That is mostly a resumed session, whose first request holds a whole conversation.
    """
    rates = Prices(config).ratios(prices.DEFAULT_MODEL)

    def has_room(replica: Replica) -> bool:
        return restart_point(config, Pace(rates, replica.prefix_tokens), size_tokens).why == "chosen"

    def play(course: Course, replica: Replica, steps: Steps) -> None:
        if size_tokens < replica.most_tokens and has_room(replica):
            progress = ThreadProgress(course.thread)
            for step, _ in steps:
                progress.follow(step)
                if step.rates and step.request.context + replica.shift > size_tokens:
                    summarise(replica, progress.round_tokens(step) + tokens.of_text(progress.skill_chars))

    return play


def summarise(replica: Replica, kept_tokens: int) -> None:
    replica.change.summaries += 1
    replica.summarise(limits.SUMMARY_TOKENS)
    replica.restart(limits.SUMMARY_TOKENS + kept_tokens, after_summary=True)
