"""Orders that do not come from the user: a schedule's prompt, a hook's feedback, and what a lead tells its agent."""

import re
from typing import NamedTuple

from zenify.host.transcript import authorship
from zenify.host.transcript.events import HostText

SCHEDULE, COORDINATOR = "schedule", "coordinator"  # as `HostText.origin`
LEAD = "team-lead"

_FEEDBACK = re.compile(r"(\w+) hook feedback:\n")
_COORDINATORS_WRAPPING = re.compile(r"\AThe coordinator sent a message[^\n]*\n|\s*Address this before [^\n]*\Z")
_TEAMMATES_MESSAGE = re.compile(
    r'^<teammate-message teammate_id="([\w@.-]{1,64})"[^\n]*\n(.*?)\n</teammate-', re.M | re.S
)


class Order(NamedTuple):
    giver: str
    words: str


def given_in(text: HostText) -> Order | None:
    if text.origin == SCHEDULE:
        return Order("a scheduled prompt", authorship.users_words([text.text], authorship.HUMAN) or text.text)
    if text.origin == COORDINATOR:
        return Order("from the agent that you work for", _COORDINATORS_WRAPPING.sub("", text.text))
    if text.kind == "teammate":
        words = [said for sender, said in _TEAMMATES_MESSAGE.findall(text.text) if sender == LEAD]
        return Order(f"from {LEAD}", "\n".join(words)) if words else None
    if text.kind in ("mod", "other") and (feedback := _FEEDBACK.match(text.text)):  # a goal's verdict is one too
        return Order(f"a {feedback[1]} hook's feedback, not the user's words", text.text[feedback.end() :].strip())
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
