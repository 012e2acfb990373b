"""Orders that were not typed here: a chat channel's, a schedule's, a hook's, and what a lead tells its agent."""

import re
from typing import NamedTuple

from zenify.host.transcript import authorship
from zenify.host.transcript.events import HostText

SCHEDULE, COORDINATOR, CHANNEL = "schedule", "coordinator", "channel"  # as `HostText.origin`
LEAD = "team-lead"

_CHANNELS_MESSAGE = re.compile(r'<channel source="([^"\n]{1,80})"[^>]*>\n?(.*)</channel>', re.DOTALL)
_FEEDBACK = re.compile(r"(\w+) hook feedback:\n")
_COORDINATORS_WRAPPING = re.compile(r"\AThe coordinator sent a message[^\n]*\n|\s*Address this before [^\n]*\Z")
_TEAMMATES_MESSAGE = re.compile(
    r'^<teammate-message teammate_id="([\w@.-]{1,64})"[^\n]*\n(.*?)\n</teammate-', re.M | re.S
)


class Order(NamedTuple):
    giver: str
    words: str
    is_automatic: bool = False  # a program repeats it, so only the latest matters


def given_in(text: HostText) -> Order | None:
    if text.origin == SCHEDULE:
        return Order("a scheduled prompt", authorship.users_words([text.text], authorship.HUMAN) or text.text, True)
    if text.origin == CHANNEL:
        sent = _CHANNELS_MESSAGE.search(text.text)
        return (
            Order(f"through the channel {sent[1]}", sent[2].strip()) if sent else Order("through a channel", text.text)
        )
    if text.origin == COORDINATOR:
        return Order("from the agent that you work for", _COORDINATORS_WRAPPING.sub("", text.text))
    if text.kind == "teammate":
        words = [said for sender, said in _TEAMMATES_MESSAGE.findall(text.text) if sender == LEAD]
        return Order(f"from {LEAD}", "\n".join(words)) if words else None
    if text.kind in ("mod", "other") and (feedback := _FEEDBACK.match(text.text)):  # a goal's verdict is one too
        giver = f"a {feedback[1]} hook's feedback, not the user's words"
        return Order(giver, text.text[feedback.end() :].strip(), True)
    return None


def senders(text: HostText) -> list[str]:
    return list(dict.fromkeys([sender for sender, _ in _TEAMMATES_MESSAGE.findall(text.text)])) or ["another session"]


class TaskEnd(NamedTuple):
    task: str
    status: str


def task_end(text: HostText) -> TaskEnd | None:
    """The background task whose end this announces. The tags come before anything that the task itself wrote."""
    head = text.text.partition("<summary>")[0] if text.kind in ("notification", "report") else ""
    status = authorship.tagged(head, "status")
    return TaskEnd(authorship.tagged(head, "task-id"), status) if status.isalpha() and len(status) < 20 else None
