"""The meter's question, and the clear that follows it.

It is given a thread's steps one at a time, just before the request is sent, and acts on its replica. Like every policy
it acts only at requests that the report counts, so that a period pays for every restart that it gains from.
"""

import sys
from bisect import bisect_left
from collections.abc import Callable

from zenify.core import policy, tokens
from zenify.core.config import Config
from zenify.history.model import Thread
from zenify.reports.simulation.course import Course
from zenify.reports.simulation.replica import HOOK_LINE_TOKENS, Replica, Steps

LEDGER_TOKENS = 1_500  # two pages of Markdown
UNKNOWN_WINDOW = 0  # transcripts do not record it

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
                replica.change.questions += 1
                replica.grow(HOOK_LINE_TOKENS)
                replica.add_request(LEDGER_TOKENS)
                replica.add_request()
            if asked and step.request.after_prompt and step.rates:
                replica.clear(handed_over_tokens + max(replica.growth, 0))  # the growth holds the prompt
                asked, tool_bytes = False, 0
            calling_context = step.request.context + replica.shift

    return play


def _least(holds: Callable[[int], bool]) -> int:
    """The least size of which `holds` is true, or one beyond any real size."""
    return bisect_left(range(sys.maxsize), True, key=holds)
