"""The record: what a new context needs in order to carry on, within a budget of characters.

It is sent in the host's or the user's voice, so it holds no free text of a tool, a file or another agent, except the
orders that this agent was given and its own ledger.
"""

import math
from collections.abc import Iterator
from itertools import accumulate, takewhile
from typing import NamedTuple

from zenify.auto import stored
from zenify.host import tools
from zenify.host.transcript import tail
from zenify.host.transcript.events import Event
from zenify.install import wiring
from zenify.record import chain, fitting, notes, quoting, state
from zenify.record.fitting import ASIDE, BODY, OPENING, Claim, Entry, Queue
from zenify.record.notes import Notes
from zenify.record.story import Story
from zenify.record.work import Work

GUIDE_SHARE = 1 / 3  # in a smaller budget the guide would crowd out the request
NOTES_SHARE = 3 / 4
FOLDS_NOTES_SHARE = 1 / 4  # the rest of longer notes comes on top, so that they push out no words that were promised
# Of the room that the notes leave. The user's words are all kept if they fit in the first, or else cut to the second.
ALL_WORDS_SHARE, LATEST_WORDS_SHARE = 7 / 8, 2 / 3
LIST_SHARE = 1 / 3  # of the room that they leave; the rest of a long list of files or tasks takes turns with the story
MOST_RUNNING_CHARS = 100_000  # more on top of a fold's budget would leave the fold no room to gain


class Occasion(NamedTuple):
    opening: str  # with a place for the session's id, by which `chain` finds it again
    left_out: frozenset[Event] = frozenset()  # of the story, since they follow it as they are
    notes: Notes = Notes()  # written for this record


PRINTED = Occasion("znf digest: a record of the work so far (session {}).")
AFTER_CLEAR = Occasion(
    "znf session: background from before /clear (session {}). It is a record; the user's next message says what to do."
)
AFTER_SUMMARY = Occasion("znf session: what the summary tends to lose (session {}). It is a record, not a request.")
FOLD = Occasion(
    f"{chain.FOLD_OPENING} the conversation so far was replaced by this record of it (session {{}}), to save context. "
    "Carry on from where it stands, without remarking on that."
)
GUIDE = "Older replies and steps may be left out. Read a file again before editing it."
BY_TOOL = (
    "The tool {} searches all that came before, tool output included; a [bracketed] reference gives that item whole."
)
BY_SHELL = (
    "`{} recall WORDS` in the shell searches all that came before, tool output included; "
    "a [bracketed] reference in place of WORDS gives that item whole."
)
INCOMPLETE = "The transcript was too long to read in time, so the earlier work is missing here, requests included."
CALLS_MISSING = "The oldest steps were too far back to read, so they are neither listed nor counted here."


def build(work: Work, budget: int, occasion: Occasion = PRINTED) -> str:
    """In a fold, the running request comes on top of `budget`."""
    draft = Draft(work, budget, occasion)
    return "\n".join(draft.head + fitting.fit(draft.sections, draft.claims(), draft.room))


def keeps_all_words(work: Work, budget: int, occasion: Occasion) -> bool:
    """Whether the record can be promised to hold every sentence of the user's, before it is made.

    By then a new request may have come, so this does not count on the running one's being on top.
    """
    draft = Draft(work, budget, occasion._replace(notes=Notes(" ")))
    reserved = budget * FOLDS_NOTES_SHARE if occasion.opening == FOLD.opening else 0
    return work.chain.complete and _fits(draft.story.words, (draft.free - reserved) * ALL_WORDS_SHARE)


