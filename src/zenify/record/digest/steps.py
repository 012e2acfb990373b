"""What the agent did, one line a step. A kind of step is one function, and one line in STEPS."""

import re
from collections.abc import Callable

from zenify.host import tools
from zenify.host.transcript.events import Call, Result
from zenify.record import quoting, references
from zenify.record.digest import edits, outcomes, prose, shell
from zenify.record.digest.allocator import Part, Piece, Prose
from zenify.record.digest.scene import Scene

EFFECT = "lasting action"
# For each sort of step: its worth, the age at which that has halved, and what it is counted as when left out.
SORTS = {
    shell.EFFECT: (9, 100, EFFECT),
    shell.CHECK: (14, 6, "command"),
    shell.STATE: (14, 6, ""),
    shell.OTHER: (10, 5, "command"),
    shell.LOOK: (8, 2, ""),
    "edit": (12, 8, "edit"),
    "delegation": (9, 25, "delegation"),
}
PARSERS = {
    shell.CHECK: outcomes.of_check,
    shell.EFFECT: outcomes.of_effect,
    shell.OTHER: outcomes.of_script,
    shell.STATE: outcomes.of_git_state,
}
DETAIL_SHARE = 0.35  # of a step's worth, for what adds to its line
REASON_SHARE = 0.6  # for the reasons that the agent wrote into a commit or a comment
REPEAT_SHARE = 0.2  # for a check that was run again
PLAN_WORTH, PLAN_HALF_LIFE = 16, 150
DETAIL_CHARS, DETAILS = 130, 6
MERGED_EDITS, SHOWN_NAMES = 20, 6
TARGET_CHARS = 90
SCRIPT_CHARS = 300

_READING_TOOL = re.compile(r"(?:^|[_-])(?:get|list|search|read|fetch|find|query|view|describe|snapshot|screenshot)")
_ACTING_TOOL = re.compile(
    r"(?:^|[_-])(?:send|post|create|update|save|delete|remove|add|apply|merge|push|publish|deploy|reply|comment|execute"
    r"|write|insert|close|schedule|cancel)|^(?:Cron(?:Create|Delete)|ScheduleWakeup|TeamCreate|\w+Worktree|Push\w+)$"
)


class StepPart(Part):
    def __init__(self, sort: str, scene: Scene, make: Callable[[float], list[Piece]], reference: str = "") -> None:
        worth, half_life, noun = SORTS[sort]
        super().__init__(scene.faded(worth, half_life), lambda: make(self.own_worth), noun, reference)
        self.own_worth = self.worth
        self.check = ""  # the same for steps of which only the latest counts


def of_call(call: Call, scene: Scene) -> Part | None:
    return STEPS.get(call.tool, _other_tool)(call, scene)


def collapsed(parts: list[Part]) -> list[Part]:
    """A run of edits to one file becomes one step, and a check that was run again loses most of its worth."""
    newest_first: list[Part] = []
    checks: set[str] = set()
    for part in reversed(parts):
        following = newest_first[-1] if newest_first else None
        if isinstance(part, EditStep) and isinstance(following, EditStep) and part.path == following.path:
            following.calls.insert(0, part.calls[0])
            continue
        if isinstance(part, StepPart) and part.check:
            if part.check in checks:
                part.worth = part.own_worth = part.own_worth * REPEAT_SHARE
            checks.add(part.check)
        newest_first.append(part)
    return newest_first[::-1]


def _head(words: str, outcome: str, worth: float) -> Piece:
    return Piece(
        quoting.DID + quoting.one_line(words, 2 * shell.HEAD_CHARS) + (f" → {outcome}" if outcome else ""), worth
    )


def _details(lead: str, words: str, worth: float, most: int = DETAILS) -> list[Piece]:
    """`words` on the step's line, in up to `most` pieces that end between sentences where they can."""
    longest = DETAIL_CHARS * 3 // 2
    pieces: list[Piece] = []
    rest = quoting.one_line(shell.without_secrets(words[: longest * most * 2]), longest * most + 2)
    while rest and len(pieces) < most:
        end = len(rest) if len(rest) <= longest else _break_in(rest[:longest])
        pieces.append(Piece(("" if pieces else lead) + rest[:end], worth / (1 + len(pieces) / 2)))
        rest = rest[end:]
    return pieces


