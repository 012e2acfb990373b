"""The answers to what the mod of `zenify auto` asks.

With no answer, or one without `messages`, the mod leaves the compaction to the host.
"""

from collections.abc import Iterator

from zenify.core import error_log, session_finder
from zenify.core.config import Config
from zenify.core.host.events import HookEvent, HookReply


def handle(event: HookEvent, config: Config) -> Iterator[HookReply]:
    question = event.text("ask")
    if question == "ping":
        yield {"pong": True}
    elif question == "failed":
        error_log.record("hook fold", RuntimeError(event.text("error")))
    elif question == "cold":
        yield {"fold": _folds_now(event, config)}
    elif question == "compact" and event.text("trigger") == "precompute":
        yield {"skip": "zenify folds instead"}  # the host would summarise in advance, and a fold would waste that
    elif question == "compact":
        yield _fold(event, config)
    elif question:
        raise ValueError(f"the mod asked {question!r}, which this version does not know; run `zenify auto on` again")


def _folds_now(event: HookEvent, config: Config) -> bool:
    """Whether to fold now that the cache is cold.

    The answer is no if the fold would be left to the host, since its summary would pay for the cache write that folding
    avoids.
    """
    from zenify.handoff import fold

    if not fold.acts_on_cold_cache(event.workspace, event.count("tokens"), config):
        return False
    return not fold.objection(fold.read(session_finder.of_event(event), []), instructed=False)


def _fold(event: HookEvent, config: Config) -> HookReply:
    from zenify.handoff import fold
    from zenify.hooks import compaction

    compaction.mark_folding(event, folding=False)
    reply = fold.answer(session_finder.of_event(event), event, config)
    compaction.mark_folding(event, folding="messages" in reply)
    return reply
