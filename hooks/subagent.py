"""SubagentStart and SubagentStop: tell each subagent the return rule, and count what comes back. Nothing blocks."""

from __future__ import annotations

from zenify.core import policy
from zenify.core.host import results
from zenify.core.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from zenify.core.config import Config
    from zenify.core.host.events import Event, Reply
    from zenify.core.records import Session

RULE = (
    "znf subagent: your final report stays in the caller's context, so the user wants it to be at most {} lines. "
    "Put tables and logs in a file and return its path, or summarise them if you cannot write files."
)


def handle(event: Event, config: Config) -> Iterator[Reply]:
    if not (config.flag("subagent.enabled") and event.session_id and event.agent_id):
        return
    store = Store(event.session_id, event.workspace, event.transcript)
    if event.name == "SubagentStart":
        first = True  # if the store fails, the rule is still given
        try:
            first = _count_dispatch(event, store)
        finally:
            if first:
                yield event.tell(RULE.format(config.number("subagent.return_lines")))
    elif event.text("agent_type"):  # compaction and the host's other side requests stop as agents with no type
        with store as session:
            count_return(event.agent_id, event.text("last_assistant_message"), store, session, config)


def _count_dispatch(event: Event, store: Store) -> bool:
    with store as session:
        agent = store.agent(event.agent_id)
        if agent.dispatched:
            return False
        agent.dispatched, agent.kind = True, event.text("agent_type")
        store.save_agent(agent)
        session.dispatches += 1
    return True


def count_return(agent_id: str, report: str, store: Store, session: Session, config: Config) -> None:
    """An agent can stop twice, and a foreground report also reaches the meter: the latest stands for all."""
    agent, size = store.agent(agent_id), results.utf8_size(report)
    session.returned_bytes = max(session.returned_bytes - agent.returned_bytes, 0) + size
    agent.returned, agent.returned_bytes = True, size
    agent.ran_over = policy.return_runs_over(report.strip().count("\n") + 1, config)
    store.save_agent(agent)
