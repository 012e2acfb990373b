"""What happened in a transcript, as plain events. Both decoders yield these, and nothing else leaves the package."""

from __future__ import annotations

import re
from datetime import datetime

from zenify.core.fields import Fields
from zenify.host.transcript import authorship

TYPE_CHECKING = False
if TYPE_CHECKING:
    from msgspec import Raw

    from zenify.host.transcript.entries import Block

LAST_SECOND = 32_503_680_000  # the year 3000; no platform's calendar fails before it
_SAVED = re.compile(r"(?:<persisted-output>\s|Error: result \()[^\n]{0,400}[/\\]tool-results[/\\]([\w.-]+\w)")
_UNRECORDED = Fields(None)

Speaker = tuple[str | None, bool]  # a subagent's id, and whether it is only relayed in its parent's file
MAIN: Speaker = (None, False)
Stamp = tuple[str, str, Speaker]  # an entry's id, its time as written, and whose conversation it is in


def seconds(timestamp: str | None) -> float:
    """A timestamp as seconds since the epoch, or 0 if it is missing or invalid."""
    try:
        moment = datetime.fromisoformat(timestamp or "").timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
    return moment if 0 < moment < LAST_SECOND else 0


def opened(part: Raw | Fields) -> Fields:
    """Decode a part of an entry. The stream decoder leaves large parts as bytes until someone needs them."""
    if isinstance(part, Fields):
        return part
    return Fields.parse(bytes(part)) if len(part) > len("null") else Fields(None)


class About:
    """Facts about a transcript as a whole, which are filled in as it is read."""

    def __init__(self) -> None:
        self.session = ""  # the last id in the file, since a resumed session starts with copied entries
        self.project = ""  # the folder that the session started in
        self.folder = ""  # where the main agent last worked
        self.branch = ""
        self.title = ""
        self.named = False  # the user chose the title
        self.opened = 0.0
        self.damaged_lines = 0
        self.refusals: list[tuple[str, int, float]] = []  # at a plan's limit: its kind, its reset, and the time


class Event:
    __slots__ = ("stamp",)
    stamp: Stamp

    @property
    def id(self) -> str:
        return self.stamp[0]

    @property
    def time(self) -> float:
        return seconds(self.stamp[1])

    @property
    def speaker(self) -> Speaker:
        return self.stamp[2]


class Prompt(Event):
    """The user's own words. `kind` is `typed`, `queued` (mid-turn), `answer` (to a call) or `brief` (a subagent's)."""

    __slots__ = ("chars", "kind", "selection", "text", "unattended")

    def __init__(self, stamp: Stamp, kind: str, text: str, chars: int, unattended: bool = False) -> None:
        self.stamp, self.kind, self.text, self.unattended = stamp, kind, text, unattended
        # `chars` is what the prompt added to the context, with the host's wording. An answer counts in its result
        # instead.
        self.chars = chars
        self.selection = ""  # in the user's editor


class Counts:
    """The tokens of one request."""

    model: str
    fast: bool
    input: int
    write_5m: int
    write_1h: int
    cache_read: int
    output: int
    context: int  # the size of its prompt
    us_only: bool
    web_searches: int
    __slots__ = tuple(__annotations__)


class Reply(Event):
    """A part of the model's response. The parts of one response share a `key`, and its calls follow as events."""

    __slots__ = ("advice", "counts", "key", "output_counted", "request_id", "text", "thinking_chars")

    def __init__(self, stamp: Stamp, key: str, counts: Counts | None, output_counted: bool) -> None:
        self.stamp, self.key, self.counts, self.output_counted = stamp, key, counts, output_counted
        self.text, self.thinking_chars = "", 0  # a thinking block whose text is withheld counts as 1 or more
        self.request_id = ""  # this tells responses apart where a gateway gives them all one `key`
        self.advice: tuple[Counts, ...] = ()  # passes by a second model, which are billed on top


class Call(Event):
    __slots__ = ("call_id", "raw_input", "tool")

    def __init__(self, stamp: Stamp, call_id: str, tool: str, raw_input: Raw | Fields) -> None:
        self.stamp, self.call_id, self.tool, self.raw_input = stamp, call_id, tool, raw_input

    @property
    def input(self) -> Fields:
        return opened(self.raw_input)

    @property
    def target(self) -> str:
        """What the call acts on: a file, a command or the like."""
        names = ("file_path", "command", "pattern", "url", "description")
        return next(filter(None, map(self.input.text, names)), "")

    @property
    def fields(self) -> list[tuple[str, str]]:
        """The input's values, however deep, each with its name."""
        found: list[tuple[str, str]] = []
        waiting: list[tuple[str, object]] = [("", self.input.raw)]
        while waiting:
            name, value = waiting.pop()
            if isinstance(value, dict):
                waiting += reversed(value.items())
            elif isinstance(value, list):
                waiting += [(name, item) for item in reversed(value)]
            else:
                found.append((name, str(value)))
        return found

    @property
    def text(self) -> str:
        return "\n".join([f"{name}: {value}" for name, value in self.fields])


