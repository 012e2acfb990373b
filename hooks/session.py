"""SessionStart, SessionEnd and PreCompact: link the two sides of a `/clear`, and follow compactions and resumes."""

from __future__ import annotations

from zenify.core import stored_sessions
from zenify.core.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from zenify.core.config import Config
    from zenify.core.host.events import HookEvent, HookReply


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
        if config.flag("session.enabled"):
            yield from _start(event, store, config)
        stored_sessions.prune()


def _start(event: HookEvent, store: Store, config: Config) -> Iterator[HookReply]:
    if event.text("source") == "clear" and event.client and (cleared := stored_sessions.take_link(event.client)):
        from zenify.hooks import notes

        yield from notes.after_clear(event, store, cleared, config)
    elif event.flag("prompt_cache_likely_expired") and not event.unattended:
        from zenify.hooks import notes

        yield from notes.cold_resume(event, store, config)
    else:
        with store:
            pass
