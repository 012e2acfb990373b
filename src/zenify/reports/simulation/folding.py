"""What the mod of `zenify auto` does for one agent: it folds the context, and keeps the cache warm.

The sizes and the number of renewals come from `auto.budget`. The timing is that of `mod/machine.js`, and a test plays
the same sessions through both.
"""

import math

from zenify.auto.budget import OVERRUN_SHARE, Pace, RestartPoint, renewals, restart_point
from zenify.core import policy, prices, tokens
from zenify.core.config import Config
from zenify.core.prices import Prices, Rates
from zenify.history.model import Request
from zenify.history.selection import UNPRICED
from zenify.host import limits, tools
from zenify.reports.simulation import caching
from zenify.reports.simulation.course import Course, Step
from zenify.reports.simulation.replica import Replica, Steps

BEFORE_EXPIRY_SECONDS = 30
SPACING_REQUESTS = 3  # the least between two restarts
STALE_TOKENS, STALE_REQUESTS = 10_000, 10  # of work, after which an agent's pace is taken again


def point_of(requests: list[Request], size_tokens: int, config: Config) -> RestartPoint:
    """Where an agent that has made these requests is folded, at the usual pace."""
    rates, for_an_hour = Prices(config).ratios(requests[-1].model), any(request.write_1h for request in requests)
    return restart_point(config, Pace(rates, requests[0].context, for_an_hour), size_tokens)


class Mod:
    """`size_tokens` is the chosen budget, or `BY_COST`. With None it may not fold."""

    def __init__(self, size_tokens: int | None, keeps_warm: bool, config: Config) -> None:
        self.size_tokens, self.keeps_warm, self.config = size_tokens, keeps_warm, config
        self.takes_notes = config.flag("fold.notes")
        self.record_tokens = tokens.of_text(config.number("fold.digest_chars"))
        self.default_rates = Prices(config).ratios(prices.DEFAULT_MODEL)

    def __call__(self, course: Course, replica: Replica, steps: Steps) -> None:
        agent = _ReplayedAgent(self, course, replica)
        pauses = agent.waits_for_user or course.longest_pause_seconds > agent.renewal_seconds
        if replica.most_tokens >= agent.least_tokens or (self.keeps_warm and pauses):
            agent.play(steps)