class Result(Event):
    """A tool's result. The same one can appear twice, since a fold writes again the results that it keeps."""

    __slots__ = ("_record", "call_id", "decision", "failed", "media", "text")

    def __init__(self, stamp: Stamp, call_id: str, text: str, failed: bool, record: Raw | Fields) -> None:
        self.stamp, self.call_id, self.text, self.failed, self._record = stamp, call_id, text, failed, record
        self.media: list[Block] | None = None  # images and PDFs
        self.decision: Raw | Fields = _UNRECORDED  # whether the call was let run, and who said so

    @property
    def record(self) -> Fields:
        """The tool's structured output, as a PostToolUse hook gets it."""
        return opened(self._record)

    @property
    def refusal(self) -> str:
        return authorship.refusal(self.text, opened(self.decision)) if self.failed else ""

    @property
    def saved_name(self) -> str:
        """The name of the file to which the host moved this output, when it was too long to send."""
        saved = _SAVED.match(self.text)
        return saved[1] if saved else ""

    @property
    def created_task(self) -> str:
        """The id that the task list gave a new item."""
        return self.record.child("task").text("id")

    @property
    def background_task(self) -> str:
        """The id of the task that the call left running. A subagent's entries have no record, and so give none."""
        record = self.record
        agent = record.text("agentId") if record.text("status") == "async_launched" else ""
        return record.text("backgroundTaskId") or agent

    @property
    def teammate(self) -> str:
        """The name of the teammate that an Agent call started."""
        record = self.record
        return record.text("name") if record.text("status") == "teammate_spawned" else ""

    @property
    def image_file_bytes(self) -> int:
        """The size on disk of the image that a Read returned, which the host may have scaled down."""
        read = self.record
        return read.child("file").count("originalSize") if read.text("type") == "image" else 0

    @property
    def agent_id(self) -> str:
        """The id of the subagent that an Agent call started. It is empty on old hosts, which do not record it."""
        return self.record.text("agentId")

    @property
    def web_searches(self) -> int:
        """How many searches a WebSearch call made. The host makes them in a request that it does not record."""
        return self.record.count("searchCount")


class HostText(Event):
    """Text that the model was sent, other than the user's words and the tools' results.

    `kind` is `skill`, `report` (a background subagent's), `notification`, `teammate`, `summary`, `mod`, `media`,
    `other`, or an attachment's type.
    """

    __slots__ = ("_text", "call_id", "chars", "kind", "origin")

    def __init__(self, stamp: Stamp, kind: str, text: str, call_id: str = "", origin: str = "") -> None:
        self.stamp, self.kind, self._text, self.chars = stamp, kind, text, len(text)
        self.call_id = call_id  # the call that brought it, if one did
        self.origin = origin  # who sent it, where the entry says

    @property
    def text(self) -> str:
        return self._text

    @property
    def is_interruption(self) -> bool:
        return self.kind == "other" and self._text.startswith(authorship.INTERRUPTION)


class Media(HostText):
    """An image or a PDF in a prompt."""

    __slots__ = ("block",)

    def __init__(self, stamp: Stamp, block: Block) -> None:
        super().__init__(stamp, "media", "")
        self.block = block


class Attachment(HostText):
    """Text that the host made from data. `chars` is 0 if the model was not shown it."""

    __slots__ = ("_data", "_rendered")

    def __init__(self, stamp: Stamp, kind: str, chars: int, data: Raw | Fields, rendered: Raw | Fields) -> None:
        self.stamp, self.kind, self.chars, self._data, self._rendered = stamp, kind, chars, data, rendered
        self.call_id = self.origin = ""

    @property
    def text(self) -> str:
        """The text that the model was shown. Older hosts record it only for a hook's attachment."""
        part = self._rendered
        listed = part if isinstance(part, Fields) else Fields.parse(b'{"items":%b}' % bytes(part))
        shown = [item.text("content") for item in listed.children("items")]
        return "\n".join(shown or [item for item in opened(self._data).items("content") if isinstance(item, str)])

    @property
    def is_rendered(self) -> bool:
        """Whether the host recorded the text that it showed. If it did not, `chars` is the size of the data."""
        part = self._rendered
        return bool(part.items("items")) if isinstance(part, Fields) else len(part) > len("null")

    @property
    def data(self) -> Fields:
        return opened(self._data)

    @property
    def plan_path(self) -> str:
        return self.data.text("planFilePath")

    @property
    def selection(self) -> str:
        """What was selected in an editor that is connected to the terminal."""
        if self.kind != "selected_lines_in_ide":
            return ""
        return f"lines {self.data.count('lineStart')} to {self.data.count('lineEnd')} from {self.data.text('filename')}"


class Shape(Event):
    """The system prompt and the tools of the next request. `prefix` sizes them."""

    __slots__ = ("data",)

    def __init__(self, stamp: Stamp, data: Raw | Fields) -> None:
        self.stamp, self.data = stamp, data


class Compaction(Event):
    __slots__ = ("before_tokens", "keeps_last_round", "seconds", "trigger")

    def __init__(self, stamp: Stamp, about: Fields) -> None:
        self.stamp, self.trigger, self.seconds = stamp, about.text("trigger"), about.count("durationMs") / 1000
        self.before_tokens = about.count("preTokens")
        self.keeps_last_round = bool(about.child("preservedSegment").raw)


class FoldRequest(Event):
    """A request of the mod's, which no reply records. `purpose` is `notes`, `warm`, or `restore` for the host's."""

    __slots__ = ("counts", "notes", "purpose")

    def __init__(self, stamp: Stamp, purpose: str, counts: Counts, notes: str) -> None:
        self.stamp, self.purpose, self.counts, self.notes = stamp, purpose, counts, notes


class Rewind(Event):
    """The user took back `prompts`, and so all that followed the first of them."""

    __slots__ = ("prompts",)

    def __init__(self, stamp: Stamp, prompts: list[Prompt]) -> None:
        self.stamp, self.prompts = stamp, prompts
