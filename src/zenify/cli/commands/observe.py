import os
import time

import click
import msgspec

from zenify.cli import output
from zenify.core import config, stored_sessions, text
from zenify.core.errors import ZenifyError
from zenify.core.store import Store
from zenify.core.tallies import Session
from zenify.history import loader
from zenify.host import session_finder
from zenify.reports import sessions, wording
from zenify.statusline import run_statusline

LISTED_SESSIONS = 20
COUNTS = ("tool_bytes", "tool_calls", "denied", "dispatches", "returned_bytes", "context_tokens", "folds")


@click.group("observe", no_args_is_help=False)
def command() -> None:
    """Show what the hooks have counted.

    \b
    Example:
      zenify observe report
    """


@command.command()
@click.option("--segment", is_flag=True, help="Print only `ctx`, folds and `out`, for a statusline of your own.")
@click.option("--wrap", metavar="COMMAND", help="Run your own statusline command, and append those.")
def statusline(segment: bool, wrap: str | None) -> None:
    """Print the statusline for the status in standard input.

    \b
    Example:
      echo '{"context_window": {"used_percentage": 47}}' | zenify observe statusline --segment
    """
    run_statusline(["--wrap", wrap] if wrap else ["--segment"] if segment else [])


@command.command()
@click.argument("session", required=False)
@output.json_option
def report(session: str | None, as_json: bool) -> None:
    """List recent sessions; with SESSION (an id, or its start), show one by tool and by subagent.

    \b
    Example:
      zenify observe report --json
    """
    found = stored_sessions.recent()
    if session:
        wanted = session_finder.whole_id(session, (stored.id for stored in found))
        if not (found := [stored for stored in found if stored.id == wanted]):
            raise ZenifyError(f"no stored session starts with {session!r}; `zenify observe report` lists them")
    if as_json:
        known = _known(found)
        facts = [_facts(stored) | {"history": msgspec.to_builtins(known.get(stored.id))} for stored in found]
        output.print_json({"sessions": facts})
    elif not found:
        output.say("No sessions yet. The hooks record one as soon as Claude Code runs with zenify installed.")
    else:
        _print_sessions(found[:LISTED_SESSIONS])
        if known := _known(found[:LISTED_SESSIONS]):
            output.say("".join(f"\n{wording.session(known[stored.id])}" for stored in found if stored.id in known))
        _print_tools(found[0])
        if len(found) > LISTED_SESSIONS:
            output.say(f"\n{text.plural(len(found) - LISTED_SESSIONS, 'older session')} not shown; --json has all.")


def _known(found: list[Session]) -> dict[str, sessions.SessionSummary]:
    """The title, project and cost of each session whose transcript holds a request."""
    return sessions.by_id(loader.history(config.load(os.getcwd())), {session.id for session in found}) if found else {}


def _facts(session: Session) -> dict[str, object]:
    agents = (store := Store(session.id)).agents()
    return {name: getattr(session, name) for name in ("id", "workspace", "updated", "context_estimated", *COUNTS)} | {
        "returns": sum(agent.returned for agent in agents),
        "returns_over": sum(agent.ran_over for agent in agents),
        "asked": store.asked,
        "tools": _tools(session),
        "agents": [
            {"id": agent.id, "type": agent.kind, "tools": agent.tools, "returned_bytes": agent.returned_bytes}
            for agent in agents
        ],
    }


def _tools(session: Session) -> dict[str, dict[str, int]]:
    by_size = dict(sorted(session.tools.items(), key=lambda item: -item[1]["bytes"]))
    return by_size | ({"Read:denied": {"calls": session.denied, "bytes": 0}} if session.denied else {})


def _print_sessions(found: list[Session]) -> None:
    def row(session: Session) -> list[str]:
        store = Store(session.id)
        return [
            session.id[:8],
            time.strftime("%m-%d %H:%M", time.localtime(session.updated)) if 0 < session.updated < 2**32 else "unknown",
            ("~" if session.context_estimated else "") + text.tokens(session.context_tokens),
            f"{text.size(session.tool_bytes)}/{session.tool_calls}",
            str(session.denied),
            str(session.dispatches),
            text.size(session.returned_bytes),
            str(sum(agent.ran_over for agent in store.agents())),
            "yes" if store.asked else "",
            os.path.basename(session.workspace),
        ]

    headings = ("session", "active", ">context", ">out", ">denied", ">agents", ">returned", ">over", "asked", "in")
    output.print_table(headings, map(row, found))


def _print_tools(session: Session) -> None:
    rows = [(name, f"{counts['calls']:,}", text.size(counts["bytes"])) for name, counts in _tools(session).items()]
    for agent in Store(session.id).agents():
        name = f"inside {agent.kind or 'subagent'} {agent.id[:8]}"
        rows.append((name, f"{agent.tool_calls:,}", text.size(agent.tool_bytes)))
    if rows:
        output.say("")
        output.print_table((f"tools of {text.printable(session.id[:8])}", ">calls", ">bytes"), rows)
