"""Replays a user's history with changes made, and compares it with the way that they are set up now."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path

from zenify.core import prices
from zenify.core.config import Config
from zenify.core.prices import DEFAULT_MODEL
from zenify.history.selection import UNPRICED, CountedWork, History, rates_of
from zenify.host.settings.setup import Setup
from zenify.reports import spend
from zenify.reports.simulation import baseline, sweep
from zenify.reports.simulation.scenarios import BUDGET, LIGHT_START, TOKENS, USD, Figures, Scenario, Simulation
from zenify.reports.tune import disuse
from zenify.reports.tune.outlook import Outlook, overriding
from zenify.reports.unit import Unit


class Tuner:
    """Advice is for the future, so it is at the prices of the model that the user runs now, or else of `as_model`."""

    def __init__(self, history: History, config: Config, folder: Path, as_model: str = "") -> None:
        self.history, self.config, self.setup, self.as_model = history, config, Setup(folder), as_model
        # The main thread that ran last, whatever the report covers. A script's run counts only if there is no other.
        main = [thread for thread in history.all_threads if not thread.subagent]
        self.latest = max(main, key=lambda thread: (not thread.unattended, thread.requests[-1].time), default=None)
        self.current_model = self.latest.requests[-1].model if self.latest else DEFAULT_MODEL
        model = as_model or (self.current_model if history.prices.rates(self.current_model) else DEFAULT_MODEL)
        self.priced_as = prices.canonical(model)
        self.outlook, self.ceilings = Outlook(self.setup, config), baseline.Ceilings(history.all_threads)
        self.works = self._run_on(model)
        self.sessions = len({work.session for work in self.works})
        self.simulation = self._simulation(self.works)
        # What already happens by itself. The meter's question is left out, since the history has its real answers.
        self.present = Scenario(config, self.outlook.hooks_run, self.outlook.automatic, savings=self.outlook.savings)
        self.options = sweep.run(self.simulation, config, self.outlook.sizes, self.outlook.kinds)
        self.in_force = max(map(self.options.__getitem__, self.outlook.in_force), key=Figures.saving, default=None)

    def _run_on(self, model: str) -> list[CountedWork]:
        """The same tokens at the rates of `model`, and in its window or a larger one of the user's.

        A subagent on a model that its session did not run keeps that, unless `as_model` asks otherwise.
        """
        main: dict[str, set[str]] = defaultdict(set)
        for work in () if self.as_model else self.history.works:
            if not work.thread.subagent:
                main[work.session].update(map(prices.canonical, {request.model for request in work.thread.requests}))

        def changed(work: CountedWork) -> CountedWork:
            requests = work.thread.requests
            if work.session in main and prices.canonical(requests[0].model) not in main[work.session]:
                return work._replace(ceiling=self.ceilings.of(work.thread))
            pairs = zip(work.rates, rates_of(requests, self.history.prices, model), strict=True)
            ceiling = max(self.ceilings.of(work.thread, model), self.outlook.own_ceiling)
            return work._replace(rates=[paid and rates for paid, rates in pairs], ceiling=ceiling)

        return list(map(changed, self.history.works))

    def _simulation(self, works: list[CountedWork]) -> Simulation:
        return Simulation(baseline.without_zenify(works, self.config), self.config, self.setup.uses_anthropics_api())

    def as_it_ran(self) -> Simulation:
        """The history on the models that ran it, at the prices that were paid."""
        works = [work._replace(ceiling=self.ceilings.of(work.thread)) for work in self.history.works]
        return self.simulation if works == self.works else self._simulation(works)

    @cached_property
    def measure(self) -> str:
        """What savings are shown in: dollars, unless most of the use had no price."""
        works = self.history.works
        is_partly_priced = not self.as_model and any(UNPRICED in work.rates for work in works)
        is_mostly_priced = not is_partly_priced or Unit.of(spend.cells(works)).in_dollars
        return USD if self.simulation.usd and is_mostly_priced else TOKENS

    @property
    def price_list(self) -> str:
        """Whose prices the figures are at, as a sentence."""
        if self.as_model:
            return f"The prices are those of {self.priced_as}."
        if self.priced_as == prices.canonical(self.current_model):
            return f"The prices are those of {self.priced_as}, which you run now."
        return f"You run {self.current_model}, which has no price, so the prices are those of {self.priced_as}."

    @cached_property
    def findings(self) -> disuse.Findings:
        deferred = self.simulation.deferred if LIGHT_START in self.outlook.savings else []
        can_cut = self.outlook.has_mod and not overriding(self.config, disuse.BRIEF_KEY)
        brief = self.config.strings(disuse.BRIEF_KEY) if can_cut else None
        return disuse.find(self.history, self.setup, deferred, brief)

    def compare(self, scenario: Scenario) -> Figures:
        """A scenario against the present. Another budget for the question is compared with the present budget."""
        asks = self.outlook.question and scenario.policy and scenario.policy[0] == BUDGET
        before = self.present._replace(policy=self.outlook.question) if asks else self.present
        return Figures(*self.simulation.figures(before, scenario))
