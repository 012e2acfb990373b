"""Every policy at every size, replayed on one history."""

from collections.abc import Container, Iterable

from zenify.auto.budget import BY_COST
from zenify.auto.restart import USUAL_BUDGET_TOKENS
from zenify.auto.survey import SAVINGS
from zenify.core.config import Config
from zenify.host import limits
from zenify.reports.simulation import caching, scenarios
from zenify.reports.simulation.scenarios import BUDGET, BUDGET_KEY, FOLD, FOLDS, Figures, Policy, Scenario, Simulation

SWEPT_TOKENS = (100_000, USUAL_BUDGET_TOKENS, 150_000, 200_000, 250_000, 300_000, 400_000)
BASH_CAP_CHARS = 10_000  # a third of the host's default
READ_CAP_TOKENS = 10_000
NEGLIGIBLE_SHARE = 0.01  # a difference under this share of the total is within the assumptions


class Option(Figures):
    kind: str
    size: int  # tokens, or characters for BASH_CAP and seconds for HOUR_CACHE; 0 for FOLD_BY_COST, or for a BUDGET off
    restarts: int  # clears, compactions or folds
    cuts: int  # denials, or results over the cap
    summaries: int = 0  # how many of the restarts were the host's summary
    cold_folds: int = 0  # how many of them came on the user's return to a cold cache
    questions: int = 0
    extra_requests: int = 0
    notes: int = 0  # how many of those asked for a fold's notes
    mean_budget: int = 0  # the budget that was in force at a fold, on average
    renewals: int = 0  # how many of the extra requests kept the cache warm

    @property
    def family(self) -> str:
        """Its kind, with a fold by cost as a fold."""
        return FOLD if self.kind in FOLDS else self.kind


def run(
    simulation: Simulation, config: Config, more_sizes: Iterable[int], kinds: Container[str] = ()
) -> dict[Policy, Option]:
    """The options of these `kinds`, or else of all."""
    sizes = sorted({*SWEPT_TOKENS, config.number(BUDGET_KEY), *more_sizes} - {0})
    policies = [
        *((kind, size) for size in sizes for kind in (BUDGET, scenarios.AUTO_COMPACT, FOLD)),
        (BUDGET, 0),
        (scenarios.FOLD_BY_COST, BY_COST),
        (scenarios.BASH_CAP, BASH_CAP_CHARS),
        (scenarios.READ_CAP, READ_CAP_TOKENS),
        (scenarios.HOUR_CACHE, limits.LONG_CACHE_SECONDS),
    ]
    wanted = [policy for policy in policies if not kinds or policy[0] in kinds]
    simulation.play([simulation.baseline, *(_scenario(policy, config) for policy in wanted)])  # in one pass
    return {policy: _option(policy, simulation, config) for policy in wanted}


def savings(config: Config) -> tuple[str, ...]:
    return tuple(name for name, key in SAVINGS.items() if config.flag(key))


def _scenario(policy: Policy, config: Config) -> Scenario:
    """A setting of the host's comes without our guard, and a fold with all that auto does."""
    if policy[0] == scenarios.HOUR_CACHE:
        return Scenario(config).changed_by(caching.for_an_hour)
    return Scenario(config, policy[0] in (BUDGET, *FOLDS), policy, savings=savings(config) * (policy[0] in FOLDS))


def _option(policy: Policy, simulation: Simulation, config: Config) -> Option:
    scenario = _scenario(policy, config)
    figures, (change,) = simulation.figures(simulation.baseline, scenario), simulation.play([scenario])
    counts = change.summaries, change.cold_folds, change.questions, change.extra_requests, change.notes
    mean_budget = round(change.budget_tokens / (change.restarts - change.summaries or 1))
    return Option(*figures, *policy, change.restarts, change.cuts, *counts, mean_budget, change.renewals)
