"""Replays a user's history with changes made, and compares it with the way that they are set up now."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from zenify.core import prices
from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.history.selection import UNPRICED, CountedWork, History
from zenify.host.settings.setup import Setup
from zenify.reports import spend
from zenify.reports.simulation import pricing, scenarios, sweep
from zenify.reports.simulation.course import Courses
from zenify.reports.simulation.sweep import BUDGET, TOKENS, USD, BeforeAfter, Load, Option
from zenify.reports.tune import disuse, outlook

Figures = tuple[BeforeAfter, BeforeAfter]  # carried tokens, and dollars


class Scenario(NamedTuple):
    """What is replayed. A proposal changes the requests themselves, the configuration, or the way of restarting."""

    works: list[CountedWork]
    config: Config
    restarts: Option | None

    def with_each(self, change: Callable[[CountedWork], CountedWork]) -> "Scenario":
        return self._replace(works=[work if (new := change(work)) is work else new.packed() for work in self.works])


class Tuner:
    """Advice is for the future, so it is at the prices of the model that the user runs now, or else of `as_model`.

    With `advice_only`, its sweep has only the kinds of restart that are open to the user.
    """

    def __init__(
        self,
        history: History,
        config: Config,
        folder: Path,
        cells: list[spend.Cell] | None = None,
        as_model: str = "",
        advice_only: bool = False,
    ) -> None:
        self.history, self.config, self.setup, self.as_model = history, config, Setup(folder), as_model
        self.latest, table = pricing.latest_conversation(history), Prices(config)
        self.current_model = self.latest.requests[-1].model if self.latest else prices.DEFAULT_MODEL
        model = as_model or (self.current_model if table.rates(self.current_model) else prices.DEFAULT_MODEL)
        kept = () if as_model else pricing.helpers_on_other_models(history.works)
        self.priced_as, self.works = prices.canonical(model), pricing.as_model(history.works, model, table, kept)
        self.sessions = len({work.session for work in self.works})
        self.outlook = outlook.find(self.setup, config)
        self.real = sweep.load_of(self.works, cells if self.works is history.works else None)
        self.courses = Courses(self.works)
        kinds = self.outlook.kinds if advice_only else sweep.KINDS
        self.options = sweep.by_row(sweep.run(self.courses, self.real, config, self.outlook.sizes, kinds))
        self.automatic = self.options[self.outlook.automatic] if self.outlook.automatic else None
        self.in_force = max((self.options[row] for row in self.outlook.rows), key=sweep.saving, default=None)

    @cached_property
    def measure(self) -> str:
        """What savings are shown in: dollars, unless most of the use had no price."""
        works = self.history.works
        counted = sum([len(work.rates) - work.rates.count(None) for work in works])
        partly = (work for work in works if UNPRICED in work.rates and not self.as_model)
        unpriced = [request.context for work in partly for request, rates in work.counted() if rates is UNPRICED]
        mostly_priced = len(unpriced) < counted and sum(unpriced) * 2 <= self.real.carried_tokens
        return USD if self.real.usd and mostly_priced else TOKENS

    @property
    def price_list(self) -> str:
        """Whose prices the figures are at, as a sentence."""
        if self.as_model:
            return f"The prices are those of {self.priced_as}."
        if self.priced_as == prices.canonical(self.current_model):
            return f"The prices are those of {self.priced_as}, which you run now."
        return f"You run {self.current_model}, which has no price, so the prices are those of {self.priced_as}."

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
        if self.outlook.question and scenario.restarts and scenario.restarts.kind == BUDGET:
            before = self.outcome(self.present._replace(restarts=self.options[self.outlook.question]))
        else:
            before = self.baseline
        return before.to(self.outcome(scenario))

    def outcome(self, scenario: Scenario) -> Load:
        works, config, option = scenario
        load = self.real if works is self.works else sweep.load_of(works)
        if not (option or self.outlook.hooks_run):
            return load
        guard = scenarios.guard(config) if self.outlook.hooks_run else None
        restarts = sweep.restarts_of(option.kind, option.size, config) if option else None
        return load.changed(scenarios.with_cuts(Courses(works), guard, restarts))
