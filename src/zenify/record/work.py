"""Where a piece of work stands, from its events and the session store. The record and `zenify where` both say this."""

import os
import re
from functools import cached_property
from itertools import takewhile

from zenify.core.fields import Fields
from zenify.host import tools
from zenify.host.transcript import orders
from zenify.host.transcript.events import MAIN, Attachment, Call, Event, HostText, Prompt, Reply, Result
from zenify.record import chain, ledger, shell
from zenify.record.chain import Chain
from zenify.record.worktree import Worktree

REDIRECTION = r"(?:>|\btee(?: -a)?) ?"
NAMING_MESSAGES = 20  # the agent names its ledger shortly before a restart
REMARK_CHARS = 200  # "yes, but commit first" steers the request before it, and does not replace it
MOST_REMARKS = 5
LAG_SECONDS = 60  # a command may still be changing files this long after the transcript was last written


class Work:
    def __init__(self, read: Chain) -> None:
        self.chain, self.events = read, read.events
        found, reading = read.sessions[0], read.readings[0]
        self.session = found.store.session()
        self.is_main = reading.speaker == MAIN
        self.id = found.id
        self.workspace = self.session.workspace or reading.about.project
        self.folder = reading.about.folder or self.session.folder or self.workspace
        self.requests: list[Prompt] = list(chain.requests(self.events))
        self.said = [event for event in self.events if type(event) is Reply and event.text.strip()]
        self.calls = [event for event in self.events if type(event) is Call]
        self.results = {event.call_id: event for event in reversed(self.events) if type(event) is Result}
        done = [call for call in reversed(self.calls) if not self.failed(call)]
        self.edited = _distinct([tools.changed_path(call.tool, call.input) for call in done])  # newest first
        self.read = _distinct([call.input.text("file_path") for call in done if call.tool == "Read"])
        # The store also has subagents' edits, and those that the transcript was not read far enough back for.
        stored = [path for session in read.sessions[:2] for path in session.store.changed()] if self.is_main else []
        edited = set(self.edited)
        self.written = _distinct([*(path for path in stored if path in edited or os.path.exists(path)), *self.edited])
        self.circumstances = self._circumstances()
        self.ledger = self._ledger() if self.is_main else ledger.choose(self.edited, self.read)

    def _circumstances(self) -> dict[Prompt, str]:
        """The circumstances that a reader needs beside a prompt's words, such as that it came mid-turn."""
        calls = {call.call_id: call for call in self.calls}
        found: dict[Prompt, str] = {}
        before: Event | None = None
        asked: Prompt | None = None
        for event in self.events:
            if type(event) is Prompt:
                call = calls.get(before.call_id) if type(before) is Result and before.id == event.id else None
                asked, found[event] = event, _circumstance(event, before, call)
            elif type(event) is Attachment and event.selection and asked:
                found[asked] = f"selected in the editor: {event.selection}"
            before = event
        return found

    def opens_turn(self, event: Event) -> bool:
        if type(event) is Prompt:
            return event.kind in ("typed", "brief")
        return type(event) is HostText and bool(orders.given_in(event))

    def running_events(self) -> dict[Event, bool]:
        """The running request, with those that it only steers, each with whether it belongs to the last turn.

        Every order to a subagent is part of its one job.
        """
        found: dict[Event, bool] = {}
        turns, asked = 0, set(self.requests)
        for event in reversed(self.events):
            order = orders.given_in(event) if type(event) is HostText else None
            if order or event in asked:
                found[event] = not (turns and self.is_main)
                turns += self.opens_turn(event)
                is_remark = len(event.text if type(event) is Prompt else order.words if order else "") <= REMARK_CHARS
                if self.is_main and self.opens_turn(event) and (turns > MOST_REMARKS or not is_remark):
                    break
        return found

    def unanswered(self) -> list[Event]:
        """The events after the last reply."""
        return list(takewhile(lambda event: type(event) is not Reply, reversed(self.events)))[::-1]

    @property
    def has_ended_turn(self) -> bool:
        """Whether the agent had the last word, or the user stopped it."""
        for event in reversed(self.events):
            if type(event) is Call or (type(event) is HostText and orders.given_in(event)):
                return False
            if type(event) is Prompt and event in self.requests:
                return False
            if (type(event) is Reply and event.text.strip()) or (type(event) is HostText and event.is_interruption):
                return True
        return False

    @cached_property
    def ended_tasks(self) -> dict[str, tuple[str, HostText]]:
        """For each background task whose end was announced, by its id: its status, and the announcement."""
        ends = ((orders.task_end(event), event) for event in self.events if type(event) is HostText)
        return {end.task: (end.status, event) for end, event in ends if end}

    def open_items(self) -> list[str]:
        return ledger.open_items(self.ledger) if self.trusts_ledger else []

    @cached_property
    def trusts_ledger(self) -> bool:
        """Whether the agent wrote that file or the user named it. Any other is a stranger's text."""
        if not self.ledger:
            return False
        is_own = self.ledger in (*self.written, *self.session.written) and not ledger.is_project_document(self.ledger)
        return is_own or self._is_named_by_user(self.ledger) or any(map(self._writes_ledger, self.calls))

    def _writes_ledger(self, call: Call) -> bool:
        given = call.input if call.tool in ("Write", *tools.SHELL_TOOLS) and not self.failed(call) else Fields(None)
        return given.text("file_path") == self.ledger or self._names(given.text("command"), self.ledger, REDIRECTION)

    def _is_named_by_user(self, path: str) -> bool:
        return any(self._names(request.text, path) for request in self.requests)

    def _names(self, words: str, path: str, lead: str = "") -> bool:
        """Whether the words name this file, and not another that ends alike, such as a vendored `TODO.md`."""
        name = os.path.basename(path)
        pattern = rf"{lead}(?<![\w~./\\-])((?:[\w~.-]*[/\\])*{re.escape(name)})"
        spellings = re.findall(pattern, words) if name in words else []
        known = [*reversed(self.read), *self.written, path]  # a short spelling means the first that the agent opened
        return any(ledger.meant_by(spelling, [self.folder, self.workspace], known) == path for spelling in spellings)

    def failed(self, call: Call) -> bool:
        return call.call_id in self.results and self.results[call.call_id].failed

    def relative(self, path: str) -> str:
        return relative(path, self.folder)

    def own_events(self) -> list[Event]:
        """The events since the last `/clear`."""
        return self.events[chain.start_of_own(self.chain, self.events) :]

    def plan_file(self) -> str:
        """The path of the plan that the host's plan mode wrote, if any."""
        attached = (event for event in reversed(self.events) if type(event) is Attachment)
        return next(filter(None, (event.plan_path for event in attached if event.kind.startswith("plan_"))), "")

    def _ledger(self) -> str:
        written = [path for path in [*self.session.written, *self.edited, *self.written] if isinstance(path, str)]
        if self.session.written:  # the store tells the main agent's files from a subagent's only after the question
            written = [path for path in written if path in self.session.written or path in self.edited]
        handed = [self.session.earlier_ledger]
        folders = [self.folder, self.workspace]
        latest = self.said[: -NAMING_MESSAGES - 1 : -1]
        named = [path for reply in latest for path in ledger.named_in(reply.text, folders, written)]
        asked_for = [path for path in self.read if tools.may_be_ledger(path) and self._is_named_by_user(path)]
        others = [*handed, self.plan_file(), *asked_for, *self.read]
        chosen = ledger.choose(written, others, named, latest[0].text if latest else "")
        return chosen or next(filter(os.path.isfile, handed), "")

    @cached_property
    def worktree(self) -> Worktree:
        """A workspace that holds several repositories is itself in none, so the last edit's folder is tried too."""
        folders = [self.folder, self.workspace, *map(os.path.dirname, self.written[:1])]
        return Worktree(folders, self.chain.readings[0].about.branch)

    @cached_property
    def changed(self) -> list[str]:
        """The files that were edited, then those that git knows to have changed during the work, as by a command."""
        times = [event.time for event in (*self.requests[:1], *self.calls[:1], *self.events[-100:]) if event.time]
        if not times or all(map(shell.runs_nothing, self.calls)):
            return self.written
        return _distinct([*self.written, *self.worktree.changed_between(min(times), max(times) + LAG_SECONDS)])


def _circumstance(prompt: Prompt, before: Event | None, call: Call | None) -> str:
    if prompt.selection:
        return f"selected in the editor: {prompt.selection}"
    if call and type(before) is Result and (before.refusal or prompt.kind == "queued"):
        return f"{'declining' if before.refusal else 'allowing'} {call.tool} {call.target}".strip()
    if prompt.kind in ("answer", "queued"):
        return "answering" if prompt.kind == "answer" else "mid-turn"
    return "after interrupting you" if type(before) is HostText and before.is_interruption else ""


def relative(path: str, workspace: str) -> str:
    return path.removeprefix(os.path.join(workspace, "")) if workspace else path


def _distinct(paths: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, paths)))
