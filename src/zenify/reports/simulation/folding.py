"""The fold of `zenify auto`: at each thread's own budget, and when the user comes back to a cold cache."""

from collections.abc import Callable
from functools import cache

from zenify.auto.budget import OVERRUN_SHARE, Pace, RestartPoint, restart_point
from zenify.core import policy, prices, tokens
from zenify.core.config import Config
from zenify.core.prices import Prices, Rates
from zenify.history import model, parts
from zenify.history.model import Request, Thread
from zenify.history.selection import UNPRICED
from zenify.reports.simulation import restarts
from zenify.reports.simulation.course import Course, Step
from zenify.reports.simulation.replica import Replica
from zenify.reports.simulation.restarts import Restarts, Steps, ThreadProgress

# It takes an agent's rates, its prefix's tokens, whether it caches for an hour, and the characters of its skills.
Rule = Callable[[Rates, int, bool, int], RestartPoint]


def folding(size_tokens: int, config: Config) -> Restarts:
    """`size_tokens` is the chosen budget, or `BY_COST`."""
    default_rates = Prices(config).ratios(prices.DEFAULT_MODEL)

    @cache  # few of its arguments change within a thread
    def rule(rates: Rates, prefix_tokens: int, for_an_hour: bool, skill_chars: int) -> RestartPoint:
        rates = default_rates if rates is UNPRICED else rates
        return restart_point(config, Pace(rates, prefix_tokens, for_an_hour, tokens.of_text(skill_chars)), size_tokens)

    def play(course: Course, replica: Replica, steps: Steps) -> None:
        if replica.most_tokens > rule(UNPRICED, replica.prefix_tokens, False, 0).floor:
            _FoldingThread(course.thread, replica, config).play(steps, rule)

    return play


def budget_of(requests: list[Request], size_tokens: int, config: Config) -> int:
    """Where an agent that has made these requests is folded."""
    rates, for_an_hour = Prices(config).ratios(requests[-1].model), any(request.write_1h for request in requests)
    return restart_point(config, Pace(rates, requests[0].context, for_an_hour), size_tokens).budget


class _FoldingThread:
    def __init__(self, thread: Thread, replica: Replica, config: Config) -> None:
        self.replica, self.progress = replica, ThreadProgress(thread)
        self.takes_notes = config.flag("fold.notes")
        self.record_tokens = tokens.of_text(config.number("fold.digest_chars"))
        self.waits_for_user = not (thread.subagent or thread.unattended)
        self.real_notes = {link.place for link in thread.fold_links if link.purpose == model.NOTES}
        self.peaks_before_folds = {  # for each request that a real fold later dropped, the context that it had reached
            place: max(request.context for request in thread.requests[start:end])
            for start, end in parts.stretches(thread)
            if end in self.progress.real_folds
            for place in range(start, end)
        }

    def play(self, steps: Steps, rule: Rule) -> None:
        replica, progress = self.replica, self.progress
        point, rates, skill_chars = None, None, 0
        for step, _ in steps:
            progress.follow(step)
            if step.rates is not rates or progress.skill_chars != skill_chars:
                rates, skill_chars = step.rates, progress.skill_chars
                point = rates and rule(rates, replica.prefix_tokens, replica.caches_for_an_hour, skill_chars)
            request = step.request
            if not point or request.after_compaction:
                continue
            if request.after_prompt or request.context + replica.shift > point.budget:
                self._before_request(step, point)
        if point and self._is_due_when_idle(replica.context, point):  # the user never came back
            self._ask_while_idle(replica.context, progress.place + 1)

    def _before_request(self, step: Step, point: RestartPoint) -> None:
        replica, progress = self.replica, self.progress
        idled = cold = False
        if step.request.after_prompt and self._is_due_when_idle(left := replica.context - replica.growth, point):
            lives = (step.request.time - progress.previous.time) / replica.cache_seconds
            idled, cold = lives > 1, lives > 1 + self.takes_notes  # the request for notes renews the cache
            if idled and self._ask_while_idle(left, progress.place) and not cold:
                replica.find_cache_warm(progress.previous)
        full = replica.context > point.budget and not self._really_folded_by(point.budget)
        if not (full or cold):
            return
        restored = tokens.of_text(progress.skill_chars)
        if self.takes_notes or not progress.prefers_summary():
            if self.takes_notes and not idled:
                replica.ask_for_notes(replica.context)
            # After a prompt, the growth holds that prompt and the reply before it.
            kept = max(replica.growth, 0) if step.request.after_prompt else progress.round_tokens(step)
            replica.fold(self.record_tokens + kept + restored, point.budget)
            replica.change.cold_folds += cold
            progress.restarted(by_fold=True)
        elif full:
            record = tokens.of_text(policy.SUMMARY_NOTE_CHARS)
            restarts.summarise(replica, progress.round_tokens(step) + restored + record)
            progress.restarted(by_fold=False)

    def _is_due_when_idle(self, context_tokens: int, point: RestartPoint) -> bool:
        return self.waits_for_user and 0 < point.cold_from <= context_tokens

    def _ask_while_idle(self, context_tokens: int, place: int) -> bool:
        """Ask for notes just before the cache expires, unless the history has paid for that. Say whether it did."""
        if asks := self.takes_notes and place not in self.real_notes:
            self.replica.ask_for_notes(context_tokens)
        return asks

    def _really_folded_by(self, budget: int) -> bool:
        """Whether a real fold was on its way. It comes a little past its budget, once its notes have arrived."""
        peak = self.peaks_before_folds.get(self.progress.place)
        return peak is not None and peak + self.replica.shift <= budget * OVERRUN_SHARE
