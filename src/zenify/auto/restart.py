"""What restarts a session, at what size, and why not a fold. The mod, `auto`, the doctor and tune all ask here."""

import math
from pathlib import Path
from typing import NamedTuple

from zenify.auto import budget
from zenify.core import text
from zenify.core.config import Config
from zenify.core.tallies import HOLD
from zenify.host import compaction, limits
from zenify.install import mod

LEAST_BUDGET_TOKENS = compaction.MIN_WINDOW_TOKENS - limits.COMPACT_MARGIN_TOKENS
MOST_BUDGET_TOKENS = compaction.MAX_WINDOW_TOKENS - limits.COMPACT_MARGIN_TOKENS
USUAL_BUDGET_TOKENS = 120_000  # until a session has shown how large it starts


class Choice(NamedTuple):
    budget: int  # or budget.BY_COST
    fold: bool  # if not, the host writes its summary and zenify adds a record


class Circumstances(NamedTuple):
    choice: Choice | None  # None while auto is off
    trigger: compaction.Trigger  # where the host compacts by itself
    is_narrow: bool  # that was set for a project, a model or a shell, and so replaces auto's budget
    obstacle: str  # what keeps the mod from acting
    version: tuple[int, ...]  # the host's; empty if it is unknown
    pace: budget.Pace
    own_choice: str = ""  # this session's, from `/znf`: `hold`, `auto` or a number of tokens


class Decision(NamedTuple):
    tokens: int  # where the session restarts; 0 for never, or for the host's default
    idle: str  # why the mod does not choose that moment; empty if it does
    no_fold: str  # why the restart is the host's summary; empty if it is a fold
    point: budget.RestartPoint  # where the mod would act
    asked: int  # the budget that was asked for
    source: str  # who asked
    window: int  # the budget that auto writes as the host's window; 0 where it needs none

    @property
    def smallest_budget(self) -> int:
        """The smallest that this session does not raise."""
        return max(LEAST_BUDGET_TOKENS, math.ceil((self.point.floor + budget.WORK_TOKENS) / 1000) * 1000)


def decide(given: Circumstances, config: Config) -> Decision:
    asked, source = _asked(given, config)
    usual = budget.BY_COST if given.pace.prefix_tokens else USUAL_BUDGET_TOKENS
    point = budget.restart_point(config, given.pace, asked or usual, given.trigger.tokens)
    point = point._replace(why="cost") if not asked and point.why == "chosen" else point
    no_fold = idle = _idle(given)
    if not idle and config.flag("fold.notes") and "notes" not in mod.capabilities(given.version):
        no_fold = f"Claude Code {mod.dotted(given.version)} cannot ask for a fold's notes"
    window = 0
    if given.choice and (given.obstacle or not given.choice.fold):
        # The host waits for no break, so by cost its summary comes where a fold in mid-turn would.
        sized = budget.restart_point(config, given.pace, given.choice.budget or usual)
        window = sized.budget if given.choice.budget else int(round(sized.budget * budget.MID_TURN_SHARE, -3))
        window = min(max(window, LEAST_BUDGET_TOKENS), MOST_BUDGET_TOKENS)
    return Decision(given.trigger.tokens if idle else point.budget, idle, no_fold, point, asked, source, window)


def is_on(choice: Choice | None, own_choice: str) -> bool:
    """A budget given to `/znf` turns the fold on for that session."""
    return bool(choice and choice.fold) or own_choice not in ("", HOLD)


def _idle(given: Circumstances) -> str:
    if not is_on(given.choice, given.own_choice):
        return "you chose --summary" if given.choice else "auto is off"
    if not given.trigger.enabled and not given.obstacle:
        return "Claude Code's automatic compaction is switched off"
    return given.obstacle or ("folds are on hold until /znf budget" if given.own_choice == HOLD else "")


def _asked(given: Circumstances, config: Config) -> tuple[int, str]:
    """The narrowest choice counts: the session's, the configuration's, a window of the user's, and then auto's."""
    if given.own_choice not in ("", HOLD):
        return text.token_count(given.own_choice) or budget.BY_COST, "/znf budget"
    if config.number("fold.budget"):
        return config.number("fold.budget"), f"fold.budget in {Path(config.sources['fold.budget']).name}"
    if given.is_narrow:
        return given.trigger.tokens, f"your {given.trigger.key}"
    return given.choice.budget if given.choice else budget.BY_COST, "zenify auto on --budget"
