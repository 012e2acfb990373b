"""This workspace's recent sessions: heavy ones, denials and questions."""

from pathlib import Path

from zenify.core import policy, text
from zenify.core.config import Config
from zenify.core.records import Session
from zenify.core.store import Store
from zenify.doctor.findings import Finding, Result
from zenify.doctor.workspace import Workspace


def check(workspace: Workspace) -> Result:
    recent, config = workspace.recent_sessions, workspace.config
    period = f"in the last {text.plural(config.number('doctor.recent_days'), 'day')}"
    if not recent:
        return Result(f"none here {period}", [])
    asked = {session.id for session in recent if Store(session.id).asked}
    heavy = [session for session in recent if policy.is_heavy(session.tool_bytes, session.context_tokens, 0, config)]
    findings = [_heavy(session, config) for session in heavy]
    findings += [_eventful(session, session.id in asked) for session in recent if session.denied or session.id in asked]
    denials = text.plural(sum(session.denied for session in recent), "denial")
    counts = f"{len(heavy)} heavy, {denials}, {text.plural(len(asked), 'question')} asked"
    return Result(f"{len(recent)} {period}: {counts}", findings)


def _eventful(session: Session, asked: bool) -> Finding:
    events = f"{text.plural(session.denied, 'denial')}, {'asked' if asked else 'not asked'} about /clear"
    return Finding(
        "info",
        f"had session {session.id[:8]}: {events}",
        Path(session.workspace),
        None,
        session.denied,
        None,
        "denials",
    )


def _heavy(session: Session, config: Config) -> Finding:
    budget = policy.context_budget(0, config)
    if 0 < budget < session.context_tokens:
        value, limit, unit = session.context_tokens, budget, "tokens"
        size = f"{text.tokens(value)} tokens of context, over the budget of {text.tokens(limit)}"
    else:
        value, limit, unit = session.tool_bytes, config.number("meter.session_bytes"), "bytes"
        size = f"{text.size(value)} of tool output, over the limit of {text.size(limit)}"
    name = session.id[:8]
    message = f"had session {name} reach {size}"
    remedy = f"/clear between tasks. `zenify observe report {name}` shows what filled it."
    return Finding("warn", message, Path(session.workspace), remedy, value, limit, unit)
