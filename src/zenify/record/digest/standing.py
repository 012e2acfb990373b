"""Where the work stands, after the story: the branch, the ledger, open tasks, teammates and the changed files."""

from collections.abc import Callable

from zenify.host import tools
from zenify.host.transcript.events import Call
from zenify.record import quoting
from zenify.record.digest import edits
from zenify.record.digest.allocator import Part, Piece, Section, line
from zenify.record.work import Work

FACT_WORTH = 300
TASK_WORTH = 100
TASK_DETAIL_WORTH = 3
LEDGER_WORTH, LEDGER_HALF_ITEMS = 20, 8
FILE_WORTH, FILE_HALF_FILES = 8, 8
NAME_WORTH, NAME_HALF_NAMES, NAME_HALF_FILES = 5, 30, 3
FILES_WITH_NAMES = 20
ITEM_CHARS = 200
PATH_CHARS = 400
MOST_NAMES = 60  # of one file
MOST_EDITS = 20  # the latest of one file, which its names are taken from
DONE = ("completed", "deleted")


def sections(work: Work) -> list[Section]:
    return [
        Section(quoting.HEADING.format("Where the work stands"), _facts(work)),
        *(Section(title, parts(work), _more) for title, parts in LISTS.items()),
    ]


def _more(left_out: list[Part]) -> str:
    return f"  (and {len(left_out):,} more)"


def _facts(work: Work) -> list[Part]:
    worktree, branch = work.checkout()
    results = (work.results.get(call.call_id) for call in work.calls if call.tool in tools.AGENT_TOOLS)
    facts = {
        "Ledger": work.ledger,
        "Branch": branch,
        "Worktree": worktree if worktree != work.workspace else "",
        "Your teammates": ", ".join(
            dict.fromkeys([result.teammate for result in results if result and result.teammate])
        ),
    }
    return [
        line(f"{name}: {quoting.one_line(value, PATH_CHARS)}", FACT_WORTH) for name, value in facts.items() if value
    ]


def _open_tasks(work: Work) -> list[Part]:
    """The host's task list, as the agent's calls left it."""
    tasks: dict[str, dict[str, str]] = {}
    for call in work.calls:
        if call.tool not in tools.TASK_LIST_TOOLS or work.failed(call):
            continue
        fields = {key: value for key, value in call.input.raw.items() if isinstance(value, str) and value}
        if call.tool == "TodoWrite":
            todos = enumerate(call.input.children("todos"), 1)
            tasks = {
                str(number): {"subject": todo.text("content"), "status": todo.text("status")} for number, todo in todos
            }
        elif call.tool == "TaskCreate":
            result = work.results.get(call.call_id)
            tasks[(result.created_task if result else "") or str(len(tasks) + 1)] = fields
        else:
            tasks.setdefault(fields.get("taskId", ""), {}).update(fields)
    open_tasks = [(number, task) for number, task in tasks.items() if task.get("status") not in DONE]
    return [_task(number, task, place) for place, (number, task) in enumerate(open_tasks)]


def _task(number: str, task: dict[str, str], place: int) -> Part:
    running = "(in progress) " if task.get("status") == "in_progress" else ""
    owner = f" ({task['owner']})" if "owner" in task else ""
    worth = TASK_WORTH * (2 if running else 1) / (1 + place / 100)
    title = quoting.one_line(f"- #{number} {running}{task.get('subject', '')}{owner}", ITEM_CHARS)
    detail = quoting.one_line(task.get("description", ""), ITEM_CHARS)
    detail_worth = TASK_DETAIL_WORTH * (2 if running else 1) / (1 + place / 4)
    return Part(worth, lambda: [Piece(title, worth), Piece(f": {detail}" if detail else "", detail_worth)])


def _ledger_items(work: Work) -> list[Part]:
    def item(words: str, worth: float) -> Part:
        return Part(worth, lambda: [Piece(f"- {quoting.one_line(words, 2 * ITEM_CHARS)}", worth)])

    items = work.open_items()
    return [item(words, LEDGER_WORTH / (1 + place / LEDGER_HALF_ITEMS)) for place, words in enumerate(items)]


def _changed_files(work: Work) -> list[Part]:
    made: dict[str, list[Call]] = {}
    for call in reversed(work.calls):
        if call.tool in tools.EDIT_TOOLS and not work.failed(call):
            made.setdefault(tools.changed_path(call.tool, call.input), []).append(call)
    parts, listed = [], set()
    for place, path in enumerate(work.changed):
        calls = made.get(path, [])[:MOST_EDITS] if place < FILES_WITH_NAMES else []
        names = [name for name in edits.changed_names(path, calls) if name not in listed][:MOST_NAMES]
        listed.update(names)
        parts.append(_file(work.relative(path), names, place))
    return parts


def _file(path: str, names: list[str], place: int) -> Part:
    worth = FILE_WORTH / (1 + place / FILE_HALF_FILES)

    def make() -> list[Piece]:
        name_worth = NAME_WORTH / (1 + place / NAME_HALF_FILES)
        ranked = [(f"{' ' if rank else ': '}{name}", 1 + rank / NAME_HALF_NAMES) for rank, name in enumerate(names)]
        return [
            Piece(f"- {quoting.one_line(path, PATH_CHARS)}", worth),
            *(Piece(words, name_worth / divisor) for words, divisor in ranked),
        ]

    return Part(worth, make)


LISTS: dict[str, Callable[[Work], list[Part]]] = {
    "Open tasks:": _open_tasks,
    "Open in the ledger:": _ledger_items,
    "Changed files, the latest first, with names that you wrote there:": _changed_files,
}
