"""SessionStart and SessionEnd: link the two sides of a `/clear`, hand over a note, and follow compactions."""

from __future__ import annotations

import os

from zenify.core import stored_sessions, text
from zenify.core.host import transcript
from zenify.core.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from zenify.core.config import Config
    from zenify.core.host.events import Event, Reply


def handle(event: Event, config: Config) -> Iterator[Reply]:
    if not event.session_id or event.agent_id:  # a subagent's own compaction starts a "session" too
        return
    store = Store(event.session_id, event.workspace, event.transcript)
    enabled, source = config.flag("session.enabled"), event.text("source")
    if source == "compact":
        yield from _compacted(event, store, speak=enabled)
    elif not enabled:
        pass
    elif event.name == "SessionEnd":
        if event.text("reason") == "clear" and event.client:
            stored_sessions.leave_link(event.client, store)
    elif source == "clear" and event.client and (cleared := stored_sessions.take_link(event.client)):
        from zenify.hooks import handoff

        yield from handoff.start(event, store, cleared)
    else:
        with store:
            pass
    if event.name == "SessionStart":
        stored_sessions.prune()


def _compacted(event: Event, store: Store, speak: bool) -> Iterator[Reply]:
    """The transcript's usage is stale from here back, which the meter must know even with this hook disabled."""
    with store as session:
        session.context_tokens, session.scanned_bytes = 0, transcript.size(session.transcript)
        ledger = session.ledger() or session.earlier_ledger
        if speak and os.path.isfile(ledger) and session.is_new(f"compact-{session.scanned_bytes}"):
            yield event.tell(f"znf session: the ledger for this work is {text.printable(ledger)}")
