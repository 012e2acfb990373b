"""Replays a user's history with changes made, and compares it with the way that they are set up now."""

from functools import cached_property
from pathlib import Path

from zenify.core import prices
from zenify.core.config import Config
from zenify.core.prices import DEFAULT_MODEL, Prices
from zenify.history.selection import UNPRICED, History
from zenify.host.settings.setup import Setup
from zenify.reports.simulation import pricing, sweep
from zenify.reports.simulation.scenarios import BUDGET, TOKENS, USD, Figures, Scenario, Simulation
from zenify.reports.tune import disuse
from zenify.reports.tune.outlook import Outlook


class Tuner:
    """Advice is for the future, so it is at the prices of the model that the user runs now, or else of `as_model`."""

    def __init__(self, history: History, config: Config, folder: Path, as_model: str = "") -> None:
        self.history, self.config, self.setup, self.as_model = history, config, Setup(folder), as_model
        # The main thread that ran last, whatever the report covers. A script's run counts only if there is no other.
        main = [thread for thread in history.all_threads if not thread.subagent]
        self.latest = max(main, key=lambda thread: (not thread.unattended, thread.requests[-1].time), default=None)
        self.current_model, table = self.latest.requests[-1].model if self.latest else DEFAULT_MODEL, Prices(config)
        model = as_model or (self.current_model if table.rates(self.current_model) else DEFAULT_MODEL)
        self.priced_as = prices.canonical(model)
        self.works = pricing.as_model(history.works, model, table, with_helpers=bool(as_model))
        self.sessions = len({work.session for work in self.works})
        self.simulation, self.outlook = Simulation(self.works), Outlook(self.setup, config)
        # What already happens by itself. The meter's question is left out, since the history has its real answers.
        self.present = Scenario(config, self.outlook.hooks_run, self.outlook.automatic)
        self.options = sweep.run(self.simulation, config, self.outlook.sizes, self.outlook.kinds)
        self.in_force = max(
            (self.options[policy] for policy in self.outlook.in_force), key=Figures.saving, default=None
        )

    @cached_property
    def measure(self) -> str:
        """What savings are shown in: dollars, unless most of the use had no price."""
        works = self.history.works
        counted = sum([len(work.rates) - work.rates.count(None) for work in works])
        partly = (work for work in works if UNPRICED in work.rates and not self.as_model)
        unpriced = [request.context for work in partly for request, rates in work.counted() if rates is UNPRICED]
        mostly_priced = len(unpriced) < counted and sum(unpriced) * 2 <= self.simulation.carried_tokens
        return USD if self.simulation.usd and mostly_priced else TOKENS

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
        return disuse.find(self.history, self.setup)

    def compare(self, scenario: Scenario) -> Figures:
        """A scenario against the present. Another budget for the question is compared with the present budget."""
        asks = self.outlook.question and scenario.policy and scenario.policy[0] == BUDGET
        before = self.present._replace(policy=self.outlook.question) if asks else self.present
        return Figures(*self.simulation.figures(*self.simulation.play([before, scenario])))
