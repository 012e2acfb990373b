"""The hooks, by the name that `zenify hook` takes. Each is the module of that name in `zenify.hooks`."""

# name: (what it does, {event: the host's matcher, or "" for every occurrence})
HOOKS = {
    "read-guard": ("Stop a read that would flood the context", {"PreToolUse": "Read"}),
    "meter": ("Count tool output, and ask once about /clear", {"PostToolUse": "*", "PostToolUseFailure": "*"}),
    "session": ("Carry a short note across /clear", {"SessionStart": "", "SessionEnd": "clear"}),
    "subagent": ("Give subagents the return rule, and count their reports", {"SubagentStart": "", "SubagentStop": ""}),
}
