"""The plan that the mod follows for one agent: the sizes at which it acts, and what it offers in the session."""

import os
import time
from contextlib import suppress

from zenify.auto import budget, light_start, restart, stored
from zenify.core import config, folders, text
from zenify.core.tallies import BY_MOD, BY_WINDOW, HOLD
from zenify.fold.agent import LiveAgent
from zenify.fold.protocol import PROTOCOL, Plan
from zenify.host.compaction import SMALL_WINDOW_TOKENS
from zenify.install import mod, wiring

SUBAGENTS_FROM_TOKENS = 55_000  # no subagent is folded sooner, so a smaller one needs no plan
NEAR_LIMIT_TOKENS = 5_000  # this near its ceiling, a compaction is never skipped
RENEWAL = "znf warm: this message only keeps the prompt cache alive, and is no part of the conversation. Reply: ok"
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


def answer(agent: LiveAgent) -> Plan:
    """With the mod in the skills folder too, the plugin's copy only draws, and serves `/znf` if the other cannot."""
    asked, setup = agent.asked, agent.setup
    own = config.workspace_file(agent.workspace) or os.path.join(agent.workspace, config.WORKSPACE_FILE)
    watched = [stored.path(), folders.config_file(), own, mod.folder() / mod.RELAY, *(one.path for one in setup.layers)]
    plan = Plan(watch=list(map(str, watched)), program=wiring.fast_program())
    plan["draws"] = asked.in_plugin and not setup.deciding("statusLine").values.child("statusLine").raw
    if asked.in_plugin and mod.is_installed():
        return plan | {"yields": mod.speaks(PROTOCOL)}
    is_on = restart.is_on(agent.given.choice, agent.choice)
    plan |= {"takes_notes": agent.takes_notes, "acts": is_on and not agent.given.obstacle}
    if is_on:
        plan["tool"] = TOOL
    plan |= _savings(agent, is_on or bool(agent.given.choice))
    if not plan["acts"]:
        withdraw(agent)
        return plan
    ceiling = agent.given.trigger.tokens
    plan |= {
        "is_held": agent.choice == HOLD,
        "tokens": agent.tokens if asked.is_estimated else 0,
        "skip_below": ceiling - NEAR_LIMIT_TOKENS,
        "subagents_from": SUBAGENTS_FROM_TOKENS,
        "subagents_skip_below": min(ceiling, SMALL_WINDOW_TOKENS * 3 // 4) - NEAR_LIMIT_TOKENS,
    }
    folds = not agent.decided.idle and asked.gets_events
    if agent.is_main and asked.gets_events:
        restarts_at = ceiling if asked.is_denied else agent.decided.tokens
        _record(agent, restarts_at if folds and (agent.prefix_tokens or asked.model) else 0)
    return plan | _sizes(agent) if folds else plan


def _savings(agent: LiveAgent, is_on: bool) -> Plan:
    """A lighter start and a warm cache, which do not depend on the fold."""
    plan, flag = Plan(), agent.config.flag
    if agent.is_main and not agent.asked.model:
        plan["brief_skills"] = agent.config.strings("fold.brief_skills")
        if agent.prefix_tokens:
            plan["deferred"] = light_start.as_it_began(agent.found.transcript)
        elif is_on and flag("fold.light_start"):
            plan["deferred"] = light_start.for_a_new_session()
    if is_on and flag("fold.keep_warm") and "keep_warm" in mod.capabilities(agent.version):
        idle, waiting = (budget.renewals(agent.given.pace.rates, is_waiting) for is_waiting in (False, True))
        plan |= {"renewal": RENEWAL, "idle_renewals": idle, "waiting_renewals": waiting}
    return plan


def _sizes(agent: LiveAgent) -> Plan:
    point, ceiling = agent.decided.point, agent.given.trigger.tokens
    before_ceiling = int(ceiling / budget.OVERRUN_SHARE) or point.mid_turn  # so that the notes are there in time
    if agent.asked.is_denied:
        return {"notes_at": before_ceiling}
    usual = restart.decide(agent.given._replace(pace=agent.given.pace.unmeasured), agent.config).point
    sizes = Plan(notes_at=min(point.mid_turn, before_ceiling), check_at=min(usual.break_from, point.break_from))
    if not 0 < ceiling <= point.mid_turn:
        sizes |= {"fold_at": point.mid_turn, "wait_at": int(point.mid_turn * budget.OVERRUN_SHARE)}
    if not agent.decided.no_fold:
        sizes["break_at"] = point.break_from
    if not agent.decided.no_fold and point.cold_from and agent.is_main:
        sizes |= {"cold_at": point.cold_from, "check_at": min(usual.cold_from, sizes["check_at"])}
    if agent.asked.tokens and not agent.asked.model and agent.takes_notes:
        from zenify.fold import replacing
        from zenify.record import notes

        sizes["has_notes"] = bool(notes.unused(replacing.read(agent, [])).text)
    if point.why == "raised" and agent.prefix_tokens and agent.tokens >= agent.decided.asked * budget.BREAK_SHARE:
        whose = "this session's" if agent.is_main else "a subagent's"
        sizes["line"] = f"znf fold: {whose} budget is {text.tokens(point.budget)}, {agent.reason}"
    return sizes


def withdraw(agent: LiveAgent) -> None:
    """Take back the budget that the mod recorded, if it did."""
    with suppress(OSError):
        if agent.is_main and agent.found.store.session().budget_by == BY_MOD:
            _record(agent, 0, by=BY_WINDOW)


def _record(agent: LiveAgent, tokens: int, by: str = BY_MOD) -> None:
    """For the statusline and the meter. A fold does not depend on it."""
    with suppress(OSError), agent.found.store as session:
        session.budget, session.budget_by, session.budget_since = tokens, by, int(time.time())
