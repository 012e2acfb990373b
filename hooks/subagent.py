"""SubagentStart and SubagentStop: tell each subagent the return rule, and count what comes back. Nothing blocks."""

from __future__ import annotations

from zenify.core import error_log
from zenify.core.config import Config
from zenify.core.store import Store
from zenify.core.tallies import Agent, Session
from zenify.host import results
from zenify.host.events import HookEvent, HookReply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

RULE = (
    "znf subagent: your final report stays in the caller's context, so the user wants it to be at most {} lines. "
    "Put tables and logs in a file and return its path, or summarise them if you cannot write files."
)


def handle(event: HookEvent, config: Config) -> Iterator[HookReply]:
    if not (config.flag("subagent.enabled") and event.session_id and event.agent_id):
        return
    store = Store(event.session_id, event.workspace, event.transcript)
    if event.name == "SubagentStart":
        if _count_dispatch(event, store):
            yield event.tell(RULE.format(config.number("subagent.return_lines")))
    elif event.text("agent_type"):  # compaction and the host's other side requests stop as agents with no type
        with store as session:
            _count_report(event.text("last_assistant_message"), store.open_agent(event.agent_id), session, config)


def _count_dispatch(event: HookEvent, store: Store) -> bool:
    """Count a subagent's start, and return whether it has yet to hear the rule. If nothing can be stored, it has."""
    try:
        with store as session:
            agent = store.open_agent(event.agent_id)
            is_new = not agent.dispatched
            agent.dispatched, agent.kind, agent.report_bytes = True, event.text("agent_type"), 0
            session.dispatches += is_new
    except OSError as error:
        error_log.record("hook subagent", error)
        return True
    return is_new


def count_result(event: HookEvent, store: Store, session: Session, config: Config) -> int:
    """Count the report of an Agent call that has returned, and give the meter its size.

    A background agent has no report yet, so its size is 0.
    """
    agent_id, report = results.agent_report(event)
    if not (agent_id or report):
        return 0
    agent = store.open_agent(agent_id or event.call_id)
    if event.agent_id and not agent.nested:
        agent.nested, session.returned_bytes = True, max(session.returned_bytes - agent.returned_bytes, 0)
    if report:
        _count_report(report, agent, session, config)
    return results.utf8_size(report)


def _count_report(report: str, agent: Agent, session: Session, config: Config) -> None:
    """Count a subagent's report, in place of any earlier one from the same run.

    An agent can stop twice in one run, and a foreground report also reaches the meter.
    """
    growth = results.utf8_size(report) - agent.report_bytes
    over_before = agent.ran_over and agent.returned_bytes > agent.report_bytes
    agent.ran_over = over_before or report.strip().count("\n") >= config.number("subagent.return_lines")
    agent.returned = True
    agent.report_bytes += growth
    agent.returned_bytes += growth
    if not agent.nested:
        session.returned_bytes = max(session.returned_bytes + growth, 0)
