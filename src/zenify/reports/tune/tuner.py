"""Replays the changes that are open to a user, alone and together, against the way that they are set up now."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from zenify.core import text
from zenify.core.config import Config
from zenify.core.host.settings.setup import Setup
from zenify.history.selection import UNPRICED, History
from zenify.reports import spend
from zenify.reports.replay import scenarios, sweep
from zenify.reports.replay.course import course
from zenify.reports.replay.sweep import BUDGET, TOKENS, USD, Load, Option
from zenify.reports.tune import budget, guard, prefix, proposals, sizes, standing
from zenify.reports.tune.proposals import Figures, Proposal


class Tuner:
    def __init__(self, history: History, config: Config, folder: Path, cells: list[spend.Cell] | None = None) -> None:
        self.history, self.works, self.config, self.setup = history, history.works, config, Setup(folder)
        self.sessions = len({work.session for work in self.works})
        self.standing = standing.find(self.setup, config)
        self.real = sweep.load_of(self.works, cells)
        rows = [row for row in (self.standing.automatic, self.standing.question) if row]
        own_sizes = [size for _, size in rows] + ([self.standing.auto.budget] if self.standing.auto else [])
        self.courses = list(map(course, self.works))
        self.options = {(one.kind, one.size): one for one in sweep.run(self.courses, self.real, config, own_sizes)}
        self.automatic = self.options[self.standing.automatic] if self.standing.automatic else None
        self.in_force = max((self.options[row] for row in rows), key=self.saving, default=None)

    @cached_property
    def measure(self) -> str:
        """Dollars, unless they would leave out most of the use."""
        counted = (pair for work in self.works for pair in work.counted())
        unpriced = sum([request.context for request, rates in counted if rates is UNPRICED])
        return USD if self.real.usd and unpriced * 2 <= self.real.carried_tokens else TOKENS

    def saving(self, option: Option) -> float:
        return sweep.saving(option, self.measure)

    def outcome(self, option: Option | None, image_tokens: int = 0, unused: Sequence[sizes.Unused] = ()) -> Load:
        works, config = self.works, self.config
        if unused:
            works = [sizes.without(work, unused) for work in works]
        if image_tokens:
            works = [guard.passing(work, image_tokens) for work in works]
            config = sweep.varied(config, guard.KEY, image_tokens)
        load = self.real if works is self.works else sweep.load_of(works)
        if not (option or self.standing.hooks_run):
            return load
        courses = self.courses if works is self.works else list(map(course, works))
        cuts = scenarios.find_cuts(courses, scenarios.guard(config)) if self.standing.hooks_run else None
        restarts = sweep.restarts_of(option.kind, option.size, config) if option else None
        return load.changed(scenarios.play(courses, cuts, restarts))

    @cached_property
    def baseline(self) -> Load:
        """With what already happens by itself. The question is left out: its real answers are in the history."""
        return self.outcome(self.automatic)

    @cached_property
    def findings(self) -> prefix.Findings:
        return prefix.find(self.history, self.setup)

    @cached_property
    def denied_images(self) -> list[int]:
        is_guarded = self.standing.hooks_run and self.config.flag("guard.enabled")
        return guard.denied_tokens(self.works, self.config) if is_guarded else []

    @cached_property
    def proposals(self) -> list[Proposal]:
        """Those that would have saved something, the most first."""
        found = [one for one in (self._auto(), self._prefix(), self._guard()) if one and one.saving(self.measure) > 0]
        return sorted(found, key=lambda one: -one.saving(self.measure))

    def combined(self, chosen: Sequence[Proposal]) -> Figures:
        option = next((one.option for one in chosen if one.option), self.automatic)
        image_tokens, unused = sum(one.image_tokens for one in chosen), [u for one in chosen for u in one.unused]
        return self._before(option).to(self.outcome(option, image_tokens, unused))

    def _before(self, option: Option | None) -> Load:
        """Another budget for the question is compared with the present one."""
        question = self.standing.question
        return self.outcome(self.options[question]) if question and option and option.kind == BUDGET else self.baseline

    def _auto(self) -> Proposal | None:
        best = budget.best(budget.open_to(self.options, self.standing, self.config), self.in_force, self.measure)
        if best is None or best is self.in_force:
            return None
        figures = self._before(best).to(self.outcome(best))
        if best.kind == BUDGET:
            return proposals.of_question(best, figures, self.standing, self.config)
        return proposals.of_auto(best, figures, self.standing)

    def _prefix(self) -> Proposal | None:
        if not (unused := self.findings.unused):
            return None
        sessions = [work for work in prefix.main_sessions(self.works) if sizes.saved_chars(work.thread, unused)]
        here = [work for work in sessions if Path(work.project) in (self.setup.folder, self.setup.project)]
        figures = self.baseline.to(self.outcome(self.automatic, unused=unused))
        return proposals.of_prefix(unused, figures, (here or sessions)[-1].thread) if sessions else None

    def _guard(self) -> Proposal | None:
        if budget.overriding(self.config, guard.KEY):
            return None
        tried = (
            proposals.of_guard(limit, self.baseline.to(self.outcome(self.automatic, limit)), self.denied_images)
            for limit in guard.limits(self.denied_images)
        )
        return max(tried, key=lambda one: one.saving(self.measure), default=None)

    def obstacles(self) -> list[str]:
        """What stands in the way of a change that the history speaks for."""
        found = []
        best = budget.best(budget.automatic(self.options, self.standing), None, self.measure)
        if self.standing.overridden and (best or self.standing.auto):
            state = f"is on at {text.tokens(self.standing.auto.budget)}" if self.standing.auto else "would help"
            found.append(f"Auto {state}, but {self.standing.overridden}.")
        if self.standing.silenced:
            found.append(f"zenify's hooks do not run: {self.standing.silenced}.")
        if self.denied_images and (source := budget.overriding(self.config, guard.KEY)):
            found.append(f"{guard.KEY} is left alone: {source} sets it, which overrides your own file.")
        return found
