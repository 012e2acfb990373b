"""This workspace's recent sessions, in sum: those left to grow heavy, denials and questions."""

from collections.abc import Iterator
from pathlib import Path

from zenify.core import policy, text
from zenify.core.config import Config
from zenify.core.findings import CheckResult, Finding
from zenify.core.store import Store
from zenify.core.tallies import Session
from zenify.doctor.workspace import Workspace


def check(workspace: Workspace) -> CheckResult:
    recent, config = workspace.recent_sessions, workspace.config
    period = f"in the last {text.plural(config.number('doctor.recent_days'), 'day')}"
    if not recent:
        return CheckResult(f"none here {period}", [])
    asked = {session.id for session in recent if Store(session.id).asked}
    followed = {session.previous for session in workspace.stored_sessions}
    cleared = {session.id for session in recent if session.id in followed and Store(session.id).clear_suggested}
    folded = {session.id for session in recent if session.folds}
    heavy = [session for session in recent if session.id not in cleared and _is_heavy(session, config)]
    counts = [
        f"{len(heavy)} heavy",
        text.plural(sum(session.denied for session in recent), "denial"),
        f"{text.plural(len(asked), 'question')} asked",
        *([f"{len(cleared)} cleared when asked"] if cleared else []),
        *([f"{len(folded)} folded"] if folded else []),
    ]
    return CheckResult(
        f"{len(recent)} {period}: {', '.join(counts)}", [*_heavy(heavy, config), *_denials(recent, config)]
    )


def _is_heavy(session: Session, config: Config) -> bool:
    """Under `zenify auto`, a fold takes the question's place, and the user has nothing to do."""
    if session.folds or session.restarts_at(session.context_tokens):
        return False
    return policy.is_heavy(session.tool_bytes, session.context_tokens, 0, config)


def _heavy(sessions: list[Session], config: Config) -> Iterator[Finding]:
    if not sessions:
        return
    budget = policy.context_budget(0, config)
    worst = max(sessions, key=lambda session: session.context_tokens)
    if 0 < budget < worst.context_tokens:
        value, limit, unit = worst.context_tokens, budget, "tokens"
        size = f"{text.tokens(value)} tokens of context, over the budget of {text.tokens(limit)}"
    else:
        worst = max(sessions, key=lambda session: session.tool_bytes)
        value, limit, unit = worst.tool_bytes, config.number("meter.session_bytes"), "bytes"
        size = f"{text.size(value)} of tool output, over the limit of {text.size(limit)}"
    who = f"{len(sessions):,} heavy sessions; the largest" if sessions[1:] else "a session that"
    remedy = f"/clear between tasks. `zenify observe report {worst.id[:8]}` shows what filled it."
    yield Finding(
        "warn", f"had {who} reached {size}: {_name(worst, config)}", Path(worst.workspace), remedy, value, limit, unit
    )


def _denials(sessions: list[Session], config: Config) -> Iterator[Finding]:
    most = max(sessions, key=lambda session: session.denied)
    if most.denied:
        message = f"had the most denials, {most.denied:,}, in {_name(most, config)}"
        yield Finding("info", message, Path(most.workspace), None, most.denied, None, "denials")


def _name(session: Session, config: Config) -> str:
    """A session's title, project and dates if its transcript gives them, or else the start of its id."""
    from zenify.reports import sessions, wording

    known = sessions.look_up([session.id], config).get(session.id)
    return wording.session(known) if known else session.id[:8]
