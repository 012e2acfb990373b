"""The story: one account in order, in which each request stands with what was done and said about it."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile
from typing import Any

from zenify.core import text
from zenify.host.transcript import orders
from zenify.host.transcript.events import Call, Event, HostText, Prompt, Reply
from zenify.record import quoting, references
from zenify.record.digest import happenings, messages, requests, steps
from zenify.record.digest.allocator import Part, Section
from zenify.record.digest.messages import AgentMessage
from zenify.record.digest.requests import RequestPart
from zenify.record.digest.scene import TURN_AGE, Scene
from zenify.record.work import Notes, Work

HEADING = quoting.HEADING.format("The story, oldest first: » {}, « you, · your steps")
RUNNING, ENDED = "(That last turn is still running.)", "(That last turn has ended.)"

RUNNING_WORTH = 1_000
STEERED_WORTH = 60  # of a request that only remarks have followed
ANSWERED_WORTH = 40  # of the message that the running request answers
MOST_REMARKS = 4
FIRST_FACTOR = 2  # the first request tends to say what the whole session is for
ACKNOWLEDGED_SHARE = 0.8
TIED_EFFECTS = 3  # of one turn
UNMENTIONED_STEPS = 3  # a line for fewer would take the room of one of them
AGE_STEP = 1e-3  # so that no two events are as old

KINDS: dict[type[Event], Callable[[Any, Scene], Part | None]] = {
    Prompt: requests.of_prompt,
    Call: steps.of_call,
    HostText: lambda given, scene: requests.of_order(given, scene) or happenings.of_text(given, scene),
}


class Turn:
    def __init__(self, request: RequestPart | None) -> None:
        self.request = request
        self.parts: list[Part] = [request] if request else []

    @property
    def closing(self) -> AgentMessage | None:
        messages = (part for part in reversed(self.parts) if isinstance(part, AgentMessage))
        return next((message for message in messages if message.is_closing), None)


def section(work: Work, budget: int, left_out: set[Event], notes: Notes) -> Section:
    """`left_out` follows the record as it is."""
    turns = _turns(work, budget, left_out, _unseen_by(notes, work))
    _claim_for_the_present(turns, work, budget)
    for before, turn in pairwise(turns):
        _tie(turn, before)
    parts = steps.collapsed([part for turn in turns for part in turn.parts])
    ending = "" if left_out or not work.said + work.calls else ENDED if work.has_ended_turn else RUNNING
    return Section(HEADING.format("the user" if work.is_main else "your orders"), parts, _gap, ending)


def _turns(work: Work, budget: int, left_out: set[Event], unseen: set[Event]) -> list[Turn]:
    turns = [Turn(None)]
    for event, age, is_closing in reversed(list(_newest_first(work))):
        scene = Scene(work, budget, age)
        part = AgentMessage(event, scene, is_closing) if type(event) is Reply else KINDS[type(event)](event, scene)
        if part and event in unseen:
            part.keep_with(STEERED_WORTH)
        if isinstance(part, RequestPart) and _opens_turn(event):
            turns.append(Turn(part))
            turns[-1].parts = [] if event in left_out else [part]
        elif part and event not in left_out:
            turns[-1].parts.append(part)
    return turns


def _unseen_by(notes: Notes, work: Work) -> set[Event]:
    """What has happened since the notes were asked for, with the calls whose results had yet to come."""
    if not notes.text:
        return set()
    later = set(takewhile(lambda event: not 0 < event.time < notes.time, reversed(work.events)))
    return later | {call for call in work.calls if work.results.get(call.call_id) in later}


def _newest_first(work: Work) -> Iterator[tuple[Event, float, bool]]:
    """Each event that the story may tell, its age, and whether no call follows it in its turn."""
    asked, age, key, is_closing = set(work.requests), 0.0, "", True
    for event in reversed(work.events):
        if type(event) is Reply and event.key != key:
            age, key = age + 1, event.key
        is_told = event.text.strip() if type(event) is Reply else event in asked if type(event) is Prompt else True
        if is_told and type(event) in (Reply, *KINDS):
            yield event, (age := age + AGE_STEP), is_closing
            is_closing = type(event) is not Call and (is_closing or type(event) is not Reply)
            age += TURN_AGE if _opens_turn(event) else 0


def _opens_turn(event: Event) -> bool:
    if type(event) is Prompt:
        return event.kind in ("typed", "brief")
    return type(event) is HostText and bool(orders.given_in(event))


def _claim_for_the_present(turns: list[Turn], work: Work, budget: int) -> None:
    """The running request has first claim, with the requests that it only steers and the messages that they answer."""
    opened = [(turn.request, before) for before, turn in pairwise(turns) if turn.request]
    if not opened:
        return
    first = opened[0][0]
    first.claim(*((first.usual * FIRST_FACTOR, 0) if work.is_main else (RUNNING_WORTH, len(first.words))))
    for part in turns[-1].parts[1:]:
        if isinstance(part, RequestPart):
            part.claim(RUNNING_WORTH * 0.9, budget // 20)
    for steps_back, (request, before) in enumerate(opened[: -MOST_REMARKS - 2 : -1]):
        request.claim(STEERED_WORTH / steps_back if steps_back else RUNNING_WORTH, budget // (5 if steps_back else 12))
        if before.closing and (request.is_remark or not steps_back):
            before.closing.claim(ANSWERED_WORTH / (1 + steps_back) ** 2 / (1 if request.is_remark else 4), budget // 8)
        if not request.is_remark:
            break
    checks = [part for part in turns[-1].parts if isinstance(part, steps.StepPart) and part.check]
    for check in checks[-1:]:
        check.keep_with(ANSWERED_WORTH)
    if turns[-1].closing:
        turns[-1].closing.claim(ANSWERED_WORTH, budget // 8)


def _tie(turn: Turn, before: Turn) -> None:
    """A request is never shown without how it ended, nor an answer without its question."""
    if not turn.request:
        return
    worth = min(turn.request.worth, STEERED_WORTH)
    if turn.closing:
        turn.closing.keep_with(worth, messages.outcome)
    for effect in [part for part in turn.parts if part.noun == steps.EFFECT][-TIED_EFFECTS:]:
        effect.keep_with(worth)
    for part in turn.parts:
        if part.noun == happenings.INTERRUPTION:
            part.keep_with(worth)
    is_answer = bool(before.closing and before.closing.asks and turn.request.is_remark)
    if before.closing and (is_answer or turn.request.is_nod):
        before.closing.keep_with(worth, messages.question(turn.request.words))
    if turn.closing and len(turn.parts) == 2 and turn.request.is_statement and not is_answer:
        # The agent was told something, and had nothing to do about it yet. That is a rule, in any language.
        turn.request.claim(turn.request.lasting * ACKNOWLEDGED_SHARE)
        turn.closing.keep_with(turn.request.worth, messages.outcome)


def _gap(left_out: list[Part]) -> str:
    counts = Counter([part.noun for part in left_out if part.noun])
    if counts.total() <= UNMENTIONED_STEPS and counts.keys() <= {"command", "edit"}:
        return ""
    listed = ", ".join([text.plural(count, noun) for noun, count in counts.items()])
    asked = next((part.reference for part in left_out if part.noun == requests.NOUN), "")
    return f"({listed} left out{references.mark(asked)})" if asked else f"{quoting.DID}({listed})"
