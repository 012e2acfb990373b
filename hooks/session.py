"""SessionStart, SessionEnd and PreCompact: link the two sides of a `/clear`, and follow compactions and resumes."""

from __future__ import annotations

from zenify.auto import stored
from zenify.core import stored_sessions
from zenify.core.store import Store
from zenify.core.tallies import BY_WINDOW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from zenify.core.config import Config
    from zenify.core.tallies import Session
    from zenify.host.events import HookEvent, HookReply


def handle(event: HookEvent, config: Config) -> Iterator[HookReply | str]:
    if not event.session_id:
        return
    store = Store(event.session_id, event.workspace, event.transcript)
    if event.name == "PreCompact" or event.text("source") == "compact":
        from zenify.hooks import compaction

        yield from (compaction.before if event.name == "PreCompact" else compaction.after)(event, store, config)
    elif event.name == "SessionEnd":
        if config.flag("session.enabled") and event.text("reason") == "clear" and event.client:
            stored_sessions.leave_link(event.client, store)
    elif not event.agent_id:
        yield from _start(event, store, config)
        stored_sessions.prune()


def _start(event: HookEvent, store: Store, config: Config) -> Iterator[HookReply]:
    is_clear = event.text("source") == "clear"
    if cleared := stored_sessions.take_link(event.client) if is_clear and event.client else None:
        from zenify.hooks import carry_over

        yield from carry_over.after_clear(event, store, cleared, config)
    elif event.flag("prompt_cache_likely_expired") and config.flag("session.enabled") and not event.unattended:
        from zenify.hooks import carry_over

        yield from carry_over.cold_resume(event, store, config)
    with store as session:
        if not event.child("znf").flag("acts"):  # otherwise the mod has recorded its own budget
            _record_window(session, cleared.session() if cleared else None, event.model)


def _record_window(session: Session, cleared: Session | None, model: str) -> None:
    """The host reads its window only when it starts, so a later change to auto must not be taken to be in force."""
    session.budget, session.budget_by, session.budget_since = 0, BY_WINDOW, session.updated
    if cleared and cleared.budget_by == BY_WINDOW:
        session.budget, session.budget_since = cleared.budget, cleared.budget_since
    elif window := stored.load().count("window"):
        from pathlib import Path

        from zenify.auto.survey import trigger_in
        from zenify.host.settings.setup import Setup

        trigger, _ = trigger_in(Setup(Path(session.workspace)), model)
        session.budget = trigger.tokens if trigger.tokens <= window else 0
