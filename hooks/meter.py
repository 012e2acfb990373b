"""PostToolUse and PostToolUseFailure: count what the model sees, and ask once when the session has grown heavy."""

from __future__ import annotations

from zenify.core import policy
from zenify.core.config import Config
from zenify.core.store import Store
from zenify.core.tallies import Session
from zenify.host import results, tools, transcript
from zenify.host.events import HookEvent, HookReply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LEDGER_CANDIDATES = 8  # a scratch file written after the ledger is often deleted again


def handle(event: HookEvent, config: Config) -> Iterator[HookReply]:
    if not (config.flag("meter.enabled") and event.session_id and event.tool):
        return
    size = results.seen_bytes(event)
    store = Store(event.session_id, event.workspace, event.transcript)
    with store as session:
        if not _count(event, size, store, session):
            return
        if event.tool in tools.AGENT_TOOLS:
            from zenify.hooks import subagent

            size += subagent.count_result(event, store, session, config)
        if store.asked:
            return
        heavy = policy.is_heavy(session.tool_bytes, session.context_tokens, event.window_tokens, config)
        restarts = session.is_held or session.restarts_at(session.context_tokens, event.window_tokens)
        if heavy and not restarts and policy.may_ask(bool(event.agent_id), event.unattended, config):
            from zenify.hooks import meter_lines

            question = meter_lines.question(event, session, config)
            store.mark_asked()
            yield event.tell(*question)
        elif size > config.number("meter.result_bytes"):
            from zenify.hooks import meter_lines

            yield event.tell(meter_lines.large_result(event, size))


def _count(event: HookEvent, size: int, store: Store, session: Session) -> bool:
    """Add a tool call to its agent's counts. Return False if it has been counted already."""
    agent = store.open_agent(event.agent_id) if event.agent_id else None
    tally = agent or session
    if not tally.mark_seen(event.call_id):
        return False
    tally.add(event.tool, size)
    if agent:
        agent.kind = agent.kind or event.text("agent_type")
    else:
        session.folder = event.text("cwd")
        _follow_context(session, event.model)
    if event.name == "PostToolUse" and (path := tools.changed_path(event.tool, event.input)):
        store.add_changed(path)
        if not agent and store.asked and tools.may_be_ledger(path):
            session.written = [path, *(other for other in session.written if other != path)][:LEDGER_CANDIDATES]
    return True


def _follow_context(session: Session, model: str) -> None:
    """Read only what the transcript has gained, and keep the last known size if that holds no request."""
    end = transcript.size(session.transcript)
    start = session.scanned_bytes if session.scanned_bytes <= end else 0
    latest = transcript.latest_context(session.transcript, start)
    if latest == transcript.UNREPORTED or (latest is None and session.context_estimated):
        from zenify.host.transcript import estimate

        since = (start, session.context_tokens) if session.context_estimated and start else (0, 0)
        if (estimated := estimate.context_tokens(session.transcript, model, *since)) is not None:
            session.context_tokens, session.context_estimated = estimated, True
            latest = None
        else:
            latest = transcript.latest_context(session.transcript, start, counted=True)
    if latest is not None:
        session.context_tokens, session.context_estimated = latest, False
    session.scanned_bytes = end
