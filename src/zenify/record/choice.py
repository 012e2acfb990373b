"""Which sessions `where`, `digest` and `recall` are asked about."""

from zenify.core.errors import ZenifyError
from zenify.host import session_finder, transcript
from zenify.host.session_finder import FoundSession
from zenify.host.transcript import tail
from zenify.record import chain

LOOK_SECONDS = 0.3


def at_work(name: str | None) -> FoundSession:
    """The named session, or else the nearest one in which work was done. Just after a clear, that is the one before."""
    if name:
        return session_finder.named(name)
    current = session_finder.current()
    for found in session_finder.nearby():
        previous = found.store.session().previous
        if previous and (_is_opening_turn(found) if found == current else is_unused(found)):
            return session_finder.of_id(previous)
        if not is_unused(found):
            return found
    return session_finder.find()


def previous(name: str | None) -> FoundSession:
    """The session that was cleared to start this one.

    If there was no clear, it is the last other one worked in here.
    """
    this = session_finder.named(name) if name else session_finder.current()
    if this and (cleared := this.store.session().previous):
        return session_finder.of_id(cleared)
    others = (found for found in session_finder.nearby() if not (this and found.id == this.id) and not is_unused(found))
    if name or not (found := next(others, None)):
        raise ZenifyError("no session came before this one")
    return found


def is_unused(found: FoundSession) -> bool:
    return not found.store.session().tool_calls and not _requests(found)


def _is_opening_turn(found: FoundSession) -> bool:
    """Whether the agent is running this command as the first thing it does."""
    return not (found.store.session().tool_calls or transcript.has_ended_turn(found.transcript) or _requests(found) > 1)


def _requests(found: FoundSession) -> int:
    return len(list(chain.requests(tail.read(found.transcript, LOOK_SECONDS, whole_bytes=0).events)))
