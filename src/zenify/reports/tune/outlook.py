"""How this user is set up: what restarts a context today, and what could."""

from typing import NamedTuple

from zenify.auto import problems
from zenify.auto.budget import BY_COST
from zenify.auto.restart import MOST_BUDGET_TOKENS, Choice, Decision
from zenify.auto.survey import Survey
from zenify.core import folders
from zenify.core.config import Config
from zenify.host.settings.setup import Setup
from zenify.install import blockers, mod
from zenify.reports.simulation.sweep import AUTO_COMPACT, BUDGET, BUDGET_KEY, FOLD, FOLD_BY_COST, SweepRow


class Outlook(NamedTuple):
    hooks_run: bool
    silenced: str  # what keeps hooks from running, installed or not
    auto: Choice | None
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


def find(setup: Setup, config: Config) -> Outlook:
    found, hooks_run = Survey(setup, config), blockers.hooks_run(setup)
    wants_mod = not any(blockers.of_mod(setup, mod.NAME)) and (not found.choice or found.choice.fold)
    given, usual = found.supposing(Choice(BY_COST, not found.choice or found.choice.fold))
    own, trigger, silenced = setup.layers[0], given.trigger, next(blockers.of_hooks(setup), None)
    overridden = f"{trigger.path or 'your environment'} {problems.override(trigger)}" if given.is_narrow else ""
    asks = hooks_run and config.flag("meter.enabled") and not found.choice
    return Outlook(
        hooks_run=hooks_run,
        silenced=silenced.cause if silenced else "",
        auto=found.choice,
        automatic=_row(found.now) if found.now.tokens else None,
        question=(BUDGET, config.number(BUDGET_KEY)) if asks else None,
        no_fold=usual.no_fold if trigger.enabled else given.obstacle,
        wants_mod=wants_mod,
        overridden=f"{own.path} {own.problem}" if own.problem else overridden,
        smallest_budget=usual.smallest_budget,
        largest_budget=(not usual.window and trigger.tokens) or MOST_BUDGET_TOKENS,
        default=_row(usual._replace(tokens=usual.window or usual.point.budget)),
        pinned=bool(not usual.window and config.number("fold.budget")),
        usual_tokens=found.now.tokens,
    )


def _row(decided: Decision) -> SweepRow:
    """A fold is replayed by the rule that was asked for, and a summary or a window at the size of a usual session."""
    if decided.no_fold or decided.point.why == "window":
        return AUTO_COMPACT if decided.no_fold else FOLD, decided.tokens
    return FOLD if decided.asked else FOLD_BY_COST, decided.asked


def overriding(config: Config, key: str) -> str:
    """The variable or workspace file that would win over the user's own file; empty if there is none."""
    return "" if config.sources[key] in ("default", folders.config_file()) else config.sources[key]
