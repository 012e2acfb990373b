"""How this user is set up: what restarts a context today, and what could."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

from zenify.core import folders, policy
from zenify.core.config import Config
from zenify.core.fields import Fields
from zenify.core.host import limits
from zenify.core.host.settings.setup import Setup
from zenify.reports.simulation.sweep import AUTO_COMPACT, BUDGET, BUDGET_KEY, FOLD
from zenify.wiring import auto, auto_status, blockers, mod

SweepRow = tuple[str, int]  # a row of the sweep: a kind and a size


class RestartSetup(NamedTuple):
    hooks_run: bool
    silenced: str  # what keeps hooks from running, installed or not
    auto: auto.Choice | None
    automatic: SweepRow | None  # the compaction that a setting has brought forward
    question: SweepRow | None  # the meter's budget, if the meter asks
    no_fold: str  # why `zenify auto on` would bring the host's summary
    wants_mod: bool  # if not, `zenify auto on` is given --summary
    overridden: str  # what would keep its budget from applying
    smallest_budget: int

    @property
    def auto_kind(self) -> str:
        return AUTO_COMPACT if self.no_fold else FOLD


def find(setup: Setup, config: Config) -> RestartSetup:
    status, hooks_run = auto_status.find(setup), blockers.hooks_run(setup)
    wants_mod = not any(blockers.of_mod(setup, mod.NAME)) and (not status.chosen or status.chosen.fold)
    asks = hooks_run and config.flag("meter.enabled") and not status.chosen
    return RestartSetup(
        hooks_run=hooks_run,
        silenced=_first(blockers.of_hooks(setup)),
        auto=status.chosen,
        automatic=(FOLD if status.folds else AUTO_COMPACT, status.trigger.tokens) if status.trigger.tokens else None,
        question=(BUDGET, config.number(BUDGET_KEY)) if asks else None,
        no_fold=_no_fold(setup, status),
        wants_mod=wants_mod,
        overridden=_overridden(setup),
        smallest_budget=auto.smallest_budget(status.host.prefix_tokens, config),
    )


def overriding(config: Config, key: str) -> str:
    """The variable or workspace file that would win over the user's own file; empty if there is none."""
    return "" if config.sources[key] in ("default", folders.config_file()) else config.sources[key]


def _first(problems: Iterator[blockers.Problem]) -> str:
    return next((f"{problem.path or ''} {problem.message}".strip() for problem in problems), "")


def _no_fold(setup: Setup, status: auto_status.Status) -> str:
    if status.chosen and not status.chosen.fold:
        return "you chose --summary"
    if () < status.host.version < mod.SINCE:
        return f"your latest session ran {status.host.version_text}, which cannot fold"
    return _first(blockers.of_mod(setup, mod.NAME))


def _overridden(setup: Setup) -> str:
    """What would override auto's budget, if anything.

    This tries it: a copy of the user's settings is given the window, and the host's rules say whose window is in force.
    """
    own, trial = setup.layers[0], copy.copy(setup)
    if own.problem:
        return f"{own.path} {own.problem}"
    window = limits.compact_at(policy.AUTO_BUDGET_TOKENS)
    trial.layers = [own._replace(values=Fields(own.values.raw | window)), *setup.layers[1:]]
    trigger = auto_status.find(trial).trigger
    if trigger.key in window and trigger.path == str(own.path):
        return ""
    effect = "overrides the budget" if trigger.enabled else "turns automatic compaction off"
    return f"{trigger.path or 'your environment'} sets {trigger.key}, which {effect}"


Standing, Row = RestartSetup, SweepRow  # their released names
