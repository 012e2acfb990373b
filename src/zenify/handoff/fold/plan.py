"""The plan that the mod follows for one agent: the sizes at which it acts, and what it offers in the session."""

import os
import time
from contextlib import suppress
from pathlib import Path

from zenify import wiring
from zenify.core import auto_state, folders, policy, text
from zenify.core import config as configuration
from zenify.core.config import Config
from zenify.core.host.events import HookEvent, HookReply
from zenify.core.host.settings.setup import Setup
from zenify.core.session_finder import FoundSession
from zenify.handoff import fold
from zenify.handoff.digest import notes
from zenify.handoff.fold import budget, objections
from zenify.wiring import auto, blockers, mod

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
        return plan | {"yields": not mod.is_first_version()}
    plan["tool"] = TOOL if is_on(found, asked) else None
    if config.flag("fold.notes") and "notes" in budget.capabilities(asked):
        plan["notes"] = {"prompt": notes.REQUEST, "maxTokens": NOTES_MAX_TOKENS}
    acts = not inaction(found, asked, setup)
    return plan | (_limits(found, asked, config, setup) if acts else {"acts": stop(found, asked)})


def is_on(found: FoundSession, asked: HookEvent) -> bool:
    """A budget given to `/znf` turns the fold on for that session."""
    chosen = auto.chosen()
    return bool(chosen and chosen.fold) or budget.choice_of(found, asked) not in ("", budget.HOLD)


def inaction(found: FoundSession, asked: HookEvent, setup: Setup) -> str:
    """Why the mod folds nothing by itself in this session; empty if it does."""
    if not is_on(found, asked):
        return "auto uses Claude Code's summary" if auto.chosen() else "auto is off"
    # The host passes its hooks' events only to a mod that it also lets compact.
    if not asked.flag("heard") and (problem := next(blockers.of_mod(setup, ""), None)):
        return f"{problem.path or ''} {problem.message}".strip()
    return ""


def _limits(found: FoundSession, asked: HookEvent, config: Config, setup: Setup) -> HookReply:
    own, is_held = budget.of(found, asked, config, setup), budget.choice_of(found, asked) == budget.HOLD
    point, is_enabled = own.point, asked.child("host").raw.get("enabled") is not False
    small_ceiling = min(own.ceiling, budget.SMALL_WINDOW_TOKENS * 3 // 4)
    limits: HookReply = {
        "acts": True,
        "is_held": is_held,
        "plan_at": SUBAGENTS_FROM_TOKENS,
        "room": policy.WORK_TOKENS,
        "retry_after": policy.WORK_TOKENS,
        "skip_below": own.ceiling - NEAR_LIMIT_TOKENS,
        "subagents_skip_below": small_ceiling - NEAR_LIMIT_TOKENS,
    }
    folds = is_enabled and not is_held and asked.flag("heard")
    if not asked.agent_id and asked.flag("heard"):
        _record(found, point.budget if folds and own.prefix else 0)
    if not folds:
        return limits
    if 0 < own.ceiling <= point.budget:  # the host compacts there by itself, so only the notes are asked for
        limits["notes_at"] = int(own.ceiling / policy.OVERRUN_SHARE)
    else:
        limits |= {
            "notes_at": point.budget,
            "fold_at": point.budget,
            "wait_at": int(point.budget * policy.OVERRUN_SHARE),
        }
    if point.cold_from and not asked.agent_id:
        limits["cold_at"] = point.cold_from
        limits["folds_cold"] = asked.flag("cold") and asked.count("tokens") >= point.cold_from and _can_fold(found)
    if point.why == "raised" and own.prefix:
        whose = "a subagent's" if asked.agent_id else "this session's"
        limits["line"] = f"znf fold: {whose} budget is {text.tokens(point.budget)}, {own.reason}"
    return limits


def _can_fold(found: FoundSession) -> bool:
    work = fold.read(found, [])
    return not (objections.to_any_fold(work, []) or objections.without_notes(work))


def stop(found: FoundSession, asked: HookEvent) -> bool:
    """Withdraw the budget that the mod recorded, if it did."""
    with suppress(OSError):
        if not asked.agent_id and found.store.session().budget_by == auto_state.BY_MOD:
            _record(found, 0, by=auto_state.BY_WINDOW)
    return False


def _record(found: FoundSession, tokens: int, by: str = auto_state.BY_MOD) -> None:
    """For the statusline and the meter. A fold does not depend on it."""
    with suppress(OSError), found.store as session:
        session.budget, session.budget_by, session.budget_since = tokens, by, int(time.time())


def _watched(workspace: str, setup: Setup) -> list[str]:
    """The files whose change calls for a new plan."""
    own = configuration.workspace_file(workspace) or os.path.join(workspace, configuration.WORKSPACE_FILE)
    settings = [str(layer.path) for layer in setup.layers]
    return [auto_state.path(), folders.config_file(), own, str(mod.folder() / mod.RELAY), *settings]
