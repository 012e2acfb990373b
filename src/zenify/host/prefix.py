"""The fixed prefix, which every request carries: what may be taken out of it, and the settings that do."""

from zenify.host.tools import AGENT_TOOLS, EDIT_TOOLS

# These tools are never called unused: a month can pass without a question or a plan, and the next day needs one.
EVERYDAY = frozenset(
    (
        *("Read", *EDIT_TOOLS),
        *("Glob", "Grep", "LS", "LSP", "WebSearch", "WebFetch"),
        *("Bash", "PowerShell", "BashOutput", "KillShell", "Monitor", "TaskOutput", "TaskStop"),
        *(*AGENT_TOOLS, "SendMessage", "StructuredOutput"),
        *("Skill", "SlashCommand", "ToolSearch", "AskUserQuestion"),
        *("EnterPlanMode", "ExitPlanMode", "TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"),
        *("ListMcpResourcesTool", "ReadMcpResourceTool", "mcp__ide"),
    )
)
WORKFLOW_TOOL = "Workflow"
WORKFLOW_SKILL = "workflow-authoring"  # without it, the tool's own description grows by 18,000 characters

# Built-in tools and bundled skills that make one feature: whoever uses one of them needs the rest.
FEATURES = (
    {WORKFLOW_TOOL, WORKFLOW_SKILL},
    {"ScheduleWakeup", "CronCreate", "CronDelete", "CronList", "loop"},
    {"ReportFindings", "code-review"},
    {"EnterWorktree", "ExitWorktree"},
)

SIZES_RECORDED_BY = "2.1.358"  # this version records the tools' sizes, and 2.1.213 does not

MCP = "mcp__"
MCP_HEADING_CHARS = 120  # the heading above the servers' instructions, which is dropped with the last server
RESOURCE_TOOL = "ReadMcpResourceTool"  # it reads from any server

DENIED_TOOLS_KEY = ("permissions", "deny")  # a bare name there takes the tool out of the request
DENIED_SERVERS_KEY = "deniedMcpServers"  # a deny rule alone leaves the server's instructions in
MANAGED_RULES_ONLY_KEY = "allowManagedPermissionRulesOnly"
SKILLS_KEY = "skillOverrides"
UNLISTED = "user-invocable-only"  # as small as "off", and the user can still type /name


def server_of(tool: str) -> str:
    """`mcp__notes` for `mcp__notes__find`. Any other name is returned as it is."""
    return MCP + tool.removeprefix(MCP).partition("__")[0] if tool.startswith(MCP) else tool


def is_bare(skill: str, listed_chars: int) -> bool:
    """Whether it was listed by name alone, as happens once the listing has reached its cap."""
    return listed_chars <= len(f"- {skill}\n")
