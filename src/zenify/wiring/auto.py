"""Turning auto on and off: the stored choice, the mod, and the host's window where the mod cannot fold."""

import json
import math
import os
import time
from pathlib import Path
from typing import NamedTuple

from zenify.core import auto_state, config, files, policy, text
from zenify.core.config import Config
from zenify.core.errors import ZenifyError
from zenify.core.host import compaction, paths
from zenify.core.host.limits import COMPACT_MARGIN_TOKENS
from zenify.core.host.settings import edits, setup
from zenify.core.host.settings.edits import SettingsEdit
from zenify.core.host.transcript import recent
from zenify.core.prices import Prices
from zenify.wiring import apply, mod, plan, record

OWNER = "auto"
VERSION = 2
LEAST_BUDGET_TOKENS = compaction.MIN_WINDOW_TOKENS - COMPACT_MARGIN_TOKENS
MOST_BUDGET_TOKENS = compaction.MAX_WINDOW_TOKENS - COMPACT_MARGIN_TOKENS


class Choice(NamedTuple):
    budget: int  # or policy.BY_COST
    fold: bool  # if not, the host writes its summary and zenify adds a note


def chosen() -> Choice | None:
    stored = auto_state.stored()
    return Choice(stored.count("budget"), stored.flag("fold")) if stored.count("version") else None


def since() -> float:
    """When the present choice was made. Version 1 did not record that."""
    return auto_state.stored().count("since") or os.path.getmtime(auto_state.path())


def _remember(choice: Choice, window: int) -> None:
    if (choice, window) == (chosen(), auto_state.window_budget(auto_state.stored())):
        return
    stored = {"version": VERSION, "settings": str(settings_file()), **choice._asdict(), "window": window}
    files.make_private_folder(str(Path(auto_state.path()).parent))
    files.write_atomic(auto_state.path(), json.dumps(stored | {"since": int(time.time())}, indent=2).encode())


def settings_file() -> Path:
    return paths.settings_file("user", Path.cwd())


def _window(budget: int) -> SettingsEdit:
    return SettingsEdit((compaction.WINDOW_KEY,), budget + COMPACT_MARGIN_TOKENS)


def parse_budget(words: str) -> int:
    if words.strip().lower() == "auto":
        return policy.BY_COST
    if (tokens := text.token_count(words)) is None:
        raise ValueError(f"{words!r} is not `auto` or a number of tokens, such as 120000 or 120k.")
    if tokens == policy.BY_COST:
        raise _too_small(tokens)
    return tokens


def _too_small(budget: int) -> ZenifyError:
    return ZenifyError(
        f"a budget of {budget:,} tokens leaves no room to work; the smallest is --budget {LEAST_BUDGET_TOKENS}"
    )


def budget_or_usual(budget: int | None) -> int:
    """The given budget, or else the one that is set, or else the budget by cost."""
    if budget is not None:
        return budget
    return choice.budget if (choice := chosen()) else policy.BY_COST


def usual_point(budget: int, host: recent.Recent, configuration: Config) -> policy.RestartPoint:
    """Where a session like the latest ones would restart."""
    budget = budget or (policy.BY_COST if host.prefix_tokens else policy.AUTO_BUDGET_TOKENS)
    rates = Prices(configuration).ratios(host.model)
    return policy.restart_point(
        configuration, rates, host.prefix_tokens, chosen=budget, for_an_hour=host.caches_for_an_hour
    )


def smallest_budget(prefix_tokens: int, configuration: Config) -> int:
    """The smallest that a session which starts at `prefix_tokens` does not raise."""
    floor = usual_point(policy.BY_COST, recent.Recent((), "", prefix_tokens), configuration).floor
    return max(LEAST_BUDGET_TOKENS, math.ceil((floor + policy.WORK_TOKENS) / 1000) * 1000)


def check_budget(budget: int) -> None:
    if budget > MOST_BUDGET_TOKENS:
        raise ZenifyError(f"no window holds a budget of {budget:,} tokens; the largest is {MOST_BUDGET_TOKENS:,}")
    if policy.BY_COST != budget < LEAST_BUDGET_TOKENS:
        raise _too_small(budget)


def window_budget(choice: Choice) -> int:
    """The budget to write as the host's window. It is 0 where the mod can fold, since that chooses its own moment."""
    host = recent.sessions(Path.cwd())
    if choice.fold and not any(mod.obstacles(setup.Setup(Path.cwd()), host.version)):
        return 0
    budget = usual_point(choice.budget, host, config.load(str(Path.home()))).budget
    return min(max(budget, LEAST_BUDGET_TOKENS), MOST_BUDGET_TOKENS)


def plan_on(budget: int, fold: bool = True) -> plan.FileChange:
    """The change to the settings. A ZenifyError says why there can be none."""
    check_budget(budget)
    return _plan_window(window_budget(Choice(budget, fold)))


def _plan_window(budget: int) -> plan.FileChange:
    if not budget:
        return plan_off()
    change = plan.edit(settings_file(), OWNER, [_window(budget)])
    if problem := setup.layer_of("user", change.path, change.new).problem:
        raise ZenifyError(f"{change.path} {problem}")
    return change


def turn_on(budget: int, fold: bool = True) -> plan.FileChange:
    """Turn auto on. If the mod cannot be written, it is on with the host's summary, which is a state that works."""
    check_budget(budget)
    change = _apply(Choice(budget, fold))
    try:
        mod.write() if mod.is_wanted(fold) else mod.remove()
    except (OSError, ZenifyError) as error:
        if fold:
            _apply(Choice(budget, False))
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
        raise ZenifyError(
            f"auto is on, but the mod for the fold could not be {'written' if fold else 'removed'} ({cause}); "
            "put that right and run this again, or run `zenify auto off`"
        ) from error
    return change


def _apply(choice: Choice) -> plan.FileChange:
    window = window_budget(choice)
    try:
        change, _ = apply.carry_out(lambda: _plan_window(window))
    except OSError as error:
        step = (
            f"set {compaction.WINDOW_KEY} to {_window(window).value}" if window else f"remove {compaction.WINDOW_KEY}"
        )
        raise ZenifyError(
            f"{error.filename}: {error.strerror}. Nothing was changed; {step} in {settings_file()} yourself, "
            "and run this again"
        ) from error
    _remember(choice, window)
    return change


def plan_off() -> plan.FileChange:
    change, window = plan.undo(settings_file(), OWNER), auto_state.window_budget(auto_state.stored())
    # The record is gone, and the user's own window with it, so ours is only removed.
    if window and change.old and not record.load(change.path, OWNER):
        return change._replace(new=edits.reverted(change.old, [_window(window)], None))
    return change


def turn_off() -> plan.FileChange:
    with apply.tidying(settings_file()):
        change, _ = apply.carry_out(plan_off)
        Path(auto_state.path()).unlink(missing_ok=True)
        mod.remove()
    return change


def has_traces() -> bool:
    """Whether `turn_off` has anything to do, also after a killed run or with the state folder gone."""
    return bool(chosen() or record.load(settings_file(), OWNER) or mod.is_installed())
