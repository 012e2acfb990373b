"""What the reports know of a transcript: counts, names, paths and its title, but no other conversation.

The index stores these as arrays, so a field keeps its place for ever, and a new one goes last with a default.
"""

from collections.abc import Sequence
from operator import attrgetter

from msgspec import Raw, Struct

FOLD, COMPACTION, HANDOFF, UNDO = "fold", "compaction", "handoff", "undo"  # the kinds of `Restart`
NOTES = "notes"  # a purpose of `FoldLink`; the other is `restore`
MAIN_AGENT, SUBAGENT = "main", "subagent"  # whom a thread `serves`


class Request(Struct, array_like=True, gc=False):
    id: str
    time: float  # seconds since the epoch
    model: str
    fast: bool
    input: int
    write_5m: int
    write_1h: int
    cache_read: int
    output: int
    context: int  # the size of its prompt
    after_prompt: bool = False  # the first request of a turn that the user opened
    after_compaction: bool = False  # or after a fold
    only_task_list: bool = False
    us_only: bool = False  # inference was kept in the United States, which costs more
    web_searches: int = 0  # its own, and those of its WebSearch calls
    said_chars: int = 0  # the size of the reply's text, without thinking and tool inputs
    skill_chars: int = 0  # the size of the skills that entered just before it
    estimated: bool = False  # a gateway reported no input, so `context` is an estimate and the input is unpaid for


class SizedResult(Struct, array_like=True, gc=False):
    """A tool result. It is in the prompts of its thread's `requests[entered:left]`."""

    tool: str
    target: str  # a file's path or a command's name
    entered: int
    left: int
    chars: int
    text_bytes: int
    media_tokens: int = 0
    image_file_bytes: int = 0
    whole_pdf: bool = False
    tokens: int = 0  # text and media together
    denied_image_tokens: int = 0  # where it is the guard's denial of an image: what the image would have taken
    failed: bool = False


class ContextPart(Struct, array_like=True, gc=False):
    """Context of one kind, other than tool results. `tokens[n]` enter at request `places[n]`, or leave if negative.

    A compaction or a fold empties every part.
    """

    name: str
    places: list[int]
    tokens: list[int]


class Restart(Struct, array_like=True, gc=False):
    """A real fold, its undoing, a compaction, or the start of a session that was given the hand-off note."""

    kind: str
    place: int  # the index of the first request after it; `len(requests)` if none has followed
    time: float
    seconds: float | None = None  # how long it took, where the host recorded that
    before: int | None = None  # the context before it; for a hand-off, that is in the earlier session
    after: int | None = None  # the context of the request at `place`
    own_tokens: int = 0  # zenify's digest or note, estimated
    summary_tokens: int = 0  # the host's summary, estimated
    manual: bool = False  # the user typed /compact
    previous: str = ""  # a hand-off's earlier session, or the start of its id, where the note names it


class FoldLink(Struct, array_like=True, gc=False):
    """Where in a conversation zenify made a request for a fold. The request itself is in a thread that `serves` it."""

    id: str
    purpose: str
    place: int  # the index of the conversation's next request


class Thread(Struct, array_like=True, gc=False):
    """One agent's conversation, or the requests that were made for its folds."""

    subagent: bool  # true of every thread but the main conversation
    relayed: bool  # known only from progress entries in its parent's file
    requests: Sequence[Request]
    results: Sequence[SizedResult]  # in order of entry
    unattended: bool = False
    compactions: int = 0
    summary_tokens: int | None = None  # the context that a last compaction left, if no request has followed
    chars_per_token: float = 0
    calibration_gaps: int = 0
    error: float | None = None
    parts: Sequence[ContextPart] = []
    restarts: list[Restart] = []
    agent: str = ""  # a subagent's id
    delegations: list[tuple[int, str]] = []  # for each subagent started: the request's place, and its id if recorded
    used_skills: list[str] = []
    # What the transcript recorded of the fixed prefix: characters by name, as first recorded.
    prefix_chars: int = 0  # the whole first request; 0 unless its system prompt and tools were recorded
    loaded_tools: dict[str, int] = {}
    deferred_tools: dict[str, int] = {}
    listed_skills: dict[str, int] = {}
    mcp_instructions: dict[str, int] = {}
    instruction_files: dict[str, int] = {}
    fold_links: list[FoldLink] = []
    serves: str = ""  # empty for a conversation

    def caches_for_an_hour(self) -> bool:
        return any(map(attrgetter("write_1h"), self.requests))


class Transcript(Struct, array_like=True, gc=False):
    session: str
    project: str  # the folder that it started in
    opened: float  # its first timestamp: a fork's is later than that of the session it copies
    threads: list[Thread]
    damaged_lines: int
    title: str = ""
    branch: str = ""
    home: str = ""  # where `project` is in a linked worktree: the same folder of the main checkout
    uncounted_replies: int = 0  # the replies for which a gateway reported no tokens at all


class RequestOutline(Struct, array_like=True, gc=False):
    id: str
    time: float


class ThreadOutline(Struct, array_like=True, gc=False):
    subagent: bool
    relayed: bool
    requests: list[RequestOutline]
    results: Raw
    unattended: bool = False
    compactions: int = 0
    summary_tokens: int | None = None
    chars_per_token: float = 0
    calibration_gaps: int = 0
    error: float | None = None
    parts: Raw = Raw()
    restarts: Raw = Raw()
    agent: str = ""
    delegations: list[tuple[int, str]] = []


class Outline(Transcript):
    """A stored `Transcript`, unpacked only as far as the catalogue needs."""

    threads: list[ThreadOutline]  # type: ignore[assignment]


class PackedThread(Thread):
    requests: Raw  # type: ignore[assignment]
    results: Raw  # type: ignore[assignment]
    parts: Raw = Raw(b"\x90")  # type: ignore[assignment]  # an empty list


class WithPackedThreads(Transcript):
    """A stored `Transcript`, unpacked but for its threads' long lists."""

    threads: list[PackedThread]  # type: ignore[assignment]
