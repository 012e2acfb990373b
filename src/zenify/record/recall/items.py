"""What recall can give back: the items of some sessions, their subagents', and output that the host moved to files."""

import os
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from zenify.core import files
from zenify.host import paths, tools
from zenify.host.session_finder import FoundSession
from zenify.host.settings.denied_reads import DeniedReads
from zenify.host.transcript import orders, tail
from zenify.host.transcript.events import MAIN, About, Call, Event, FoldRequest, HostText, Prompt, Reply, Result, Rewind
from zenify.record import quoting, references

OPENING = "znf recall: old records; files may have changed since."
PERSISTED_BYTES = 8_000_000  # the most that is read of one saved output
TARGET_CHARS = 100
COMMAND_WORDS = 200
WITHHELD = "(withheld: a Read rule in permissions.deny forbids that file)"
HOST_VOICES = {
    "report": "a subagent's report",
    "teammate": "a teammate",
    "notification": "a notification",
    "summary": "a compaction's summary",
    "skill": "a skill",
    "other": "Claude Code",
}

_OWN_COMMAND = re.compile(r"""zenify(?:\.exe)?['"]?\s+(?:recall|digest)\b""")
_OTHER_COMMAND = re.compile(r"(?:^|&&|;|\n)\s*+(?!cd\s|$)(?![^;&\n]*zenify)")
_FOUND_LINE = re.compile(r"^((?:\w:)?[^:\n]+?)(?::|-\d+-).*\n?", re.MULTILINE)
_OWN_OUTPUT = re.compile(r"^znf (?:recall: old|digest: a record|fold: the conv|restored: what)", re.MULTILINE)


class Called(NamedTuple):
    tool: str
    target: str
    is_denied: bool


class Item(NamedTuple):
    reference: str
    who: str
    time: float
    text: str
    session: FoundSession
    is_own: bool  # it is in the main agent's conversation

    def label(self, with_session: bool) -> str:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.time)) if self.time else "undated"
        session = f", session {quoting.one_line(self.session.id[:8], 8)}" if with_session else ""
        return f"[{self.reference or 'no reference'}] {self.who}, {when}{session}"


def every(sessions: list[FoundSession], wanted: Callable[[bytes, int], bool]) -> Iterator[Item]:
    """The sessions' items, each once. `wanted` says whether a line of a transcript is worth decoding."""
    seen: set[str] = set()
    denied = DeniedReads(sessions[0].workspace or os.getcwd())
    for session in sessions:
        # Rewinds take a pass of their own, since only a later line says that a turn was taken back.
        turns = tail.matching(own, About(), lambda *_: False) if os.path.isfile(own := session.transcript) else ()
        rewinds = [event for event in turns if type(event) is Rewind]
        for path in [own, *map(str, paths.subagent_transcripts(own))]:
            for item in _of_file(path, session, wanted, rewinds, denied) if os.path.isfile(path) else ():
                if item.reference not in seen:  # forks copy items, and a fold writes its last round again
                    seen.add(item.reference or "none")
                    yield item


def named(sessions: list[FoundSession], reference: str) -> Item | None:
    end = reference.partition(":")[2].encode()
    return next((item for item in every(sessions, lambda line, _: end in line) if item.reference == reference), None)


def prompt_after(item: Item) -> str:
    """The reference of the prompt after this one. A record names only the first of those that it leaves out."""
    if not item.reference.startswith(references.LETTERS[Prompt]):
        return ""
    said = [references.of(prompt) for prompt in tail.read(item.session.transcript, 1, whole_bytes=0).prompts]
    return "".join(said[said.index(item.reference) + 1 :][:1]) if item.reference in said else ""


def _standing(happened: Iterator[Event], rewinds: list[Rewind]) -> Iterator[Event]:
    """The events that no rewind took back. A subagent that a rewound turn started has none."""
    ends, skipping_to = {rewind.prompts[0].id: rewind.id for rewind in rewinds}, ""
    for place, event in enumerate(happened):
        if not place and event.speaker != MAIN and any(r.prompts[0].time < event.time < r.time for r in rewinds):
            return
        if type(event) is Rewind and event.id == skipping_to:
            skipping_to = ""
        if not (skipping_to := skipping_to or ends.get(event.id, "")):
            yield event


