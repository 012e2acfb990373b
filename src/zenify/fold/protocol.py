"""What the mod asks, and what it is told. `mod/protocol.js` has the same types, and a test holds the two equal."""

from collections.abc import Callable
from typing import NamedTuple, TypedDict

from zenify.core.fields import Fields

PROTOCOL = 3
MessageRow = dict[str, object]


class ModQuestion(NamedTuple):
    ask: str
    protocol: int
    in_plugin: bool
    gets_events: bool  # the host passes its hooks' events only to a mod that it also lets compact
    choice: str  # from `/znf`, in case the store cannot be written
    # The host, and what it has refused.
    version: str
    host_model: str
    window: int
    ceiling: int  # where it compacts by itself
    never_compacts: bool
    is_denied: bool  # to lower that threshold
    is_warm_stopped: bool
    renewals: int  # of the cache, in this session
    # The agent.
    agent_id: str
    model: str  # empty until it has answered in this process
    hour: bool  # the life of its cache
    tokens: int
    is_estimated: bool
    first: int  # the size of its first request
    start: int  # the same since its last restart
    growth: int  # at each request
    catch_up: int  # what it read again after a fold
    in_turn: bool
    # For one kind of question.
    why: str  # of a fold: `budget`, `break`, `cold`, `switch`, `asked`, `undo` or the host's trigger; or a problem
    trigger: str  # the host's: `auto` before a request, and `manual` or `plugin` between turns
    focus: str  # the user's words for the writer of the notes
    notes: str
    notes_at: int  # in milliseconds since the epoch, as is `until`
    messages: list[object]
    words: str
    page: int
    until: int
    limits: list[object]  # the plan's, with a command
    columns: int  # of the terminal, likewise


def parse(sent: Fields) -> ModQuestion:
    readers: dict[object, Callable[[str], object]] = {str: sent.text, int: sent.count, bool: sent.flag}
    return ModQuestion._make(readers.get(kind, sent.items)(name) for name, kind in ModQuestion.__annotations__.items())


class Plan(TypedDict, total=False):
    """One agent's. Each `_at` is a size of its context, and is absent where the mod is not to act."""

    watch: list[str]  # the files whose change calls for a new plan
    program: list[str]
    draws: bool  # the statusline
    yields: bool  # to the copy of the mod in the skills folder
    tool: dict[str, object]
    deferred: list[str]  # the host's tools that go behind ToolSearch
    brief_skills: list[str]  # those that are listed with their first sentence only
    acts: bool
    is_held: bool
    takes_notes: bool
    has_notes: bool  # the transcript holds some that no reply has followed
    tokens: int  # the context's size, where its responses do not give it
    line: str
    check_at: int  # from here on, the plan is made again as the agent's pace becomes known
    break_at: int  # fold at a new prompt or a commit
    notes_at: int  # ask for notes while the agent works on
    fold_at: int  # fold once they are there
    wait_at: int  # wait for them
    cold_at: int  # fold if the cache is lost anyway
    skip_below: int  # a compaction that was meant for another agent is skipped only with this much room
    subagents_from: int
    subagents_skip_below: int
    renewal: str  # the message that keeps the cache warm
    idle_renewals: int
    waiting_renewals: int


class NotesRequest(TypedDict, total=False):
    prompt: str
    ending: str
    max_tokens: int


class Fold(TypedDict, total=False):
    """With a `record` the mod folds. With `skip` it leaves the conversation alone, and otherwise to the host."""

    skip: str
    line: str  # the mod fills in `{seconds}`
    record: str
    restated: str  # what the host would restore only a request later
    instructions: str  # for the host's own compaction,
    restore: list[MessageRow]  # which runs over these rows
    keep: list[MessageRow]  # the rows that follow the record
    seen: list[str]  # the files that the agent has read, by which its catching up is known
    mark: dict[str, object]  # for zenify's hooks around that compaction


class Said(TypedDict, total=False):
    text: str
    choice: str  # the session's new one
    why: str  # asks for a compaction
    focus: str
    replan: bool
