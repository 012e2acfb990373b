"""What the agent did, one line a step. A call may have had an effect unless it is known only to look."""

from collections.abc import Hashable

from zenify.core import secrets
from zenify.host import tools
from zenify.host.transcript.events import Call
from zenify.record import outcomes, prose, quoting, references, shell
from zenify.record.fitting import ASIDE, BODY, Entry, Piece
from zenify.record.work import Work

LOOKING_TOOLS = ("Read", "Grep", "Glob", "LS", "WebFetch", "WebSearch", "TaskOutput", "BashOutput", *tools.RECALL_TOOLS)
# Open tasks are listed after the story, and the answer to a question is among the user's words.
TOLD_ELSEWHERE = (*tools.TASK_LIST_TOOLS, "TaskList", "TaskGet", tools.LOADER_TOOL, "AskUserQuestion")
HEAD_CHARS, LINE_CHARS = 150, 400  # of what was done: the least that is shown, and the most
PLAIN_COMMAND_CHARS = 45  # a longer one comes after the agent's description of it
REASONS_CHARS = 1_200
MOST_FIELDS = 40


class CallStep(Entry):
    """A call of a tool that has no class of its own, such as an MCP server's."""

    noun = "call"

    def __init__(self, call: Call, work: Work) -> None:
        super().__init__(self._pieces, quoting.DID)
        self.call, self.work, self.result = call, work, work.results.get(call.call_id)

    @property
    def kind(self) -> Hashable:
        """Of the steps of one kind, the latest says the most."""
        return self.call.tool

    @property
    def is_lasting(self) -> bool:
        """Whether the transcript shows something that must not be tried again, or done twice."""
        return bool(self.result and self.result.refusal)

    def _pieces(self) -> list[Piece]:
        words, outcome = quoting.one_line(self.described(), LINE_CHARS), outcomes.status(self.result) or self.outcome()
        end = (len(words) > HEAD_CHARS and words.rfind(" ", HEAD_CHARS // 2, HEAD_CHARS) + 1) or HEAD_CHARS
        ending = (outcome and f" → {outcome}") + references.mark((self.result and references.of(self.result)) or "")
        reasons = [Piece(piece.text, BODY) for piece in prose.of_request(self.reasons())]
        return [Piece(words[:end]), Piece(words[end:], ASIDE), Piece(ending), *reasons]

    def described(self) -> str:
        fields = sorted(self.call.fields[:MOST_FIELDS], key=lambda field: len(field[1]) > HEAD_CHARS)
        given = shell.tidied(", ".join([f"{key}: {value[:REASONS_CHARS]}" for key, value in fields]), self.work.folder)
        return self.call.tool.removeprefix("mcp__").replace("__", " ") + (given and f": {given}")

    def reasons(self) -> str:
        return ""

    def outcome(self) -> str:
        """What the result shows, apart from an error flag."""
        return outcomes.of_tool(self.result) if self.result else ""

    def in_background(self) -> str:
        task = self.result.background_task if self.result else ""
        if task in self.work.ended_tasks:
            status, notice = self.work.ended_tasks[task]
            return f"{status} in the background{references.mark(references.of(notice))}"
        return f"started in the background as {task}" if task else ""


class CommandStep(CallStep):
    noun = "command"

    def __init__(self, call: Call, work: Work) -> None:
        super().__init__(call, work)
        self.command = shell.command_of(call)
        self.noun = "" if self.command.only_looks else self.noun

    @property
    def kind(self) -> Hashable:
        return self.command.programs

    @property
    def is_lasting(self) -> bool:
        made = self.noun and self.result and (self.command.commits or outcomes.created(self.result))
        return bool(made) or super().is_lasting

    def described(self) -> str:
        if subject := self.command.commit_message.partition("\n")[0]:
            return self.command.with_commit(subject, self.work.folder)
        short, purpose = self.command.brief(self.work.folder), self.call.input.text("description")
        return f"{secrets.masked(purpose)}: {short}" if purpose and len(short) > PLAIN_COMMAND_CHARS else short

    def reasons(self) -> str:
        body = quoting.one_line(self.command.commit_message.partition("\n")[2], REASONS_CHARS)
        return body and f" Why: {body}"

    def outcome(self) -> str:
        if self.in_background() or (self.call.input.flag("run_in_background") and not self.work.failed(self.call)):
            return self.in_background() or "started in the background"
        return outcomes.of_command(self.result, self.command) if self.result else ""


class EditStep(CallStep):
    noun, count = "edit", 1

    @property
    def kind(self) -> str:
        return tools.changed_path(self.call.tool, self.call.input)

    def _pieces(self) -> list[Piece]:
        verb, times = "write" if self.call.tool == "Write" else "edit", f" ×{self.count}" * (self.count > 1)
        return [Piece(f"{verb} {quoting.one_line(shell.tidied(self.kind, self.work.folder), LINE_CHARS)}{times}")]


class LookStep(CallStep):
    noun = ""

    def described(self) -> str:
        target = self.call.target or self.call.input.text("query") or self.call.input.text("task_id")
        return f"{self.call.tool} {shell.tidied(target[:REASONS_CHARS], self.work.folder)}"

    def outcome(self) -> str:
        return "failed" if self.work.failed(self.call) else ""


class DelegationStep(CallStep):
    noun = "delegation"

    def described(self) -> str:
        given = self.call.input
        name = (self.result and self.result.teammate) or given.text("name") or given.text("subagent_type") or "an agent"
        return f'delegate "{given.text("description")}" to {name}'

    def outcome(self) -> str:
        if self.work.failed(self.call):
            return "failed"
        return "a teammate" if self.result and self.result.teammate else self.in_background() or "reported"


def of_call(call: Call, work: Work) -> CallStep | None:
    if call.tool in TOLD_ELSEWHERE:
        return None
    if call.tool in LOOKING_TOOLS or (call.tool in tools.EDIT_TOOLS and work.failed(call)):
        return LookStep(call, work)
    return STEPS.get(call.tool, CallStep)(call, work)


STEPS: dict[str, type[CallStep]] = {
    **dict.fromkeys(tools.SHELL_TOOLS, CommandStep),
    **dict.fromkeys(tools.EDIT_TOOLS, EditStep),
    **dict.fromkeys(tools.AGENT_TOOLS, DelegationStep),
}
