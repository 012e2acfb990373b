"""This workspace's recent sessions that were left to grow past the meter's limits."""

from pathlib import Path

from zenify.core import policy, text
from zenify.core.config import Config
from zenify.core.findings import CheckResult, Finding
from zenify.core.store import Store
from zenify.core.tallies import Session
from zenify.doctor.workspace import Workspace


def check(workspace: Workspace) -> CheckResult:
    recent, config = workspace.recent_sessions, workspace.config
    followed = {session.previous for session in workspace.stored_sessions}
    cleared = {session.id for session in recent if session.id in followed and Store(session.id).clear_suggested}
    # Under auto, a fold takes the question's place, and the user has nothing to do.
    left = [one for one in recent if not (one.id in cleared or one.folds or one.restarts_at(one.context_tokens))]
    heavy = [session for session in left if policy.is_heavy(session.tool_bytes, session.context_tokens, 0, config)]
    summary = f"{len(recent)} in the last {text.plural(config.number('doctor.recent_days'), 'day')}: {len(heavy)} heavy"
    return CheckResult(summary, [_largest(heavy, config)] if heavy else [])


def _largest(sessions: list[Session], config: Config) -> Finding:
    budget = policy.context_budget(0, config)
    worst = max(sessions, key=lambda session: session.context_tokens)
    if 0 < budget < worst.context_tokens:
        value, limit, unit = worst.context_tokens, budget, "tokens"
        size = f"{text.tokens(value)} tokens of context, over the budget of {text.tokens(limit)}"
    else:
        worst = max(sessions, key=lambda session: session.tool_bytes)
        value, limit, unit = worst.tool_bytes, config.number("meter.session_bytes"), "bytes"
        size = f"{text.size(value)} of tool output, over the limit of {text.size(limit)}"
    remedy = f"/clear between tasks. `zenify observe report {worst.id[:8]}` names it, and shows what filled it."
    return Finding("warn", f"had a session that reached {size}", Path(worst.workspace), remedy, value, limit, unit)
