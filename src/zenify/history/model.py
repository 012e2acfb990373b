"""What the reports know of a transcript: counts, names, paths and its title, but no other conversation.

The index stores threads and what they hold as arrays, so such a field keeps its place for ever, and a new one goes last
with a default.
"""

import zlib
from operator import attrgetter

from msgspec import Raw, Struct, msgpack

HOUR_SECONDS = 3600
FOLD, COMPACTION, HANDOFF, UNDO = "fold", "compaction", "handoff", "undo"  # the kinds of `Restart`
NOTES, WARM = "notes", "warm"  # purposes of `FoldLink`; the other is `restore`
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

    @property
    def fingerprint(self) -> int:
        return zlib.crc32(self.id.encode())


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
    commits: bool = False  # its command makes a git commit


class ContextPart(Struct, array_like=True, gc=False):
    """Context of one kind, other than tool results. `tokens[n]` enter at request `places[n]`, or leave if negative.

    A compaction or a fold empties every part.
    """

    name: str
    places: list[int]
    tokens: list[int]


class Restart(Struct, array_like=True, gc=False):
    """A real fold, its undoing, a compaction, or the start of a session that was given an earlier one's record."""

    kind: str
    place: int  # the index of the first request after it; `len(requests)` if none has followed
    time: float
    seconds: float | None = None  # how long it took, where the host recorded that
    before: int | None = None  # the context before it; for a hand-off, that is in the earlier session
    after: int | None = None  # the context of the request at `place`
    own_tokens: int = 0  # zenify's record, estimated
    summary_tokens: int = 0  # the host's summary, estimated
    manual: bool = False  # the user typed /compact
    previous: str = ""  # a hand-off's earlier session, or the start of its id, where the record names it


class FoldLink(Struct, array_like=True, gc=False):
    """Where in a conversation zenify made a request. The request itself is in a thread that `serves` it."""

    id: str
    purpose: str
    place: int  # the index of the conversation's next request


class Thread(Struct, array_like=True, gc=False):
    """One agent's conversation, or the requests that zenify made for it."""

    subagent: bool  # true of every thread but the main conversation
    relayed: bool  # known only from progress entries in its parent's file
    requests: list[Request]
    results: list[SizedResult]  # in order of entry
    unattended: bool = False
    compactions: int = 0
    summary_tokens: int | None = None  # the context that a last compaction left, if no request has followed
    chars_per_token: float = 0
    calibration_gaps: int = 0
    error: float | None = None
    parts: list[ContextPart] = []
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
    renews: bool = False  # its requests only kept the cache warm
    skill_tails: dict[str, int] = {}  # the characters of each listed skill's description after its first sentence

    def caches_for_an_hour(self) -> bool:
        return any(map(attrgetter("write_1h"), self.requests))


_unpack = msgpack.Decoder(list[Thread]).decode


class Transcript(Struct, gc=False):
    """A row of the index. Its threads stay packed, in a fifth of the memory, until a report needs them."""

    session: str
    project: str  # the folder that it started in
    opened: float  # its first timestamp: a fork's is later than that of the session it copies
    damaged_lines: int
    title: str = ""
    branch: str = ""
    home: str = ""  # where `project` is in a linked worktree: the same folder of the main checkout
    uncounted_replies: int = 0  # the replies for which a gateway reported no tokens at all
    refusals: list[tuple[str, int, float]] = []  # at a plan's limit: its kind, its reset, and the time
    # `pack` sets the rest, which is all that the catalogue needs to know of the threads.
    packed: Raw = Raw()
    first: float = 0  # the times of its first and last requests
    last: float = 0
    main_ended: float | None = None  # the time of the main agent's last request
    hours: list[float] = []  # the start of each hour in which there was a request
    agents: list[str] = []  # the subagents whose requests it records
    delegated: list[str] = []  # the subagents that its calls name
    fingerprints: list[int] = []  # of its requests' ids; one that is also elsewhere may be a copy

    def pack(self, threads: list[Thread]) -> "Transcript":
        times = [request.time for thread in threads for request in thread.requests]
        main = [request.time for thread in threads if not thread.subagent for request in thread.requests]
        self.packed = Raw(msgpack.encode(threads))
        self.first, self.last, self.main_ended = min(times, default=0), max(times, default=0), max(main, default=None)
        self.hours = [hour * HOUR_SECONDS for hour in {time // HOUR_SECONDS for time in times}]
        self.agents = [thread.agent for thread in threads if thread.agent]
        self.delegated = [agent for thread in threads for _, agent in thread.delegations]
        self.fingerprints = [request.fingerprint for thread in threads for request in thread.requests]
        return self

    def unpack(self) -> list[Thread]:
        return _unpack(self.packed)
