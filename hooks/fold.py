"""What the mod of `zenify auto` asks. No answer, or one without `messages`, leaves the compaction to the host."""

from collections.abc import Iterator

from zenify.core import error_log, session_finder
from zenify.core.config import Config
from zenify.core.host.events import Event, Reply


def handle(event: Event, config: Config) -> Iterator[Reply]:
    question = event.text("ask")
    if question == "ping":
        yield {"pong": True}
    elif question == "failed":
        error_log.record("hook fold", RuntimeError(event.text("error")))
    elif question == "cold":
        yield {"fold": _folds_now(event, config)}
    elif question == "compact" and event.text("trigger") == "precompute":
        yield {"skip": "zenify folds instead"}  # a summary made in advance, which a fold would throw away
    elif question == "compact":
        yield _fold(event, config)
    elif question:
        raise ValueError(f"the mod asked {question!r}, which this version does not know; run `zenify auto on` again")


def _folds_now(event: Event, config: Config) -> bool:
    """On a cold cache a summary would pay for the very rewrite that a fold avoids, so it is a fold or nothing."""
    from zenify.handoff import fold

    if not fold.acts_on_cold_cache(event.workspace, event.count("tokens"), config):
        return False
    return not fold.objection(fold.read(session_finder.of_event(event), []), instructed=False)


def _fold(event: Event, config: Config) -> Reply:
    from zenify.handoff import fold
    from zenify.hooks import compaction

    compaction.mark_folding(event, folding=False)
    reply = fold.answer(session_finder.of_event(event), event, config)
    compaction.mark_folding(event, folding="messages" in reply)
    return reply
