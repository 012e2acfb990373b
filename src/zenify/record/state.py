"""Where the work stands, after the story: the branch, the ledger, open tasks, teammates and the changed files."""

from itertools import takewhile

from zenify.host import tools
from zenify.record import fitting, quoting, shell
from zenify.record.fitting import BODY, Entry, Piece, Section
from zenify.record.work import Work

ITEM_CHARS = 200
PATH_CHARS = 400
DONE = ("completed", "deleted")


def facts(work: Work) -> Section:
    results = (work.results.get(call.call_id) for call in work.calls if call.tool in tools.AGENT_TOOLS)
    teammates = dict.fromkeys([result.teammate for result in results if result and result.teammate])
    known = {
        "Ledger": work.ledger,
        "Branch": work.worktree.branch,
        "Worktree": work.worktree.path if work.worktree.path != work.workspace else "",
        "Your teammates": ", ".join(teammates),
    }
    entries = [fitting.line(f"{name}: {quoting.one_line(value, PATH_CHARS)}") for name, value in known.items() if value]
    return Section(quoting.HEADING.format("Where the work stands"), entries)


def open_work(work: Work) -> list[Section]:
    return [Section("Open tasks:", _open_tasks(work)), Section("Open in the ledger:", [*map(_item, work.open_items())])]


def _item(words: str) -> Entry:
    return fitting.line(f"- {quoting.one_line(words, PATH_CHARS)}", "item")


def _open_tasks(work: Work) -> list[Entry]:
    """The host's task list, as the agent's calls left it."""
    tasks: dict[str, dict[str, str]] = {}
    for call in work.calls:
        if call.tool not in tools.TASK_LIST_TOOLS or work.failed(call):
            continue
        fields = {key: value for key, value in call.input.raw.items() if isinstance(value, str) and value}
        if call.tool == "TodoWrite":
            todos = enumerate(call.input.children("todos"), 1)
            tasks = {str(at): {"subject": todo.text("content"), "status": todo.text("status")} for at, todo in todos}
        elif call.tool == "TaskCreate":
            result = work.results.get(call.call_id)
            tasks[(result.created_task if result else "") or str(len(tasks) + 1)] = fields
        else:
            tasks.setdefault(fields.get("taskId", ""), {}).update(fields)
    return [_task(number, task) for number, task in tasks.items() if task.get("status") not in DONE]


def _task(number: str, task: dict[str, str]) -> Entry:
    running = "(in progress) " if task.get("status") == "in_progress" else ""
    owner = f" ({task['owner']})" if "owner" in task else ""
    title = quoting.one_line(f"- #{number} {running}{task.get('subject', '')}{owner}", ITEM_CHARS)
    detail = quoting.one_line(task.get("description", ""), ITEM_CHARS)
    entry = Entry(lambda: [Piece(title), Piece(detail and f": {detail}", BODY)])
    entry.noun = "task"
    return entry


def changed_files(work: Work) -> list[Section]:
    """One list for each combination of what is known of them. Where git cannot say, the transcript may."""
    unrun, uncommitted, lists = set[str](), set[str](), dict[str, list[Entry]]()
    for call in takewhile(lambda call: not shell.command_of(call).commits or work.failed(call), reversed(work.calls)):
        uncommitted.add(tools.changed_path(call.tool, call.input))
    for call in takewhile(shell.runs_nothing, reversed(work.calls)):
        unrun.add(tools.changed_path(call.tool, call.input))
    for path in work.changed:
        if work.worktree.status is not None:
            known = ["uncommitted"] * work.worktree.is_uncommitted(path)
        else:
            known = ["you have made no commit since"] * (path in uncommitted)
        known += ["you have run nothing since"] * (path in unrun)
        lists.setdefault(f" ({'; '.join(known)})" if known else "", []).append(_item(work.relative(path)))
    return [Section(f"Changed files{known}, the latest first:", entries) for known, entries in lists.items()]