def _of_file(
    path: str, session: FoundSession, wanted: Callable[[bytes, int], bool], rewinds: list[Rewind], denied: DeniedReads
) -> Iterator[Item]:
    calls: dict[str, Called] = {}
    about = About()
    for event in _standing(tail.matching(path, about, wanted), rewinds):
        if type(event) is Call:
            is_denied = bool(denied.patterns) and any(name in denied for name in _paths_in(event, about.folder))
            calls[event.call_id] = Called(event.tool, event.target, is_denied)
        if isinstance(event, Call | Result):
            called = calls.get(event.call_id, Called("a tool", "", bool(denied.patterns)))
            who, words = _of_call(event, called, path)
            if denied.patterns and called.tool == "Grep":  # each line starts with its file
                words = _FOUND_LINE.sub(lambda hit: "" if str(Path(about.folder, hit[1])) in denied else hit[0], words)
        else:
            who, words = _said(event)
        words = words[: own.start()] if "znf " in words and (own := _OWN_OUTPUT.search(words)) else words
        if who and words.strip():
            is_own = event.speaker == MAIN
            who += "" if is_own or type(event) is Prompt else ", in a subagent"
            yield Item(references.of(event), who, event.time, words, session, is_own)


def _paths_in(call: Call, folder: str) -> list[str]:
    """The files that a call may have read. The host applies a rule to a command such as `cat` too."""
    words = re.findall(r"""[^\s"'<>|;&=()]+""", call.input.text("command"))[:COMMAND_WORDS]
    names = [*map(call.input.text, ("file_path", "notebook_path", "path")), *words]
    return [os.path.join(folder, os.path.expanduser(name)) for name in names if name and "\0" not in name]


def _said(event: Event) -> tuple[str, str]:
    """Who said an event, and its text. The speaker is empty for an event that is not worth giving back."""
    if type(event) is Prompt:
        return "the user" if event.speaker == MAIN else "a subagent's brief", event.text
    if type(event) is Reply:
        return "the agent", event.text
    if type(event) is FoldRequest:
        return "the agent's notes for a fold", event.notes
    if type(event) is HostText:
        return "a chat channel" if event.origin == orders.CHANNEL else HOST_VOICES.get(event.kind, ""), event.text
    return "", ""


def _of_call(event: Call | Result, called: Called, path: str) -> tuple[str, str]:
    tool, target, is_denied = called
    is_own = tool in tools.SHELL_TOOLS and _OWN_COMMAND.search(target)
    if tool in tools.RECALL_TOOLS or (is_own and (isinstance(event, Call) or not _OTHER_COMMAND.search(target))):
        return "", ""
    about = quoting.one_line(f"{tool} {target}", TARGET_CHARS)
    if isinstance(event, Call):
        return f"input of {about}", WITHHELD if is_denied and tool in tools.EDIT_TOOLS else event.text
    voice = "a subagent's report," if tool in tools.AGENT_TOOLS else "failed result of" if event.failed else "result of"
    return f"{voice} {about}", WITHHELD if is_denied else _whole_output(event, path)


def _whole_output(result: Result, transcript: str) -> str:
    """A result's whole text, including what the host moved to a file.

    Only the session's own folder is searched, since a path to anywhere else could be a tool's own invention.
    """
    name = result.saved_name
    if not name:
        return result.text + ("\n(an image or a PDF; read its file again)" if result.media else "")
    for folder in (Path(transcript).with_suffix(""), *Path(transcript).parents[:3]):
        try:
            with files.open_regular(folder / paths.SAVED_OUTPUT_FOLDER / name) as file:
                return file.read(PERSISTED_BYTES).decode(errors="replace")
        except (OSError, ValueError):
            continue
    return f"{result.text}\n(the file with the rest is gone)"
