"""How this user is set up: what restarts a context today, and what could."""

import sys

from zenify.auto import problems
from zenify.auto.budget import BY_COST
from zenify.auto.restart import MOST_BUDGET_TOKENS, Choice, Decision
from zenify.auto.survey import Survey
from zenify.core import folders
from zenify.core.config import Config
from zenify.host.settings.setup import Setup
from zenify.install import blockers, mod
from zenify.reports.simulation import sweep
from zenify.reports.simulation.scenarios import AUTO_COMPACT, BUDGET, BUDGET_KEY, FOLD, FOLD_BY_COST, Policy


class Outlook:
    def __init__(self, setup: Setup, config: Config) -> None:
        self.survey = found = Survey(setup, config)
        self.auto = found.choice
        self.hooks_run = blockers.hooks_run(setup)
        self.silenced = next((blocker.cause for blocker in blockers.of_hooks(setup)), "")  # installed or not
        # The restart that auto, or a setting, has brought forward; and the meter's budget, if the meter asks.
        self.automatic = _policy(found.now) if found.now.tokens else None
        asks = self.hooks_run and config.flag("meter.enabled") and not self.auto
        self.question = (BUDGET, config.number(BUDGET_KEY)) if asks else None
        self.savings = tuple(name for name in sweep.savings(config) if name in found.capabilities)
        set_by_user = 0 if found.window else found.given.trigger.tokens  # where the host compacts, with no zenify
        self.own_ceiling = set_by_user if found.given.trigger.enabled else sys.maxsize

        # The rest is about what `zenify auto on --budget auto` would bring about here.
        folds = not self.auto or self.auto.fold
        given, usual = found.supposing(Choice(BY_COST, folds))
        own, trigger = setup.layers[0], given.trigger
        self.default = _policy(usual._replace(tokens=usual.window or usual.point.budget))
        self.wants_mod = folds and not any(blockers.of_mod(setup, mod.NAME))  # if not, it is given --summary
        loads = all(obstacle.level == "info" for obstacle in found.obstacles) and (folds or self.hooks_run)
        possible = mod.capabilities(found.host.version) if loads else []
        self.has_mod = "light_start" in possible and mod.is_present(setup)
        self.auto_savings = tuple(name for name in sweep.savings(config) if name in possible)
        self.no_fold = usual.no_fold if trigger.enabled else given.obstacle  # why it would be the host's summary
        self.auto_kind = AUTO_COMPACT if self.no_fold else FOLD
        narrower = f"{trigger.path or 'your environment'} {problems.override(trigger)}" if given.is_narrow else ""
        self.overridden = f"{own.path} {own.problem}" if own.problem else narrower  # why its budget would not apply
        self.pinned = bool(not usual.window and config.number("fold.budget"))  # `--budget` would have no effect
        largest = (not usual.window and trigger.tokens) or MOST_BUDGET_TOKENS  # the mod keeps within the user's window
        self.budgets = range(0) if self.pinned else range(usual.smallest_budget, largest + 1)

    @property
    def in_force(self) -> list[Policy]:
        return [policy for policy in (self.automatic, self.question) if policy]

    @property
    def kinds(self) -> set[str]:
        """Those of the sweep that are in force, or could be."""
        asking = () if self.auto else (BUDGET,)
        return {self.auto_kind, *(kind for kind, _ in (*self.in_force, self.default)), *asking}

    @property
    def sizes(self) -> list[int]:
        """Those that a sweep needs for this user, beside the usual ones."""
        return [*(size for _, size in (*self.in_force, self.default)), *([self.auto.budget] if self.auto else [])]


def _policy(decided: Decision) -> Policy:
    """A fold is replayed by the rule that was asked for, and a summary or a window at the size of a usual session."""
    if decided.no_fold or decided.point.why == "window":
        return AUTO_COMPACT if decided.no_fold else FOLD, decided.tokens
    return FOLD if decided.asked else FOLD_BY_COST, decided.asked


def overriding(config: Config, key: str) -> str:
    """The variable or workspace file that would win over the user's own file; empty if there is none."""
    return "" if config.sources[key] in ("default", folders.config_file()) else config.sources[key]
