"""The three ways of starting a context again: our question and a clear, the host's summary, and a fold.

Each is given a thread's steps one at a time, just before the request is sent, and acts on its replica. It acts
only at requests that the report counts, so that a period pays for every restart that it gains from.
"""

from collections.abc import Callable, Iterator

from zenify.core import policy, tokens
from zenify.core.config import Config
from zenify.core.host import limits
from zenify.history import model
from zenify.history.model import Request, Thread
from zenify.reports.simulation.course import Course, Step
from zenify.reports.simulation.replica import Replica

HOOK_LINE_TOKENS = 200  # the meter's question, or a denial
LEDGER_TOKENS = 1_500  # two pages of Markdown
UNKNOWN_WINDOW = 0  # transcripts do not record it

Steps = Iterator[tuple[Step, int]]  # each step, with the bytes that were cut from its results
Restarts = Callable[[Course, Replica, Steps], None]


def may_be_asked(thread: Thread, config: Config) -> bool:
    return policy.may_ask(thread.subagent, thread.unattended, config)


def asking(config: Config) -> Restarts:
    handed_over_tokens = tokens.of_text(config.number("session.note_chars")) + LEDGER_TOKENS

    def play(course: Course, replica: Replica, steps: Steps) -> None:
        gets_heavy = policy.is_heavy(course.result_bytes, course.peak_tokens, UNKNOWN_WINDOW, config)
        asked, tool_bytes, calling_context = False, 0, 0
        for step, cut_bytes in steps if gets_heavy and may_be_asked(course.work.thread, config) else ():
            tool_bytes += step.result_bytes - cut_bytes
            # The meter runs after a tool, and knows the context of the request that called it.
            listening = not asked and step.results and step.rates
            if listening and (asked := policy.is_heavy(tool_bytes, calling_context, UNKNOWN_WINDOW, config)):
                _ask(replica)
            if asked and step.request.after_prompt and step.rates:
                replica.restart(handed_over_tokens + max(replica.growth, 0))  # the growth holds the prompt
                asked, tool_bytes = False, 0
            calling_context = replica.context

    return play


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
        return bool(policy.prefers_summary(False, self.changed_files, self.said_chars, self.requests_since_fold))

    def round_tokens(self, step: Step) -> int:
        return self.previous.output + sum([result.tokens for result in step.results])


def compacting(size_tokens: int) -> Restarts:
    def play(course: Course, replica: Replica, steps: Steps) -> None:
        if size_tokens < course.peak_tokens and _has_room(replica, limits.SUMMARY_TOKENS, size_tokens):
            progress = ThreadProgress(course.work.thread)
            for step, _ in steps:
                progress.follow(step)
                if step.rates and replica.context > size_tokens:
                    _summarise(replica, progress.round_tokens(step) + tokens.of_text(progress.skill_chars))

    return play


def folding(size_tokens: int, config: Config) -> Restarts:
    digest_tokens = tokens.of_text(config.number("fold.digest_chars"))

    def play(course: Course, replica: Replica, steps: Steps) -> None:
        thread = course.work.thread
        idles = not (thread.subagent or thread.unattended) and course.longest_wait_seconds > _cache_seconds(replica)
        can_idle = idles and policy.folds_when_cold(course.peak_tokens, config)
        at_size = size_tokens < course.peak_tokens and _has_room(replica, digest_tokens, size_tokens)
        progress = ThreadProgress(thread)
        for step, _ in steps if at_size or can_idle else ():
            progress.follow(step)
            if not step.rates:
                continue
            full = at_size and replica.context > size_tokens
            cold = can_idle and step.request.after_prompt and _went_cold(progress, replica, config)
            if (full or cold) and not progress.prefers_summary():
                # A fold while idle comes before the prompt, which is in the growth with the last reply.
                kept = min(progress.round_tokens(step), tokens.of_text(policy.KEPT_ROUND_CHARS))
                kept = max(replica.growth, 0) if cold else kept
                replica.restart(digest_tokens + kept + tokens.of_text(progress.skill_chars))
                replica.change.cold_folds += cold
                progress.restarted(by_fold=True)
            elif full:
                restored = tokens.of_text(progress.skill_chars + policy.SUMMARY_NOTE_CHARS)
                _summarise(replica, progress.round_tokens(step) + restored)
                progress.restarted(by_fold=False)

    return play


def _summarise(replica: Replica, kept_tokens: int) -> None:
    replica.change.summaries += 1
    replica.summarise(limits.SUMMARY_TOKENS)
    replica.restart(limits.SUMMARY_TOKENS + kept_tokens)


def _has_room(replica: Replica, record_tokens: int, size_tokens: int) -> bool:
    """Whether a restart would leave the context under `size_tokens`.

    A resumed session's first request can hold a whole conversation. Its fixed part is then unknown, and the answer is
    no.
    """
    return replica.prefix_tokens + record_tokens + policy.WARM_UP_TOKENS < size_tokens


def _cache_seconds(replica: Replica) -> int:
    return limits.LONG_CACHE_SECONDS if replica.caches_for_an_hour else limits.CACHE_SECONDS


def _went_cold(progress: ThreadProgress, replica: Replica, config: Config) -> bool:
    """Whether the session was due a fold while it waited for this prompt."""
    return (
        replica.request.time - progress.previous.time > _cache_seconds(replica)
        and not replica.request.after_compaction
        and policy.folds_when_cold(replica.context - replica.growth, config)
        and replica.prefix_tokens <= policy.COLD_FOLD_TOKENS  # a larger prefix means a resumed session: see `_has_room`
    )


Progress = ThreadProgress  # its released name
