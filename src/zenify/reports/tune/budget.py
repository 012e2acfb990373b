"""Which row of the sweep to go by: auto at some size, or the question at some size."""

import os
from collections.abc import Iterable, Mapping

from zenify.core import folders, policy
from zenify.core.config import Config
from zenify.reports.replay.sweep import BUDGET, BUDGET_KEY, NEGLIGIBLE_SHARE, Option, saving
from zenify.reports.tune.standing import RestartSetup, SweepRow
from zenify.wiring import auto


def automatic(options: Mapping[SweepRow, Option], standing: RestartSetup) -> list[Option]:
    """The rows that `zenify auto on` accepts."""
    sizes = range(standing.smallest_budget, auto.MOST_BUDGET_TOKENS + 1)
    return [one for one in options.values() if one.kind == standing.auto_kind and one.size in sizes]


def open_to(options: Mapping[SweepRow, Option], standing: RestartSetup, config: Config) -> list[Option]:
    can_ask = not (standing.auto or standing.silenced) and config.flag("meter.enabled")
    asking = [one for one in options.values() if one.kind == BUDGET]
    if os.path.isabs(overriding(config, BUDGET_KEY)):  # a workspace's file, which its team has agreed on
        asking = [options[BUDGET, config.number(BUDGET_KEY)]]
    return [*([] if standing.overridden else automatic(options, standing)), *(asking if can_ask else [])]


def overriding(config: Config, key: str) -> str:
    """The variable or workspace file that would win over the user's own file; empty if there is none."""
    return "" if config.sources[key] in ("default", folders.config_file()) else config.sources[key]


def best(candidates: Iterable[Option], in_force: Option | None, measure: str) -> Option | None:
    """Of those that save about the most: the one in force, else one that needs no answer and restarts least."""
    options = [*candidates, *([in_force] if in_force else [])]
    if max((saving(one, measure) for one in options), default=0) < NEGLIGIBLE_SHARE:
        # Nothing is worth turning on, but what is on may be losing at its size.
        options = [one for one in options if in_force and one.kind == in_force.kind]
    most = max((saving(one, measure) for one in options), default=0)

    def rank(one: Option) -> tuple[bool, bool, int, float, int]:
        distance = abs(one.size - policy.AUTO_BUDGET_TOKENS) if one.size else auto.MOST_BUDGET_TOKENS
        return one is not in_force, one.kind == BUDGET, one.restarts + one.cuts, -saving(one, measure), distance

    return min((one for one in options if saving(one, measure) > most - NEGLIGIBLE_SHARE), key=rank, default=None)
