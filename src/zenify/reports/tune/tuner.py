"""Replays a user's history with changes made, and compares it with the way that they are set up now."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from zenify.core.config import Config
from zenify.core.host.settings.setup import Setup
from zenify.history.selection import UNPRICED, CountedWork, History
from zenify.reports import spend
from zenify.reports.simulation import scenarios, sweep
from zenify.reports.simulation.course import course
from zenify.reports.simulation.sweep import BUDGET, TOKENS, USD, BeforeAfter, Load, Option
from zenify.reports.tune import disuse, standing

Figures = tuple[BeforeAfter, BeforeAfter]  # carried tokens, and dollars


class Scenario(NamedTuple):
    """What is replayed. A proposal changes the requests themselves, the configuration, or the way of restarting."""

    works: list[CountedWork]
    config: Config
    restarts: Option | None


class Tuner:
    def __init__(self, history: History, config: Config, folder: Path, cells: list[spend.Cell] | None = None) -> None:
        self.history, self.works, self.config, self.setup = history, history.works, config, Setup(folder)
        self.sessions = len({work.session for work in self.works})
        self.standing = standing.find(self.setup, config)
        self.real = sweep.load_of(self.works, cells)
        rows = [row for row in (self.standing.automatic, self.standing.question) if row]
        own_sizes = [size for _, size in rows] + ([self.standing.auto.budget] if self.standing.auto else [])
        self.courses = list(map(course, self.works))
        self.options = {
            (option.kind, option.size): option for option in sweep.run(self.courses, self.real, config, own_sizes)
        }
        self.automatic = self.options[self.standing.automatic] if self.standing.automatic else None
        self.in_force = max((self.options[row] for row in rows), key=self.saving, default=None)

    @cached_property
    def measure(self) -> str:
        """What savings are measured in: dollars, unless those would leave out most of the use."""
        counted = (pair for work in self.works for pair in work.counted())
        unpriced = sum([request.context for request, rates in counted if rates is UNPRICED])
        return USD if self.real.usd and unpriced * 2 <= self.real.carried_tokens else TOKENS

    def saving(self, option: Option) -> float:
        return sweep.saving(option, self.measure)

    @cached_property
    def findings(self) -> disuse.Findings:
        return disuse.find(self.history, self.setup)

    @property
    def present(self) -> Scenario:
        """What already happens by itself. The meter's question is left out, since the history has its real answers."""
        return Scenario(self.works, self.config, self.automatic)

    @cached_property
    def baseline(self) -> Load:
        return self.outcome(self.present)

    def compare(self, scenario: Scenario) -> Figures:
        """A scenario against the present. Another budget for the question is compared with the present budget."""
        if self.standing.question and scenario.restarts and scenario.restarts.kind == BUDGET:
            before = self.outcome(self.present._replace(restarts=self.options[self.standing.question]))
        else:
            before = self.baseline
        return before.to(self.outcome(scenario))

    def outcome(self, scenario: Scenario) -> Load:
        works, config, option = scenario
        load = self.real if works is self.works else sweep.load_of(works)
        if not (option or self.standing.hooks_run):
            return load
        courses = self.courses if works is self.works else list(map(course, works))
        cuts = scenarios.find_cuts(courses, scenarios.guard(config)) if self.standing.hooks_run else None
        restarts = sweep.restarts_of(option.kind, option.size, config) if option else None
        return load.changed(scenarios.play(courses, cuts, restarts))
