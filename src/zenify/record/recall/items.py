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
from zenify.host.transcript import tail
from zenify.host.transcript.events import MAIN, About, Call, Event, HostText, Prompt, Reply, Result, Rewind
from zenify.record import quoting, references

OPENING = "znf recall: old records; files may have changed since."
PERSISTED_BYTES = 8_000_000  # the most that is read of one saved output
TARGET_CHARS = 100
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
_OWN_OUTPUT = re.compile(r"^znf (?:recall: old|digest: a record|fold: the conv|restored: what)", re.MULTILINE)


class Item(NamedTuple):
    reference: str
    who: str
    time: float
    text: str
    session: FoundSession
    is_own: bool  # it is in the main agent's conversation, and was not rewound

    def label(self, with_session: bool) -> str:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.time)) if self.time else "undated"
        session = f", session {quoting.one_line(self.session.id[:8], 8)}" if with_session else ""
        return f"[{self.reference or 'no reference'}] {self.who}, {when}{session}"


def every(sessions: list[FoundSession], wanted: Callable[[bytes, int], bool]) -> Iterator[Item]:
    """The sessions' items, each once. `wanted` says whether a line of a transcript is worth decoding."""
    seen: set[str] = set()
    for session in sessions:
        for path in [session.transcript, *map(str, paths.subagent_transcripts(session.transcript))]:
            for item in _of_file(path, session, wanted) if os.path.isfile(path) else ():
                if item.reference not in seen:  # forks copy items, and a fold writes its last round again
                    seen.add(item.reference or "none")
                    yield item


def named(sessions: list[FoundSession], reference: str) -> Item | None:
    end = reference.partition(":")[2].encode()
    return next((item for item in every(sessions, lambda line, _: end in line) if item.reference == reference), None)


def prompt_after(item: Item) -> str:
    """The reference of the prompt after this one. A digest names only the first of a run that it leaves out."""
    if not item.reference.startswith(references.LETTERS[Prompt]):
        return ""
    said = [references.of(prompt) for prompt in tail.read(item.session.transcript, 1, whole_bytes=0).prompts]
    return "".join(said[said.index(item.reference) + 1 :][:1]) if item.reference in said else ""


def _of_file(path: str, session: FoundSession, wanted: Callable[[bytes, int], bool]) -> Iterator[Item]:
    """The items of one transcript. Prompts come last, since only the end of the file says which were rewound."""
    targets: dict[str, tuple[str, str]] = {}
    prompts: dict[Prompt, str] = {}
    for event in tail.matching(path, About(), wanted):
        if type(event) is Rewind:
            prompts |= dict.fromkeys(event.prompts, "the user, who then took it back with /rewind")
        elif type(event) is Prompt:
            prompts[event] = "the user" if event.speaker == MAIN else "a subagent's brief"
        else:
            if type(event) is Call:
                targets[event.call_id] = event.tool, event.target
            who, words = _described(event, targets, path)
            words = words[: own.start()] if "znf " in words and (own := _OWN_OUTPUT.search(words)) else words
            if who and words.strip():
                inside = "" if event.speaker == MAIN else ", in a subagent"
                yield Item(references.of(event), who + inside, event.time, words, session, not inside)
    for prompt, who in prompts.items():
        yield Item(references.of(prompt), who, prompt.time, prompt.text, session, who == "the user")


def _described(event: Event, targets: dict[str, tuple[str, str]], path: str) -> tuple[str, str]:
    """Who said an event, and its text. The speaker is empty for an event that is not worth giving back."""
    if type(event) is Reply:
        return "the agent" if event.text else "", event.text
    if type(event) is HostText:
        return HOST_VOICES.get(event.kind, ""), event.text
    if not isinstance(event, Call | Result):
        return "", ""
    tool, target = targets.get(event.call_id, ("a tool", ""))
    if tool in tools.RECALL_TOOLS:
        return "", ""
    is_own = tool in tools.SHELL_TOOLS and _OWN_COMMAND.search(target)
    if is_own and (isinstance(event, Call) or not _OTHER_COMMAND.search(target)):
        return "", ""
    about = quoting.one_line(f"{tool} {target}", TARGET_CHARS)
    if isinstance(event, Call):
        return f"input of {about}", event.text
    voice = "a subagent's report," if tool in tools.AGENT_TOOLS else "failed result of" if event.failed else "result of"
    return f"{voice} {about}", _whole_output(event, path)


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
