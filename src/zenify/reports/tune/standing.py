"""How this user is set up: what restarts a context today, and what could."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

from zenify.core import auto_state, folders, policy
from zenify.core.config import Config
from zenify.core.fields import Fields
from zenify.core.host import limits
from zenify.core.host.settings.setup import Setup
from zenify.reports.simulation.sweep import AUTO_COMPACT, BUDGET, BUDGET_KEY, FOLD, FOLD_BY_COST, SweepRow
from zenify.wiring import auto, auto_status, blockers, mod


class RestartSetup(NamedTuple):
    hooks_run: bool
    silenced: str  # what keeps hooks from running, installed or not
    auto: auto.Choice | None
    automatic: SweepRow | None  # the restart that auto, or a setting, has brought forward
    question: SweepRow | None  # the meter's budget, if the meter asks
    no_fold: str  # why `zenify auto on` would bring the host's summary
    wants_mod: bool  # if not, `zenify auto on` is given --summary
    overridden: str  # what would keep its budget from applying
    smallest_budget: int
    largest_budget: int  # the mod works within the user's own window
    default: SweepRow | None = None  # what `--budget auto` would bring about here
    pinned: bool = False  # `fold.budget` decides that, whatever `--budget` says
    usual_tokens: int = 0  # where a session like the latest ones restarts now

    @property
    def auto_kind(self) -> str:
        return AUTO_COMPACT if self.no_fold else FOLD

    @property
    def rows(self) -> list[SweepRow]:
        """Those that are in force."""
        return [row for row in (self.automatic, self.question) if row]

    @property
    def kinds(self) -> set[str]:
        """Those of the sweep that are in force, or could be."""
        named = {kind for kind, _ in filter(None, [*self.rows, self.default])}
        return {self.auto_kind, *named, *(() if self.auto else (BUDGET,))}

    @property
    def sizes(self) -> list[int]:
        """Those that a sweep needs for this user, beside the usual ones."""
        return [size for _, size in filter(None, [*self.rows, self.default])] + (
            [self.auto.budget] if self.auto else []
        )


def find(setup: Setup, config: Config) -> RestartSetup:
    status, hooks_run = auto_status.find(setup), blockers.hooks_run(setup)
    wants_mod = not any(blockers.of_mod(setup, mod.NAME)) and (not status.chosen or status.chosen.fold)
    asks = hooks_run and config.flag("meter.enabled") and not status.chosen
    no_fold = _no_fold(setup, status, config)
    mod_acts = wants_mod and not any(mod.obstacles(setup, status.host.version))
    own_window = status.trigger.tokens if mod_acts and not auto_state.window_budget(auto_state.stored()) else 0
    pinned, largest = config.number("fold.budget") if mod_acts else 0, own_window or auto.MOST_BUDGET_TOKENS
    usual = max(auto.usual_point(pinned, status.host, config).budget, auto.LEAST_BUDGET_TOKENS)
    return RestartSetup(
        hooks_run=hooks_run,
        silenced=_first(blockers.of_hooks(setup)),
        auto=status.chosen,
        automatic=_in_force(status, pinned),
        question=(BUDGET, config.number(BUDGET_KEY)) if asks else None,
        no_fold=no_fold,
        wants_mod=wants_mod,
        overridden=_overridden(setup),
        smallest_budget=auto.smallest_budget(status.host.prefix_tokens, config),
        largest_budget=largest,
        default=_row(not no_fold, pinned, min(usual, largest), is_capped=usual > largest),
        pinned=bool(pinned),
        usual_tokens=status.tokens,
    )


def _in_force(status: auto_status.Status, pinned: int) -> SweepRow | None:
    if not status.tokens:
        return None
    asked = pinned or (status.chosen.budget if status.chosen else policy.BY_COST)
    return _row(status.folds, asked, status.tokens, is_capped=status.tokens != status.budget)


def _row(folds: bool, asked: int, usual_tokens: int, is_capped: bool) -> SweepRow:
    """A fold is replayed by the rule that was asked for, and a summary or a window at the size of a usual session."""
    if not folds or is_capped:
        return FOLD if folds else AUTO_COMPACT, usual_tokens
    return FOLD if asked else FOLD_BY_COST, asked


def overriding(config: Config, key: str) -> str:
    """The variable or workspace file that would win over the user's own file; empty if there is none."""
    return "" if config.sources[key] in ("default", folders.config_file()) else config.sources[key]


def _first(problems: Iterator[blockers.Problem]) -> str:
    return next((f"{problem.path or ''} {problem.message}".strip() for problem in problems), "")


def _no_fold(setup: Setup, status: auto_status.Status, config: Config) -> str:
    if status.chosen and not status.chosen.fold:
        return "you chose --summary"
    able = mod.capabilities(status.host.version)
    if "fold" not in able or (config.flag("fold.notes") and "notes" not in able and not status.folds):
        lacks = "ask for a fold's notes" if able else "fold"
        return f"your latest session ran {status.host.version_text}, which cannot {lacks}"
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