class Draft:
    def __init__(self, work: Work, budget: int, occasion: Occasion) -> None:
        is_fold = occasion.opening == FOLD.opening
        head = [occasion.opening.format(quoting.one_line(work.id, 64)), _guide(work, is_fold)]
        head += [INCOMPLETE] if not work.chain.complete else [] if work.chain.has_all_calls else [CALLS_MISSING]
        self.head = quoting.fitting(head, int(budget * GUIDE_SHARE))
        has_summary = occasion.opening == AFTER_SUMMARY.opening  # its writer had the earlier notes
        given = occasion.notes if occasion.notes.text or has_summary else notes.latest(work)
        self.story, self.notes = Story(work, occasion.left_out, given.time), notes.section(given)
        self.facts, self.tasks, self.files = state.facts(work), state.open_work(work), state.changed_files(work)
        self.sections = [self.story.section, self.facts, *self.tasks, *self.files, self.notes]
        self.whole, self.on_top = _on_top(self.story) if is_fold else ([], 0)

        notes_size = sum([len(entry.whole) + 1 for entry in self.notes.entries])
        charged = min(notes_size, int(budget * (FOLDS_NOTES_SHARE if is_fold else NOTES_SHARE)))
        self.notes_room = notes_size if is_fold else charged
        framed = [self.story.section, self.notes] if notes_size else [self.story.section]
        frames = [words for section in framed for words in (section.heading, section.ending) if words]
        self.free = budget + 1 - quoting.size(self.head + frames) - charged  # the last line has no line end
        self.room = self.free + quoting.size(frames) + self.notes_room + self.on_top

    def claims(self) -> Iterator[Claim]:
        """The order in which room is given."""
        story, words_room = self.story, self._words_room()
        tasks, files = ([entry for section in lists for entry in section.entries] for lists in (self.tasks, self.files))
        yield from fitting.up_to(self.notes_room, fitting.claims(self.notes.entries, ASIDE))
        if words_room is not None:
            yield Claim(story.notice, [0])
        yield from fitting.up_to(math.inf if words_room is None else words_room, _sentences(story.words))
        yield from fitting.claims(self.whole, ASIDE)
        kept = list(takewhile(lambda entry: entry.claimed.issuperset(entry.places(OPENING)), story.words))
        left = max(self.free + self.on_top - sum([len(entry.shown(entry.claimed)) for entry in kept]), 0)
        yield from fitting.shared([(1 / 2, set(story.running).intersection(story.orders[:1]), OPENING)], left)
        yield from fitting.claims(self.facts.entries)
        yield from fitting.shared([(LIST_SHARE, tasks, OPENING), (LIST_SHARE, files, OPENING)], left)
        yield from fitting.shared(story.present(), left)
        lists: list[Queue] = [(12, tasks, OPENING), (12, files, OPENING), (3, tasks, BODY)]
        yield from fitting.shared([*story.past(), *lists, (2, kept, ASIDE)])
        yield from fitting.claims((entry for entry in story.events if not entry.opens_group), ASIDE)
        if words_room is not None:
            yield from _sentences(story.words)
            yield Claim(story.notice, [1])
            yield from fitting.claims(story.words, ASIDE)

    def _words_room(self) -> float | None:
        """None if all the user's sentences fit."""
        on_top = self.on_top - sum([len(entry.whole) + 1 - _size(entry) for entry in self.whole])
        if _fits(self.story.words, most := self.free * ALL_WORDS_SHARE + on_top):
            return None
        running = sum([_size(entry) + 1 for entry in self.story.running])
        free = self.free - len(self.story.notice.whole)
        return max(free * LATEST_WORDS_SHARE + on_top, running if running <= most else 0)


def _on_top(story: Story) -> tuple[list[Entry], int]:
    """The requests that a fold keeps whole, logs and all, and the room that it adds for the running ones."""
    whole = [entry for entry, is_of_last_turn in story.running.items() if is_of_last_turn]
    size = sum([len(entry.whole) + 1 if entry in whole else _size(entry) for entry in story.running])
    if size <= MOST_RUNNING_CHARS:
        return whole, size
    return [], min(sum(map(_size, story.running)), MOST_RUNNING_CHARS)


def _sentences(requests: list[Entry]) -> Iterator[Claim]:
    """The newest first, so that no rule outlasts the words that took it back."""
    for entry in requests:
        yield from (Claim(entry, [place]) for place in reversed(entry.places(OPENING)) if place not in entry.claimed)


def _size(request: Entry) -> int:
    """With its logs squeezed."""
    return len(request.shown(set(request.places(OPENING)))) + 1


def _fits(requests: list[Entry], room: float) -> bool:
    return all(size <= room for size in accumulate(map(_size, requests)))


def _guide(work: Work, is_fold: bool) -> str:
    """It names only a way to recall that this agent has. An older host does not record an agent's tools."""
    offered = tail.tools_offered(work.chain.sessions[0].transcript)
    tool = next((name for name in offered if name in tools.RECALL_TOOLS), "")
    if tool and (is_fold or stored.load().flag("fold")):  # it may be off by now
        return f"{GUIDE} {BY_TOOL.format(tool)}"
    has_shell = not offered or any(name in offered for name in tools.SHELL_TOOLS)
    return f"{GUIDE} {BY_SHELL.format(wiring.command_line())}" if has_shell else GUIDE
