"""Turning auto on and off: the host's window, the mod, and the note of both that the meter reads."""

import json
import math
from pathlib import Path
from typing import NamedTuple

from zenify.core import auto_state, config, files, policy, tokens
from zenify.core.config import Config
from zenify.core.errors import ZenifyError
from zenify.core.host import compaction, paths
from zenify.core.host.limits import COMPACT_MARGIN_TOKENS
from zenify.core.host.settings import edits, setup
from zenify.core.host.settings.edits import SettingsEdit
from zenify.core.host.transcript import recent
from zenify.wiring import apply, mod, plan, record

OWNER = "auto"
VERSION = 1
LEAST_BUDGET_TOKENS = compaction.MIN_WINDOW_TOKENS - COMPACT_MARGIN_TOKENS
MOST_BUDGET_TOKENS = compaction.MAX_WINDOW_TOKENS - COMPACT_MARGIN_TOKENS
ROOM_TOKENS = policy.WARM_UP_TOKENS + 10_000  # the room to catch up after a restart, and then get something done


class Choice(NamedTuple):
    budget: int
    fold: bool  # if not, the host writes its summary and zenify adds a note


def chosen() -> Choice | None:
    stored = auto_state.stored()
    return Choice(stored.count("budget"), stored.flag("fold")) if stored.count("budget") else None


def _remember(choice: Choice) -> None:
    stored = {"version": VERSION, "settings": str(settings_file()), **choice._asdict()}
    files.make_private_folder(str(Path(auto_state.path()).parent))
    files.write_atomic(auto_state.path(), json.dumps(stored, indent=2).encode())


def settings_file() -> Path:
    return paths.settings_file("user", Path.cwd())


def _window(budget: int) -> SettingsEdit:
    return SettingsEdit((compaction.WINDOW_KEY,), budget + COMPACT_MARGIN_TOKENS)


def budget_or_usual(budget: int | None) -> int:
    """The given budget, or else the one that is set, or else the default."""
    if budget is not None:
        return budget
    return choice.budget if (choice := chosen()) else policy.AUTO_BUDGET_TOKENS


def smallest_budget(prefix_tokens: int, configuration: Config) -> int:
    needed = prefix_tokens + tokens.of_text(configuration.number("fold.digest_chars")) + ROOM_TOKENS
    return max(LEAST_BUDGET_TOKENS, math.ceil(needed / 1000) * 1000)


def check_budget(budget: int) -> None:
    prefix = recent.sessions(Path.cwd()).prefix_tokens
    smallest = smallest_budget(prefix, config.load(str(Path.cwd())))
    if budget > MOST_BUDGET_TOKENS:
        raise ZenifyError(f"no window holds a budget of {budget:,} tokens; the largest is {MOST_BUDGET_TOKENS:,}")
    if budget < smallest:
        cause = (
            f"Claude Code would ignore a budget of {budget:,} tokens"
            if budget < LEAST_BUDGET_TOKENS
            else f"a budget of {budget:,} tokens leaves no room to work, since your sessions start at {prefix:,}"
        )
        raise ZenifyError(f"{cause}; the smallest that works is --budget {smallest}")


def plan_on(budget: int) -> plan.FileChange:
    """The change to the settings. A ZenifyError says why there can be none."""
    check_budget(budget)
    return _plan_window(budget)


def _plan_window(budget: int) -> plan.FileChange:
    change = plan.edit(settings_file(), OWNER, [_window(budget)])
    if problem := setup.layer_of("user", change.path, change.new).problem:
        raise ZenifyError(f"{change.path} {problem}")
    return change


def turn_on(budget: int, fold: bool = True) -> plan.FileChange:
    """Turn auto on.

    It is first turned on with the host's summary, so that a failure to write the mod leaves a state that works.
    """
    check_budget(budget)
    try:
        change, _ = apply.carry_out(lambda: _plan_window(budget))
    except OSError as error:
        raise ZenifyError(
            f"{error.filename}: {error.strerror}. Nothing was changed; set {compaction.WINDOW_KEY} to "
            f"{_window(budget).value} in {settings_file()} yourself, and run this again"
        ) from error
    _remember(Choice(budget, mod.is_installed()))
    try:
        mod.write() if fold else mod.remove()
    except (OSError, ZenifyError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
        raise ZenifyError(
            f"auto is on, but the mod for the fold could not be {'written' if fold else 'removed'} ({cause}); "
            "put that right and run this again, or run `zenify auto off`"
        ) from error
    _remember(Choice(budget, fold))
    return change


def plan_off() -> plan.FileChange:
    change, choice = plan.undo(settings_file(), OWNER), chosen()
    # The record is gone, and the user's own window with it, so ours is only removed.
    if choice and change.old and not record.load(change.path, OWNER):
        return change._replace(new=edits.reverted(change.old, [_window(choice.budget)], None))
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
