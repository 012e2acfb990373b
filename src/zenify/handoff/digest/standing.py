"""Where the work stands: the agent's latest message, the ledger and its open items, open tasks, and the branch."""

from zenify.core.host import tools
from zenify.core.host.transcript.events import Call, HostText
from zenify.handoff import ledger, quoting, references
from zenify.handoff.work import Work

ITEM_CHARS = 160
PATH_CHARS = 400
LEAST_MESSAGE_CHARS = 120
MESSAGE_SHARE = 0.55  # that the latest message keeps, however many items are open
SHOWN_REPORTS = 6
MORE_CHARS = len("  (and 1,000 more)\n")
DONE = ("completed", "deleted")


def lines(work: Work, checkout: tuple[str, str], room: int, with_message: bool) -> list[str]:
    heading = quoting.HEADING.format("Where the work stands")
    room -= len(heading) + 1
    facts = quoting.fitting(_facts(work, *checkout), room)
    room -= quoting.size(facts)
    latest = work.said[-1] if work.said and with_message else None
    message_chars = min(len(latest.text) + LEAST_MESSAGE_CHARS, int(room * MESSAGE_SHARE)) if latest else 0
    tasks = _listed("Open tasks:", _open_tasks(work), (room - message_chars) // 2)
    items = ledger.open_items(work.ledger) if work.ledger else []
    listed = _listed("Open in the ledger:", items, room - message_chars - quoting.size(tasks)) + tasks
    listed += _listed("Subagents' reports:", _reports(work), room - message_chars - quoting.size(listed))
    room -= quoting.size(listed)
    if latest and room > LEAST_MESSAGE_CHARS:
        answered = work.requests and work.events.index(work.requests[-1]) > work.events.index(latest)
        label = f"The agent's latest message{', before the last of those above' if answered else ''}:"
        words = quoting.excerpt(latest.text.strip(), room - len(label) - len(quoting.BULLET) - 2, references.of(latest))
        listed += [label, quoting.BULLET + words]
    return [heading, *facts, *listed] if facts or listed else []


def _facts(work: Work, worktree: str, branch: str) -> list[str]:
    facts = {"Ledger": work.ledger, "Branch": branch, "Worktree": worktree if worktree != work.workspace else ""}
    return [f"{name}: {quoting.one_line(value, PATH_CHARS)}" for name, value in facts.items() if value]


def _listed(title: str, items: list[str], room: int) -> list[str]:
    whole = [title, *(f"- {quoting.one_line(item, ITEM_CHARS)}" for item in items[:room])]
    if quoting.size(whole) <= room:
        return whole if items else []
    kept = quoting.fitting(whole, room - MORE_CHARS)
    return [*kept, f"  (and {len(items) + 1 - len(kept):,} more)"] if kept else []


def _open_tasks(work: Work) -> list[str]:
    """The host's task list, as the agent's calls left it."""
    tasks: dict[str, tuple[str, str]] = {}
    for call in work.calls:
        if call.tool not in tools.TASK_LIST_TOOLS or work.failed(call):
            continue
        given = call.input
        if call.tool == "TodoWrite":
            tasks = {str(n): (one.text("content"), one.text("status")) for n, one in enumerate(given.children("todos"))}
        elif call.tool == "TaskCreate":
            result = work.results.get(call.call_id)
            number = result.created_task if result else ""
            tasks[number or str(len(tasks) + 1)] = (given.text("subject"), "")
        elif known := tasks.get(given.text("taskId")):
            tasks[given.text("taskId")] = (given.text("subject") or known[0], given.text("status") or known[1])
    return [
        f"(in progress) {subject}" if status == "in_progress" else subject
        for subject, status in tasks.values()
        if status not in DONE
    ]


def _reports(work: Work) -> list[str]:
    """Only what each was asked, and where to find its answer."""
    late = [event for event in work.events if type(event) is HostText and event.kind == "report"]
    calls = [call for call in work.calls if call.tool in tools.AGENT_TOOLS and call.call_id in work.results]
    return [_report(call, work, late) for call in reversed(calls[-SHOWN_REPORTS:])]


def _report(call: Call, work: Work, late: list[HostText]) -> str:
    asked, (task, _) = quoting.one_line(call.input.text("description"), 80), work.results[call.call_id].background_task
    if not task:
        return asked + references.mark(references.of_result(call.call_id))
    delivered = (references.mark(references.of(report)) for report in reversed(late) if task in report.text)
    return asked + next(delivered, " (no report yet)")