def _break_in(words: str) -> int:
    least = DETAIL_CHARS // 3
    return words.rfind(". ", least) + 1 or max(words.rfind(" ", least), 0) or len(words)


def _command(call: Call, scene: Scene) -> Part:
    command, result = call.input.text("command"), scene.work.results.get(call.call_id)
    sorts = shell.sorts_in(command)
    sort = next((sort for sort in (shell.EFFECT, shell.CHECK, shell.OTHER, shell.STATE) if sort in sorts), shell.LOOK)

    def make(worth: float) -> list[Piece]:
        short, purpose = shell.brief(command, scene.work), call.input.text("description")
        outcome = _command_outcome(call, result, sorts, scene)
        if sort == shell.EFFECT and (message := shell.commit_message(command)):
            subject, _, body = message.partition("\n")
            outcome = (
                outcome if "commit " in outcome or not result else outcomes.quiet_commit(result, subject) or outcome
            )
            done = shell.with_commit(command, subject, scene.work)
            return [_head(done, outcome, worth), *_details(". Why: ", body, worth * REASON_SHARE)]
        if len(short) > SCRIPT_CHARS:  # how a script begins says less than what it works on
            names = " ".join(edits.names_in(short))
            return [
                _head(purpose or short[: shell.HEAD_CHARS], outcome, worth),
                *_details(", using ", names, worth * REASON_SHARE, 3),
            ]
        if len(short) <= shell.HEAD_CHARS or not purpose:
            return [_head(short, outcome, worth), *_details(" # ", purpose, worth * DETAIL_SHARE / 2)]
        return [_head(purpose, outcome, worth), *_details(": ", short, worth * DETAIL_SHARE, 2)]

    step = StepPart(sort, scene, make, references.of_result(call.call_id))
    step.check = {shell.STATE: shell.STATE, shell.CHECK: command.partition(" 2>&1")[0]}.get(sort, "")
    return step


def _command_outcome(call: Call, result: Result | None, sorts: set[str], scene: Scene) -> str:
    failure = outcomes.status(result)
    if result is None or result.declined:
        return failure
    if result.background_task or (call.input.flag("run_in_background") and not failure):
        return _in_background(result.background_task, scene)
    facts = outcomes.parsed(result, [parse for sort, parse in PARSERS.items() if sort in sorts])
    if failure or facts or not sorts - {shell.STATE}:
        return ", ".join(filter(None, [failure, *facts]))
    if not shell.hides_status(call.input.text("command")):
        return "ok"
    return (
        "its output names an error"
        if outcomes.shows_trouble(result)
        else ""
        if sorts == {shell.OTHER}
        else "no error shown"
    )


def _in_background(task: str, scene: Scene) -> str:
    if task not in scene.work.ended_tasks:
        return f"started in the background{f' as {task}' if task else ''}"
    status, notice = scene.work.ended_tasks[task]
    return f"{status} in the background{references.mark(references.of(notice))}"


def _edit(call: Call, scene: Scene) -> Part:
    return _look(call, scene) if scene.work.failed(call) else EditStep(call, scene)


class EditStep(StepPart):
    def __init__(self, call: Call, scene: Scene) -> None:
        super().__init__("edit", scene, self._gist)
        self.calls, self.path, self.work = [call], tools.changed_path(call.tool, call.input), scene.work

    def _gist(self, worth: float) -> list[Piece]:
        added = list(map(edits.added_lines, self.calls[-MERGED_EDITS:]))
        lines = [line for change in added for line in change]
        names, why = edits.defined(self.path, lines)[:SHOWN_NAMES], edits.explanation(self.path, lines)
        words = f"{'write' if self.calls[0].tool == 'Write' else 'edit'} {shell.short_paths(self.path, self.work)}"
        words += f" ×{len(self.calls)}" if self.calls[1:] else ""
        words += f", defining {' '.join(names)}" if names else ""
        code = _details(": + ", edits.code(added[-1]), worth * (DETAIL_SHARE if why or names else REASON_SHARE), 2)
        return [_head(words, "", worth), *code, *_details(" — ", why, worth * REASON_SHARE)]


