"""The checks, by the name that `zenify doctor` takes. Each is a module with a `check(workspace)` function."""

CHECKS = {
    "context-budget": "The size of what every session loads, and of each repo's CLAUDE.md",
    "workspace-root": "Entries at the root and under docs/ that are outside the folder convention",
    "memory-index": "How near MEMORY.md is to the point where Claude Code cuts it",
    "shadow": "Rules that load twice, by name or by content",
    "wiring": "Whether zenify's hooks and statusline are installed, enabled and answering",
    "auto": "Whether auto's budget is the one in force, and its mod answers",
    "overhead": "Task-list tools, unused MCP servers, and the descriptions of skills and agents",
    "sessions": "This workspace's recent sessions that passed the meter's limits",
    "tune": "The one change that would have saved most on your history",
}
