"""The plan that the mod follows for one agent: the sizes at which it acts, and what it offers in the session."""

import os
import time
from contextlib import suppress
from pathlib import Path

from zenify import fold
from zenify.auto import restart, stored
from zenify.auto.budget import OVERRUN_SHARE, WORK_TOKENS
from zenify.auto.restart import Circumstances, Decision
from zenify.core import config as configuration
from zenify.core import folders, text
from zenify.core.config import Config
from zenify.core.tallies import BY_MOD, BY_WINDOW, HOLD
from zenify.fold import budget, objections
from zenify.host.events import HookEvent, HookReply
from zenify.host.session_finder import FoundSession
from zenify.host.settings.setup import Setup
from zenify.install import mod, wiring
from zenify.record.digest import notes

SUBAGENTS_FROM_TOKENS = 60_000  # no budget is smaller, so a smaller subagent needs no plan
NEAR_LIMIT_TOKENS = 5_000  # this near its ceiling, a compaction is never skipped
NOTES_MAX_TOKENS = 6_000  # the model's thinking counts too
TOOL = {
    "name": "recall",
    "description": "Get back anything from earlier in this session, tool output included: search by words, "
    "or give a reference such as r:cde7641 for that item whole.",
    "inputSchema": {
        "type": "object",
        "properties": {"query": {"type": "string"}, "page": {"type": "integer"}},
        "required": ["query"],
    },
    "isReadOnly": True,
    "isConcurrencySafe": True,
    "isDeferred": False,
}


def answer(found: FoundSession, asked: HookEvent, config: Config) -> HookReply:
    """With the mod in the skills folder too, the plugin's copy only draws, and serves `/znf` if the other cannot."""
    setup, in_plugin = Setup(Path(asked.workspace)), asked.flag("in_plugin")
    yields = in_plugin and mod.is_installed()
    plan: HookReply = {"watch": _watched(asked.workspace, setup), "program": wiring.fast_program()}
    plan["draws"] = in_plugin and not setup.deciding("statusLine").values.child("statusLine").raw
    if yields:
        return plan | {"yields": mod.speaks(asked.count("protocol"))}
    given, decided = budget.of(found, asked, config)
    is_on = restart.is_on(given.choice, given.own_choice)
    plan |= {"tool": TOOL if is_on else None, "acts": is_on and not given.obstacle}
    if config.flag("fold.notes") and "notes" in budget.capabilities(asked):
        plan["notes"] = {"prompt": notes.REQUEST, "maxTokens": NOTES_MAX_TOKENS}
    if not plan["acts"]:
        withdraw(found, asked)
        return plan
    return plan | _limits(found, asked, given, decided)


def _limits(found: FoundSession, asked: HookEvent, given: Circumstances, decided: Decision) -> HookReply:
    point, ceiling, prefix = decided.point, given.trigger.tokens, given.pace.prefix_tokens
    limits: HookReply = {
        "is_held": given.own_choice == HOLD,
        "plan_at": SUBAGENTS_FROM_TOKENS,
        "room": WORK_TOKENS,
        "retry_after": WORK_TOKENS,
        "skip_below": ceiling - NEAR_LIMIT_TOKENS,
        "subagents_skip_below": min(ceiling, budget.SMALL_WINDOW_TOKENS * 3 // 4) - NEAR_LIMIT_TOKENS,
    }
    folds = not decided.idle and asked.flag("gets_events")
    if not asked.agent_id and asked.flag("gets_events"):
        _record(found, point.budget if folds and prefix else 0)
    if not folds:
        return limits
    if 0 < ceiling <= point.budget:  # the host compacts there by itself, so only the notes are asked for
        limits["notes_at"] = int(ceiling / OVERRUN_SHARE)
    else:
        limits |= {"notes_at": point.budget, "fold_at": point.budget, "wait_at": int(point.budget * OVERRUN_SHARE)}
    if point.cold_from and not asked.agent_id:
        limits["cold_at"] = point.cold_from
        limits["folds_cold"] = asked.flag("cold") and asked.count("tokens") >= point.cold_from and _can_fold(found)
    if point.why == "raised" and prefix:
        whose, why = "a subagent's" if asked.agent_id else "this session's", budget.reason(given, decided, "")
        limits["line"] = f"znf fold: {whose} budget is {text.tokens(point.budget)}, {why}"
    return limits


def _can_fold(found: FoundSession) -> bool:
    work = fold.read(found, [])
    return not (objections.to_any_fold(work, []) or objections.without_notes(work))


def withdraw(found: FoundSession, asked: HookEvent) -> None:
    """Withdraw the budget that the mod recorded, if it did."""
    with suppress(OSError):
        if not asked.agent_id and found.store.session().budget_by == BY_MOD:
            _record(found, 0, by=BY_WINDOW)


def _record(found: FoundSession, tokens: int, by: str = BY_MOD) -> None:
    """For the statusline and the meter. A fold does not depend on it."""
    with suppress(OSError), found.store as session:
        session.budget, session.budget_by, session.budget_since = tokens, by, int(time.time())


def _watched(workspace: str, setup: Setup) -> list[str]:
    """The files whose change calls for a new plan."""
    own = configuration.workspace_file(workspace) or os.path.join(workspace, configuration.WORKSPACE_FILE)
    settings = [str(layer.path) for layer in setup.layers]
    return [stored.path(), folders.config_file(), own, str(mod.folder() / mod.RELAY), *settings]