class _ReplayedAgent:
    def __init__(self, mod: Mod, course: Course, replica: Replica) -> None:
        self.mod, self.replica, self.is_main = mod, replica, not course.thread.subagent
        self.waits_for_user = self.is_main and not course.thread.unattended
        self.renewal_seconds = course.cache_seconds - BEFORE_EXPIRY_SECONDS
        smallest = replica.prefix_tokens + mod.record_tokens + policy.WARM_UP_TOKENS  # no fold leaves less
        self.least_tokens = math.inf if mod.size_tokens is None else smallest
        self._restarted(0, by_fold=False)

    def _restarted(self, restored_tokens: int, by_fold: bool) -> None:
        self.restored_tokens, self.was_folded = restored_tokens, by_fold
        self.has_notes = not self.mod.takes_notes
        self.changed_files, self.said_chars = False, 0
        self.point: RestartPoint | None = None
        self.stale_tokens = self.stale_requests = 0
        self.break_at = self.notes_at = self.cold_at = math.inf

    def play(self, steps: Steps) -> None:
        replica = self.replica
        next(steps)
        for step, _ in steps:
            if step.request.after_compaction:
                self._restarted(0, by_fold=False)
                continue
            self.said_chars += step.previous.said_chars
            self.changed_files |= step.changes_files
            if step.rates:
                self._before_request(step, step.rates)
        if self.waits_for_user and replica.rates and caching.is_used(replica.request):  # the user never came back
            replica.end()
            self._answered(replica.last_tokens + replica.request.output, replica.rates)
            self._pause(math.inf, replica.rates, in_turn=False, is_waiting=False)

    def _answered(self, size: int, rates: Rates) -> None:
        """The mod knows a context by its last response, without the results that have come since."""
        self.size = size
        if size >= self.least_tokens and (size >= self.stale_tokens or self.replica.requests >= self.stale_requests):
            self._plan(rates)
        if self.mod.takes_notes and size < self.notes_at:  # any notes were for a break that is over
            self.has_notes = False

    def _plan(self, rates: Rates) -> None:
        replica, pace = self.replica, self.replica.pace(self._ratios(rates), self.restored_tokens)
        self.point = point = restart_point(self.mod.config, pace, self.mod.size_tokens or 0, replica.ceiling)
        self.break_at, self.notes_at = point.break_from, min(point.mid_turn, replica.ceiling / OVERRUN_SHARE)
        self.cold_at = point.cold_from if self.is_main and point.cold_from else math.inf
        self.stale_tokens, self.stale_requests = self.size + STALE_TOKENS, replica.requests + STALE_REQUESTS

    def _before_request(self, step: Step, rates: Rates) -> None:
        replica, request = self.replica, step.request
        self._answered(size := replica.last_tokens + step.previous.output, rates)
        seconds = request.time - step.previous.time
        is_cold = (request.after_prompt or seconds > self.renewal_seconds) and self._is_cold_after(step, seconds, rates)
        is_lost = self.has_notes if is_cold else request.after_prompt and request.model != step.previous.model
        is_near = size >= self.break_at or size >= self.notes_at or replica.context > replica.ceiling
        if not (is_lost or is_near) or not (point := self.point) or self._is_too_soon():
            return
        if is_lost and size >= self.cold_at:
            self._fold(step, point, is_cold, after_a_break=True)
        elif (
            replica.context > replica.ceiling
            or (size >= self.break_at and (request.after_prompt or step.commits))
            or point.mid_turn * (1 if self.has_notes else OVERRUN_SHARE) <= size < replica.ceiling
        ):
            self._fold(step, point, is_cold)
        elif size >= self.notes_at:
            self._get_notes(is_cold=False)  # the agent works on meanwhile

    def _is_cold_after(self, step: Step, seconds: float, rates: Rates) -> bool:
        if not caching.is_used(step.previous):
            return False
        in_turn, life = not step.request.after_prompt, self.replica.cache_seconds
        if in_turn or self.waits_for_user:
            # No result means a background task's notice. Behind any other tool, a long pause is a question to the user.
            waits = not step.results or any(result.tool in tools.BACKGROUND_TOOLS for result in step.results)
            life += self._pause(seconds, rates, in_turn, is_waiting=in_turn and waits) * self.renewal_seconds
        if self.replica.cache_seconds < seconds <= life:
            self.replica.find_cache_warm(step.previous)
        return seconds > life

    def _pause(self, seconds: float, rates: Rates, in_turn: bool, is_waiting: bool) -> int:
        """Make the requests that the mod's timer would, and return how often they renewed the cache."""
        if not in_turn and self.size >= self.break_at and not self._is_too_soon():
            self._get_notes(is_cold=False)
            return 0  # the context will be replaced, so its cache is of no use
        is_short = self.replica.cache_seconds == limits.CACHE_SECONDS
        allowed = renewals(self._ratios(rates), is_waiting) if self.mod.keeps_warm and is_short else 0
        made = 0
        while (made + 1) * self.renewal_seconds < seconds:
            if made + 1 >= allowed and not self.has_notes and self.size >= self.cold_at:
                self._get_notes(is_cold=False)
            elif made < allowed:
                self.replica.renew()
            else:
                break
            made += 1
        return made

    def _fold(self, step: Step, point: RestartPoint, is_cold: bool, after_a_break: bool = False) -> None:
        replica, since_fold = self.replica, self.replica.requests if self.was_folded else None
        if self.mod.takes_notes or not policy.prefers_summary(self.changed_files, self.said_chars, since_fold):
            self._get_notes(is_cold)
            # After a prompt, the growth holds that prompt and the reply before it.
            restored = step.skill_tokens + (max(replica.growth, 0) if step.request.after_prompt else step.round_tokens)
            replica.fold(self.mod.record_tokens + restored, point.budget)
            replica.change.cold_folds += after_a_break
            self._restarted(restored, by_fold=True)
        elif self.size >= self.break_at:
            replica.summarise(step, tokens.of_text(policy.SUMMARY_RECORD_CHARS))
            self._restarted(0, by_fold=False)

    def _get_notes(self, is_cold: bool) -> None:
        if not self.has_notes:
            self.replica.ask_for_notes(is_cold)
            self.has_notes = True

    def _is_too_soon(self) -> bool:
        return self.replica.has_restarted and self.replica.requests < SPACING_REQUESTS

    def _ratios(self, rates: Rates) -> Rates:
        return self.mod.default_rates if rates is UNPRICED else rates