def _look(call: Call, scene: Scene) -> Part:
    def make(worth: float) -> list[Piece]:
        target = shell.short_paths(call.target or call.input.text("query") or call.input.text("task_id"), scene.work)
        failure = outcomes.status(scene.work.results[call.call_id]) if scene.work.failed(call) else ""
        return [_head(f"{call.tool} {quoting.one_line(target, TARGET_CHARS)}", failure, worth)]

    return StepPart(shell.LOOK, scene, make)


def _delegation(call: Call, scene: Scene) -> Part:
    given, result = call.input, scene.work.results.get(call.call_id)

    def make(worth: float) -> list[Piece]:
        task = result.background_task if result else ""
        reported = f"reported{references.mark(references.of_result(call.call_id))}"
        started = "a teammate" if result and result.teammate else ""
        outcome = outcomes.status(result) or started or (_in_background(task, scene) if task else reported)
        name = (result and result.teammate) or given.text("name") or given.text("subagent_type") or "an agent"
        head = _head(f'delegate "{given.text("description")}" to {name}', outcome, worth)
        return [head, *_details(". Brief: ", given.text("prompt"), worth * DETAIL_SHARE)]

    return StepPart("delegation", scene, make)


def _plan(call: Call, scene: Scene) -> Part:
    """An approved plan is what the requests after it refer to."""
    result, words = scene.work.results.get(call.call_id), call.input.text("plan")
    failure = outcomes.status(result)
    worth = scene.faded(PLAN_WORTH * (REPEAT_SHARE if failure else 1), PLAN_HALF_LIFE)
    lead = f"{quoting.DID}your plan, {failure or 'approved by the user'}: "
    words = words or f"in {scene.work.plan_file() or 'the plan file'}"
    return Prose(
        lead,
        worth,
        lambda: prose.pieces(words, lambda _: worth, scene.budget // 8, scene.budget),
        "plan",
        references.of(call),
    )


def _other_tool(call: Call, scene: Scene) -> Part:
    """An MCP server's tool, or one of the host's that has no line in STEPS. Its name says what sort it is."""
    name, result = call.tool.rpartition("__")[2], scene.work.results.get(call.call_id)
    acts = call.tool == "SendMessage" or (_ACTING_TOOL.search(name) and not _READING_TOOL.match(name))
    sort = shell.EFFECT if acts else shell.LOOK if _READING_TOOL.search(name) else shell.OTHER

    def make(worth: float) -> list[Piece]:
        fields = sorted(call.fields[:40], key=lambda field: len(field[1]) > TARGET_CHARS)
        given = shell.short_paths(", ".join([f"{key}: {value[:1_000]}" for key, value in fields]), scene.work)
        facts = outcomes.parsed(result, [outcomes.of_effect]) if result and acts and not result.failed else []
        outcome = outcomes.status(result) or ", ".join(["done", *facts] if acts else [])
        first, *rest = _details("", given, worth * REASON_SHARE, 3) or [Piece("", 0)]
        tool = call.tool.removeprefix("mcp__").replace("__", " ")
        return [Piece(_head(tool, outcome, worth).text + (f": {first.text}" if given else ""), worth), *rest]

    return StepPart(sort, scene, make, references.of_result(call.call_id) if sort != shell.LOOK else "")


def _told_elsewhere(_call: Call, _scene: Scene) -> None:
    """Open tasks are listed after the story, and the answer to a question is a prompt."""


STEPS: dict[str, Callable[[Call, Scene], Part | None]] = {
    **dict.fromkeys(tools.SHELL_TOOLS, _command),
    **dict.fromkeys(tools.EDIT_TOOLS, _edit),
    **dict.fromkeys(tools.AGENT_TOOLS, _delegation),
    **dict.fromkeys(("Read", "Grep", "Glob", "LS", "WebFetch", "WebSearch", "TaskOutput", "BashOutput"), _look),
    **dict.fromkeys(tools.RECALL_TOOLS, _look),
    "ExitPlanMode": _plan,
    **dict.fromkeys((*tools.TASK_LIST_TOOLS, "TaskList", "TaskGet", tools.LOADER_TOOL), _told_elsewhere),
    "AskUserQuestion": _told_elsewhere,
}
