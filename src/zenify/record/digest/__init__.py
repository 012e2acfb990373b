"""The digest: what a new context needs in order to carry on, within a budget of characters.

It is sent in the host's or the user's voice, so it holds no free text of a tool, a file or another agent, except the
orders that this agent was given.
"""

from typing import NamedTuple

from zenify.auto import stored
from zenify.host import tools
from zenify.host.transcript import tail
from zenify.host.transcript.events import Event
from zenify.install import wiring
from zenify.record import chain, quoting
from zenify.record.digest import allocator, notes, standing, story
from zenify.record.work import Notes, Work

GUIDE_SHARE = 1 / 3  # in a smaller budget the guide would crowd out the request


class Occasion(NamedTuple):
    opening: str  # with a place for the session's id, by which `chain` finds it again
    left_out: frozenset[Event] = frozenset()  # of the story, since they follow it as they are
    notes: Notes = Notes()


PRINTED = Occasion("znf digest: a record of the work so far (session {}).")
AFTER_CLEAR = Occasion(
    "znf session: background from before /clear (session {}). It is a record; the user's next message says what to do."
)
AFTER_SUMMARY = Occasion("znf session: what the summary tends to lose (session {}). It is a record, not a request.")
FOLD = Occasion(
    f"{chain.FOLD_OPENING} the conversation so far was replaced by this record of it (session {{}}), to save context. "
    "Carry on from where it stands, without remarking on that."
)
GUIDE = "Read a file again before editing it."
BY_TOOL = (
    "The tool {} searches all that came before, tool output included; a [bracketed] reference gives that item whole."
)
BY_SHELL = (
    "`{} recall WORDS` in the shell searches all that came before, tool output included; "
    "a [bracketed] reference in place of WORDS gives that item whole."
)
INCOMPLETE = "The transcript was too long to read in time, so the middle of the work is missing here."


def build(work: Work, budget: int, occasion: Occasion = PRINTED) -> str:
    head = [occasion.opening.format(quoting.one_line(work.id, 64))]
    guide = [_guide(work, occasion), *([] if work.chain.complete else [INCOMPLETE])]
    head = quoting.fitting(head + guide, int(budget * GUIDE_SHARE))
    sections = [story.section(work, budget, set(occasion.left_out), occasion.notes), *standing.sections(work)]
    sections.append(notes.section(work, occasion.notes, budget))
    room = budget + 1 - quoting.size(head)  # the last line has no line end
    return "\n".join(head + allocator.fit(sections, room))


def _guide(work: Work, occasion: Occasion) -> str:
    """It names only a way to recall that this agent has. An older host does not record an agent's tools."""
    offered = tail.tools_offered(work.chain.sessions[0].transcript)
    tool = next((name for name in offered if name in tools.RECALL_TOOLS), "")
    if tool and (occasion.opening == FOLD.opening or stored.load().flag("fold")):  # it may be off by now
        return f"{GUIDE} {BY_TOOL.format(tool)}"
    has_shell = not offered or any(name in offered for name in tools.SHELL_TOOLS)
    return f"{GUIDE} {BY_SHELL.format(wiring.program())}" if has_shell else GUIDE
