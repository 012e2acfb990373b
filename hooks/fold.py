"""The answers to what zenify's mod asks. With no answer, the mod leaves everything to the host."""

from collections.abc import Callable, Iterator

from zenify.core import error_log, session_finder
from zenify.core.config import Config
from zenify.core.host.events import HookEvent, HookReply


def handle(event: HookEvent, config: Config) -> Iterator[HookReply]:
    if not (question := event.text("ask")):
        return
    if question not in ANSWERS:
        raise ValueError(f"the mod asked {question!r}, which this version does not know; run `zenify auto on` again")
    if (answer := ANSWERS[question](event, config)) is not None:
        yield answer


def _plan(event: HookEvent, config: Config) -> HookReply:
    from zenify.handoff.fold import plan

    return plan.answer(session_finder.of_event(event), event, config)


def _unloaded(event: HookEvent, _config: Config) -> None:
    from zenify.handoff.fold import plan

    plan.stop(session_finder.of_event(event), event)


def _renewed(event: HookEvent, _config: Config) -> None:
    with session_finder.of_event(event).store as session:
        session.cache_renewed_until = event.count("until") // 1000


def _fold(event: HookEvent, config: Config) -> HookReply:
    from zenify.handoff import fold
    from zenify.handoff.fold import undo

    found = session_finder.of_event(event)
    return undo.answer(found, event) if event.text("why") == "undo" else fold.answer(found, event, config)


def _command(event: HookEvent, config: Config) -> HookReply:
    from zenify.handoff.fold import commands

    return commands.answer(session_finder.of_event(event), event, config)


def _recall(event: HookEvent, _config: Config) -> HookReply:
    from zenify.handoff import answers

    return {"text": answers.recalled_by_tool(session_finder.of_event(event), event.text("query"), event.count("page"))}


def _first_mods_cold(event: HookEvent, config: Config) -> HookReply:
    """It does not fold if that would be left to the host, whose summary would pay for the rewrite of the cache."""
    from zenify.handoff import first_fold, fold
    from zenify.handoff.fold import objections

    if not first_fold.acts_on_cold_cache(event.workspace, event.count("tokens"), config):
        return {"fold": False}
    work = fold.read(session_finder.of_event(event), [])
    return {"fold": not (objections.to_any_fold(work, []) or objections.without_notes(work))}


def _first_mods_compact(event: HookEvent, config: Config) -> HookReply:
    from zenify.handoff import first_fold
    from zenify.hooks import compaction

    if event.text("trigger") == "precompute":  # the host would summarise in advance, and a fold would waste that
        return {"skip": "zenify folds instead"}
    compaction.mark_folding(event, folding=False)
    reply = first_fold.answer(session_finder.of_event(event), event, config)
    compaction.mark_folding(event, folding="messages" in reply)
    return reply


ANSWERS: dict[str, Callable[[HookEvent, Config], HookReply | None]] = {
    "ping": lambda _event, _config: {"pong": True},
    "failed": lambda event, _config: error_log.record("hook fold", RuntimeError(event.text("error"))),
    "plan": _plan,
    "unloaded": _unloaded,
    "renewed": _renewed,
    "fold": _fold,
    "command": _command,
    "recall": _recall,
    "cold": _first_mods_cold,
    "compact": _first_mods_compact,
}
