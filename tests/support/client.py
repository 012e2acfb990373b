"""One Claude Code process, played by hand: the events it sends as a user works and clears."""

from tests.support import history
from zenify.host import paths


class Client:
    def __init__(self, box, pid="100"):
        self.box, self.pid, self.number = box, pid, 1

    @property
    def session(self):
        return f"s{self.pid}-{self.number}"

    @property
    def transcript(self):
        return paths.project_folder(self.box.workspace) / f"{self.session}.jsonl"

    @property
    def env(self):
        return {"CLAUDE_PID": self.pid, "CLAUDE_CODE_SESSION_ID": self.session}

    def fire(self, hook, name, env=None, **fields):
        event = self.box.event(name, session_id=self.session, transcript_path=str(self.transcript), **fields)
        return self.box.hook(hook, event, env=self.env | (env or {}))

    def say(self, *prompts):
        history.append(self.transcript, *map(history.prompt, prompts))

    def write(self, name, content="text", **fields):
        path = self.box.write(name, content)
        self.fire("meter", "PostToolUse", tool_name="Write", tool_input={"file_path": str(path)}, **fields)
        return path

    def be_asked(self, **fields):
        history.append(self.transcript, history.reply(200_000))
        assert "systemMessage" in self.fire("meter", "PostToolUse", tool_name="Bash", **fields)

    def end(self, reason="clear"):
        assert self.fire("session", "SessionEnd", reason=reason) is None
        self.number += 1

    def start(self, source="clear", **options):
        self.reply = self.fire("session", "SessionStart", source=source, **options)
        return (self.reply or {}).get("hookSpecificOutput", {}).get("additionalContext")

    def clear(self):
        """The note that the next session starts with, or None."""
        self.end()
        return self.start()
