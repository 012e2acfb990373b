"""What else every request pays for: task-list tools, MCP servers, and descriptions of skills and agents."""

from collections.abc import Iterator

from zenify.core import text, tokens
from zenify.core.findings import CheckResult, Finding, over
from zenify.core.store import Store
from zenify.doctor.workspace import Workspace
from zenify.host import compaction
from zenify.host.instructions import extensions
from zenify.host.settings.setup import Setup

TODO_TOOLS = "CLAUDE_CODE_ENABLE_TODO_TOOLS"


def check(workspace: Workspace) -> CheckResult:
    listed, limit = extensions.descriptions(workspace.setup), workspace.config.number("doctor.description_bytes")
    size = sum(description.bytes for description in listed)
    findings = [*_todo_tools(workspace.setup), *_unused_servers(workspace)]
    if listed:
        largest = max(listed, key=lambda description: description.bytes)
        subject = "has the longest description; skills and agents together take"
        remedy = "Shorten them, or set `disable-model-invocation: true` on skills that only you start."
        findings += over(size, limit, "bytes", subject, largest.path, remedy)
    if crowded := sum(description.crowded_out for description in listed):
        message = f"the list of skills is full, so the model sees no description of {text.plural(crowded, 'skill')}"
        remedy = "Shorten the descriptions, or turn skills off in `skillOverrides`."
        findings.append(Finding("info", message, None, remedy, crowded, 0, "skills"))
    findings += _compacts_first(workspace)
    count = text.plural(len(listed), "skill and agent description")
    summary = f"{count}: {size:,} bytes, ~{text.tokens(tokens.of_text(size))} tokens"
    if sent := workspace.sent_tools:
        weight = text.tokens(tokens.of_text(sum(sent.values())))
        summary += f"; your latest session was sent {text.plural(len(sent), 'tool')} in full, ~{weight} tokens"
    return CheckResult(summary, findings)


def _todo_tools(setup: Setup) -> Iterator[Finding]:
    if setup.is_on(TODO_TOOLS):
        value, path = setup.variable(TODO_TOOLS)
        message = f"{'' if path else 'your environment '}sets {TODO_TOOLS}: each task-list update takes a request"
        yield Finding("warn", message, path, "Unset it, and keep progress in a ledger file.", value)


def _unused_servers(workspace: Workspace) -> Iterator[Finding]:
    if (state := workspace.setup.state).problem:
        remedy = "Its MCP servers and approved imports were not counted; /context shows them."
        yield Finding("warn", state.problem, state.path, remedy)
    servers = extensions.mcp_servers(workspace.setup)
    if not servers:
        return
    worked = [session for session in workspace.recent_sessions if session.tool_calls]
    if not worked:
        message = f"no recent session shows whether these MCP servers are used: {', '.join(servers)}"
        yield Finding("info", message, None, "/context shows what each one costs.", len(servers), None, "servers")
        return
    called = {tool for session in worked for tally in (session, *Store(session.id).agents()) for tool in tally.tools}
    for name, path in servers.items():
        if not any(tool.startswith(extensions.tool_prefix(name)) for tool in called):
            message = f"has the MCP server {name}, never called in {text.plural(len(worked), 'recent session')}"
            yield Finding("warn", message, path, "/context shows its cost, and /mcp turns it off.", 0, 1, "calls")


def _compacts_first(workspace: Workspace) -> Iterator[Finding]:
    """Note when the host compacts before the meter's budget. With auto on, the `auto` check speaks of that.

    Hooks are told the model's window and not `autoCompactWindow`, so the meter cannot allow for that itself.
    """
    trigger, budget = workspace.survey.given.trigger, workspace.config.number("meter.context_tokens")
    if not workspace.survey.choice and 0 < trigger.tokens <= budget and trigger.key.endswith(compaction.WINDOW_KEY):
        message = f"compacts at about {text.tokens(trigger.tokens)}, before the budget, so /clear is never offered"
        remedy = "To be asked first, set meter.context_tokens below that."
        yield Finding("info", message, trigger.path, remedy, trigger.tokens, budget, "tokens")
