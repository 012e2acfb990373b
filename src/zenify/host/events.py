"""What the host sends a hook or the statusline, and the replies it understands."""

import os
import sys

from zenify.core.fields import Fields

MAX_PAYLOAD_BYTES = 128_000_000  # twenty PDF pages in base64 are about 10 MB
MAX_CONTEXT_UNITS = 9_900  # the most text that a hook sends the model; the host's limit is 10,000
BLOCK_BYTES = 65_536

HookReply = dict[str, object]


def receive() -> bytes:
    data = bytearray()
    while block := sys.stdin.buffer.read(BLOCK_BYTES):  # one large read would reserve the whole limit
        data += block
        if len(data) > MAX_PAYLOAD_BYTES:
            raise ValueError(f"the payload is over {MAX_PAYLOAD_BYTES:,} bytes")
    return bytes(data)


def send(data: bytes) -> None:
    """Write a reply as bytes, since a pipe's text encoding would follow the locale."""
    sys.stdout.buffer.write(data + b"\n")
    sys.stdout.buffer.flush()


def is_unattended(entrypoint: str) -> bool:
    """Whether this is `claude -p` or an SDK, where nobody is there to answer a question."""
    return entrypoint.startswith("sdk-")


class HookEvent(Fields):
    def __init__(self, payload: object) -> None:
        super().__init__(payload)
        self.name = self.text("hook_event_name")
        self.session_id = self.text("session_id")
        self.agent_id = self.text("agent_id")  # only this marks a subagent: `--agent` sets `agent_type` on the main one
        self.transcript = self.text("transcript_path")
        self.tool = self.text("tool_name")
        self.input = self.child("tool_input")
        self.call_id = self.text("tool_use_id")
        self.model = self.text("model")
        self.window_tokens = self.child("context_window").count("context_window_size")
        self.workspace = (
            self.child("workspace").text("project_dir") or self._inherited("CLAUDE_PROJECT_DIR") or self.text("cwd")
        )

    def _inherited(self, variable: str) -> str:
        """One of the host's variables, or an empty string if it describes another session.

        Child shells inherit the variables, so a session started from one sees those of the outer session.
        """
        ours = os.environ.get("CLAUDE_CODE_SESSION_ID", self.session_id) == self.session_id
        return os.environ.get(variable, "") if ours else ""

    @property
    def client(self) -> str:
        """What the two sessions either side of a `/clear` have in common: the host's process id."""
        return self._inherited("CLAUDE_PID")

    @property
    def unattended(self) -> bool:
        if attended := self._inherited("CLAUDE_CODE_SESSION_ATTENDED"):
            return attended == "0"
        return is_unattended(self._inherited("CLAUDE_CODE_ENTRYPOINT"))  # an older host sets only this

    def deny(self, reason: str) -> HookReply:
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": decision}

    def tell(self, agent: str, user: str = "") -> HookReply:
        reply: HookReply = {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": agent}}
        return {**reply, "systemMessage": user} if user else reply


def tell_user(words: str) -> HookReply:
    return {"systemMessage": words}
