"""What the session store holds: counts and paths, never tool output. A new field needs only a default here."""

import os

from zenify.core.fields import MAX_NUMBER, Fields
from zenify.core.policy import COMPACT_MARGIN_TOKENS

VERSION = 1
BY_MOD, BY_WINDOW = "mod", "window"  # as `Session.budget_by`
HOLD = "hold"  # as `Session.budget_choice`
RECENT_CALLS = 128  # the host runs up to 30 hooks at once, and each may be installed in three scopes
CALL_ID_CHARS = 20  # the end of an id is its random part


def _is_like(value: object, default: object) -> bool:
    return type(value) is type(default) and (type(value) is not int or 0 <= value <= MAX_NUMBER)


class Stored:
    """A JSON object whose attributes are its keys."""

    def load(self, stored: Fields) -> bool:
        """Take every field that has the right type, and say whether all did. Unknown keys are kept."""
        own = vars(self)
        sound = {key: value for key, value in stored.raw.items() if key not in own or _is_like(value, own[key])}
        own.update(sound)
        return len(sound) == len(stored.raw) and stored.count("version") == VERSION


class Tally(Stored):
    """One agent's tool results."""

    def __init__(self) -> None:
        self.tools: dict[str, dict[str, int]] = {}  # name to `calls` and `bytes`
        self.recent_calls = ""
        self.whole_pdfs: dict[str, list[int]] = {}  # call id to pages and bytes, of PDFs in this agent's context

    def load(self, stored: Fields) -> bool:
        sound = super().load(stored)
        tools = stored.child("tools")
        self.tools = {name: {key: tools.child(name).count(key) for key in ("calls", "bytes")} for name in tools.raw}
        return sound

    def mark_seen(self, call_id: str) -> bool:
        """Record a call, and return False if the same hook, installed in another scope, has already reported it."""
        recent, short = self.recent_calls.split(), "".join(call_id.split())[-CALL_ID_CHARS:]
        if short in recent:
            return False
        self.recent_calls = " ".join([*recent[-RECENT_CALLS:], short])
        return True

    def add(self, tool: str, size: int) -> None:
        counts = self.tools.setdefault(tool, {"calls": 0, "bytes": 0})
        counts["calls"] += 1
        counts["bytes"] += size

    @property
    def tool_calls(self) -> int:
        return sum([counts["calls"] for counts in self.tools.values()])

    @property
    def tool_bytes(self) -> int:
        return sum([counts["bytes"] for counts in self.tools.values()])


class Agent(Tally):
    """A subagent."""

    def __init__(self) -> None:
        super().__init__()
        self.id = ""
        self.kind = ""
        self.dispatched = False
        self.nested = False  # dispatched by another subagent, so the main agent never sees its report
        self.returned = False
        self.returned_bytes = 0  # the size of its reports, over every time that it was resumed
        self.report_bytes = 0  # the part of that from its current run
        self.ran_over = False


class Session(Tally):
    """The main agent, and the session as a whole."""

    def __init__(self) -> None:
        super().__init__()
        self.id = ""
        self.workspace = ""
        self.folder = ""  # where the main agent last worked, which a worktree or `cd` moves
        self.transcript = ""
        self.updated = 0  # seconds since the epoch
        self.denied = 0
        self.dispatches = 0
        self.returned_bytes = 0  # the size of subagents' reports
        self.context_tokens = 0  # the last known value
        self.context_estimated = False  # true if it was estimated from the text, since the API reports no input
        self.scanned_bytes = 0  # the transcript holds no newer usage before this offset
        self.written: list[str] = []  # the latest Markdown files written after the question, newest first
        self.budget = 0  # at which the main agent restarts by itself; 0 if it does not
        self.budget_by = ""  # `mod`, `window`, or empty if the session began before zenify could tell
        self.budget_since = 0  # seconds since the epoch
        self.budget_choice = ""  # from `/znf`: `hold`, `auto` or a number of tokens
        self.cache_renewed_until = 0  # by a request for notes, which the host leaves out of its own reckoning
        self.last_fold = ""  # the line that announced it
        self.folds = 0  # the main agent's only
        self.previous = ""  # the session whose `/clear` started this one
        self.handed_from = ""  # the session whose record this one was given
        self.earlier_ledger = ""  # the ledger that record named

    @property
    def tool_bytes(self) -> int:
        return super().tool_bytes + self.returned_bytes

    @property
    def is_held(self) -> bool:
        return self.budget_by == BY_MOD and self.budget_choice == HOLD

    def restarts_at(self, context_tokens: int = 0, window_tokens: int = 0) -> int:
        """The size at which this session restarts by itself, or 0 if it does not.

        A hook cannot see `--autocompact`, so a context far past auto's window shows that the window is not in force.
        """
        if self.budget_by == BY_MOD or not self.budget:
            return self.budget
        if context_tokens > self.budget + COMPACT_MARGIN_TOKENS:
            return 0
        is_believed = window_tokens > max(context_tokens, COMPACT_MARGIN_TOKENS)
        return min(self.budget, window_tokens - COMPACT_MARGIN_TOKENS) if is_believed else self.budget

    def ledger(self) -> str:
        """The last Markdown file written after the question that still exists."""
        return next((path for path in self.written if isinstance(path, str) and os.path.isfile(path)), "")
