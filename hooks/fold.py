"""The answers to what zenify's mod asks. With no answer, the mod leaves everything to the host."""

from collections.abc import Callable, Iterator, Mapping

from zenify.core import error_log, plugin_home
from zenify.core.config import Config
from zenify.fold import plan
from zenify.fold.agent import LiveAgent
from zenify.fold.protocol import PROTOCOL, Said
from zenify.host.events import HookEvent
from zenify.install import wiring

# Each mod shows this line, finds no plan or record, and leaves the session to the host.
OTHER_VERSION = "znf fold: this mod is of another version of zenify, so Claude Code compacts by itself. {} renews it."
# What the log is told of each problem that the mod reports, and whether the user is told too.
PROBLEMS = {
    "notes": ("the request for the agent's notes failed", False),
    "blocked": ("a PreCompact hook blocked the fold, so zenify tries again less and less often", True),
    "denied": ("Claude Code refused the variables that start a fold, so it comes only where the window ends", True),
    "warm": ("a renewal of the cache was not a cache read, so this session's cache is no longer kept warm", True),
}


def handle(event: HookEvent, config: Config) -> Iterator[Mapping[str, object]]:
    if (question := event.text("ask")) == "ping":
        yield {"pong": True}
    elif question and event.count("protocol") != PROTOCOL:
        remedy = "/znf on" if plugin_home.checkout() else f"`{wiring.command_line('install')}`"
        line = OTHER_VERSION.format(remedy)
        yield {"watch": [], "line": line, "text": line}
    elif question and (answer := ANSWERS[question](LiveAgent(event, config))) is not None:
        yield answer


def _report(agent: LiveAgent) -> Said:
    problem, is_shown = PROBLEMS.get(agent.asked.why, ("", False))
    error_log.record("hook fold", RuntimeError(": ".join(filter(None, [problem, agent.asked.words]))))
    return {"text": f"znf fold: {problem}."} if is_shown else {}


def _renewed(agent: LiveAgent) -> None:
    with agent.found.store as session:
        session.cache_renewed_until = agent.asked.until // 1000


def _notes(agent: LiveAgent) -> Mapping[str, object]:
    from zenify.fold import replacing

    return replacing.notes_request(agent)


def _fold(agent: LiveAgent) -> Mapping[str, object]:
    from zenify.fold import replacing, undo

    return (undo.answer if agent.asked.why == "undo" else replacing.answer)(agent)


def _command(agent: LiveAgent) -> Said:
    from zenify.fold import commands

    return commands.answer(agent)


def _recall(agent: LiveAgent) -> Said:
    from zenify.record import answers

    return {"text": answers.recalled_by_tool(agent.found, agent.asked.words, agent.asked.page)}


ANSWERS: dict[str, Callable[[LiveAgent], Mapping[str, object] | None]] = {
    "plan": plan.answer,
    "unloaded": plan.withdraw,
    "report": _report,
    "renewed": _renewed,
    "notes": _notes,
    "fold": _fold,
    "command": _command,
    "recall": _recall,
}
