"""The agent's own notes: what it found out and decided in private, which no transcript holds."""

import os
from contextlib import suppress
from typing import NamedTuple

from zenify.core.notes_wording import CONTENT, LAST_LINE
from zenify.host.transcript.events import FoldRequest, HostText, Reply
from zenify.record import chain, ledger, prose, quoting
from zenify.record.fitting import Entry, Section
from zenify.record.work import Work

REQUEST = (
    "znf notes: your context is about to be replaced by a record that keeps {words}, your recent messages and "
    "commands, and the list of changed files, but no tool output and none of your thinking. Write notes to yourself "
    f"that hold what it would lose and you will need, {CONTENT}. Your latest calls and their results will follow the "
    "record, so do not report those as missing or undone. Carry on whatever still holds of your earlier notes, if you "
    "have any, since they will be dropped. Say whose words a request is, if not the user's, and leave out secrets. "
    "Be plain and specific, with no code blocks. {focus}Call no tool, reply with the notes alone, and end with a last "
    f"line {LAST_LINE}"
)
ALL_WORDS = "the user's messages"
LATEST_WORDS = "only the user's latest messages (so restate what still holds of the earlier ones)"
HEADING = quoting.HEADING.format("Your own notes, {}")
ENDING = "(End of your notes.)"


class Notes(NamedTuple):
    text: str = ""
    time: float = 0  # when they were asked for, or written
    origin: str = "written just before the story's last steps"


def request(keeps_all_words: bool, focus: str) -> str:
    focus = focus and f"The user asks that they cover this: {focus}\n"
    return REQUEST.format(words=ALL_WORDS if keeps_all_words else LATEST_WORDS, focus=focus)


def unused(work: Work) -> Notes:
    """Notes that the mod stored, and that no reply has followed."""
    replied = max([event.time for event in work.events if type(event) is Reply], default=0)
    stored = [event for event in work.events if type(event) is FoldRequest and event.notes and event.time >= replied]
    return Notes(stored[-1].notes, stored[-1].time) if stored else Notes()


def latest(work: Work) -> Notes:
    """The newest that the agent has written, for a fold or in its ledger."""
    found = [unused(work)]
    for fold in (event for event in work.events if isinstance(event, HostText) and chain.is_fold(event)):
        after_heading = fold.text.partition("\n" + HEADING.partition("{")[0])[2]  # no quoted line can start so
        words = after_heading.partition("\n")[2].rpartition(f"\n{ENDING}")[0]
        found.append(Notes(words, fold.time, "from an earlier fold; the story has gone on since"))
    with suppress(OSError):
        if work.trusts_ledger:
            origin = "from the ledger; the story may have gone on since"
            found.append(Notes(ledger.notes(work.ledger), os.path.getmtime(work.ledger), origin))
    return max([notes for notes in reversed(found) if notes.text], key=lambda notes: notes.time, default=Notes())


def section(notes: Notes) -> Section:
    entries = [Entry(lambda: prose.of_request(notes.text.strip()))] if notes.text else []
    return Section(HEADING.format(notes.origin), entries, ending=ENDING)
