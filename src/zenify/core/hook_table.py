"""The hooks, by the name that `zenify hook` takes. Each is the module of that name in `zenify.hooks`.

The installer, the doctor, the help and `settings.example.json` all follow this table. Every hook loads it, so it
imports nothing.
"""

SAMPLE_LOG = "server.log"  # a file too large to read whole, in the folder where a sample is tried


class Hook:
    """`events` has the host's matcher for each event, or "" for every occurrence.

    A hook fails open, so only an answer shows that it works: given `sample`, it says `answer` or more. One with no
    `answer` stores the session instead. A hook that is not `wired` is called by zenify's mod, and not from settings.
    """

    def __init__(
        self, purpose: str, events: dict[str, str], sample: dict[str, object], answer: str, wired: bool = True
    ) -> None:
        self.purpose, self.events, self.sample, self.answer, self.wired = purpose, events, sample, answer, wired


HOOKS = {
    "read-guard": Hook(
        "Stop a read that would flood the context",
        events={"PreToolUse": "Read"},
        sample={"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": SAMPLE_LOG}},
        answer="znf read-guard:",
    ),
    "meter": Hook(
        "Count tool output, and ask once about /clear",
        events={"PostToolUse": "*", "PostToolUseFailure": "*"},
        sample={"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": "x" * 60_000},
        answer="znf meter:",
    ),
    "session": Hook(
        "Carry the work across /clear and compaction",
        events={"SessionStart": "", "SessionEnd": "clear", "PreCompact": ""},
        sample={"hook_event_name": "SessionStart", "source": "startup"},
        answer="",
    ),
    "subagent": Hook(
        "Give subagents the return rule, and count their reports",
        events={"SubagentStart": "", "SubagentStop": ""},
        sample={"hook_event_name": "SubagentStart", "agent_id": "a1", "agent_type": "Explore"},
        answer="znf subagent:",
    ),
    "fold": Hook(
        "Answer the mod that folds: budgets, records, recall and /znf",
        events={"Fold": ""},
        sample={"hook_event_name": "Fold", "ask": "ping"},
        answer='{"pong":true}',
        wired=False,
    ),
}
