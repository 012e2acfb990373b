"""The answers to what zenify's mod asks. With no answer, the mod leaves everything to the host."""

from collections.abc import Callable, Iterator

from zenify.core import error_log
from zenify.core.config import Config
from zenify.host import session_finder
from zenify.host.events import HookEvent, HookReply

PROTOCOL = 3  # as in the mod


def handle(event: HookEvent, config: Config) -> Iterator[HookReply]:
    if not (question := event.text("ask")):
        return
    if question not in ("ping", "failed") and event.count("protocol") != PROTOCOL:
        yield _to_another_version()
    elif (answer := ANSWERS[question](event, config)) is not None:
        yield answer


def _to_another_version() -> HookReply:
    """Each mod shows the line, finds no plan or record, and leaves the session to the host."""
    from zenify.core import plugin_home
    from zenify.install import wiring

    remedy = "/znf on" if plugin_home.checkout() else f"`{wiring.command_line('install')}`"
    line = f"znf fold: this mod is of another version of zenify, so Claude Code compacts by itself. {remedy} renews it."
    return {"watch": [], "line": line, "text": line}


def _plan(event: HookEvent, config: Config) -> HookReply:
    from zenify.fold import plan

    return plan.answer(session_finder.of_event(event), event, config)


def _unloaded(event: HookEvent, _config: Config) -> None:
    from zenify.fold import plan

    plan.withdraw(session_finder.of_event(event), event)


def _renewed(event: HookEvent, _config: Config) -> None:
    with session_finder.of_event(event).store as session:
        session.cache_renewed_until = event.count("until") // 1000


def _fold(event: HookEvent, config: Config) -> HookReply:
    from zenify import fold
    from zenify.fold import undo

    found = session_finder.of_event(event)
    return undo.answer(found, event) if event.text("why") == "undo" else fold.answer(found, event, config)


def _command(event: HookEvent, config: Config) -> HookReply:
    from zenify.fold import commands

    return commands.answer(session_finder.of_event(event), event, config)


def _recall(event: HookEvent, _config: Config) -> HookReply:
    from zenify.record import answers

    return {"text": answers.recalled_by_tool(session_finder.of_event(event), event.text("query"), event.count("page"))}


ANSWERS: dict[str, Callable[[HookEvent, Config], HookReply | None]] = {
    "ping": lambda _event, _config: {"pong": True},
    "failed": lambda event, _config: error_log.record("hook fold", RuntimeError(event.text("error"))),
    "plan": _plan,
    "unloaded": _unloaded,
    "renewed": _renewed,
    "fold": _fold,
    "command": _command,
    "recall": _recall,
}
