"""The story: one account in order, in which each request stands with what was done and said about it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise, takewhile

from zenify.core import text
from zenify.host.transcript import authorship, orders
from zenify.host.transcript.events import Call, Event, HostText, Prompt, Reply
from zenify.record import fitting, outcomes, prose, quoting, references, shell, steps
from zenify.record.fitting import ASIDE, BODY, OPENING, OUTLINE, Entry, Piece, Queue, Section
from zenify.record.steps import CallStep, CommandStep, EditStep
from zenify.record.work import Work

HEADING = quoting.HEADING.format("The story, oldest first: » {}, « you, · your steps")
RUNNING, ENDED = "(That last turn is still running.)", "(That last turn has ended.)"
WORDS_MISSING = "(The earliest requests{} do not fit here, or not whole. They may still bind you.)"
WAKING = ("notification", "report", "teammate")  # they start a turn, though they ask for nothing
CIRCUMSTANCE_CHARS = 110
NOD_CHARS = 100  # "yes" or "B, but not yet" means nothing without the question
LONG_REMARK_CHARS = 220  # a longer one tends to hold a finding or a decision
OLDEST_SURCHARGE = 3  # so that a queue with little in it does not reach far further back than the others
LATEST = 3  # the remarks and steps that show what the agent was in the middle of


class Notice(Entry):
    """Says that the user's words were cut. Its second piece takes that back, where they come to fit after all."""

    opens_group = True

    def __init__(self, reference: str) -> None:
        super().__init__(lambda: [Piece(WORDS_MISSING.format(references.mark(reference))), Piece("")])

    def shown(self, kept: set[int]) -> str:
        return "" if 1 in kept else self.whole


class Story:
    """Its lists of entries have the newest first."""

    def __init__(self, work: Work, left_out: frozenset[Event], notes_time: float) -> None:
        """`left_out` follows the record as it is."""
        self.work, self.notes_time, self.events = work, notes_time, dict[Entry, Event]()
        self.words: list[Entry] = []  # a person's, or the orders of the agent that this one works for
        self.orders: list[Entry] = []  # a schedule's or a hook's
        self.closings: list[Entry] = []  # the messages that no call follows in their turn
        self.remarks: list[Entry] = []
        self.answers: list[Entry] = []  # the first message after something that the user said mid-turn
        self.plans: list[Entry] = []
        self.steps: list[CallStep] = []
        self.happenings: list[Entry] = []
        self._asked, self._is_closing = set(work.requests), True
        for event in reversed(work.events):
            if event not in left_out and (entry := self._tell(event)):
                self.events[entry] = event
            if type(event) is Call or work.opens_turn(event) or (type(event) is HostText and event.kind in WAKING):
                self._is_closing = type(event) is not Call
        for age, entry in enumerate(self.events):
            entry.dearness += OLDEST_SURCHARGE * age / len(self.events)
        ending = "" if left_out or not work.said + work.calls else ENDED if work.has_ended_turn else RUNNING
        heading = HEADING.format("the user" if work.is_main else "your orders")
        self.notice = Notice("".join([oldest.reference for oldest in self.words[-1:]]))
        self.section = Section(heading, [self.notice, *reversed(self.events)], _counted, ending)
        running = work.running_events()
        self.running = {entry: running[event] for entry, event in self.events.items() if event in running}

    def _tell(self, event: Event) -> Entry | None:
        if type(event) is Prompt and event in self._asked and event not in self.work.chain.before_hole:
            if not self.work.opens_turn(event):
                self.answers += [entry for entry, said in self.events.items() if type(said) is Reply][-1:]
            return self._request(event, event.text, self.work.circumstances.get(event, ""), self.words)
        if type(event) is Reply and (words := event.text.strip()):
            is_remark = not self._is_closing
            message = Entry(lambda: prose.of_message(words, is_remark), quoting.SAID, references.of(event))
            (self.remarks if is_remark else self.closings).append(message)
            return message
        if type(event) is Call:
            return self._plan(event) if event.tool == "ExitPlanMode" else self._step(event)
        if type(event) is HostText and (order := orders.given_in(event)):
            return self._request(event, order.words, order.giver, self.orders if order.is_automatic else self.words)
        if type(event) is HostText and (happened := self._happening(event)):
            self.happenings.append(fitting.line(f"{quoting.DID}({happened})"))
            return self.happenings[-1]
        return None

    def _request(self, event: Event, words: str, circumstance: str, among: list[Entry]) -> Entry:
        aside = quoting.one_line(shell.tidied(circumstance[:1_000], self.work.folder), CIRCUMSTANCE_CHARS)
        entry = Entry(lambda: prose.of_request(words), quoting.ASKED + (aside and f"({aside}) "), references.of(event))
        entry.opens_group = True
        among.append(entry)
        return entry

    def _plan(self, call: Call) -> Entry:
        result = self.work.results.get(call.call_id)
        fate = outcomes.status(result) or ("failed" if self.work.failed(call) else "approved by the user")
        words = call.input.text("plan") or f"in {self.work.plan_file() or 'the plan file'}"
        entry = Entry(lambda: prose.of_message(words), f"{quoting.DID}your plan, {fate}: ", references.of(call))
        self.plans.append(entry)
        return entry

    def _step(self, call: Call) -> Entry | None:
        """A run of edits to one file is one step."""
        step, following = steps.of_call(call, self.work), next(reversed(self.events), None)
        if isinstance(step, EditStep) and isinstance(following, EditStep) and step.kind == following.kind:
            following.count += 1
            return None
        self.steps += [step] if step else []
        return step

    def _happening(self, given: HostText) -> str:
        """Other agents' words stay out: the story says only where to find them."""
        if given.kind == "teammate":
            return f"a message came from {', '.join(orders.senders(given))}{references.mark(references.of(given))}"
        if given.text.startswith("<bash-input>"):
            command = shell.ShellCommand(authorship.tagged(given.text, "bash-input")).brief(self.work.folder)
            return f"the user ran: {quoting.one_line(command, steps.HEAD_CHARS)}"
        return "the user interrupted you" if given.is_interruption else ""

    def present(self) -> list[Queue]:
        """Where the agent stood: its last words and steps, what its notes did not see, and what it has answered."""
        last_turn = set(takewhile(lambda entry: not entry.opens_group, self.events))
        unseen = takewhile(lambda entry: not 0 < self.events[entry].time < self.notes_time, self.events)
        return [
            (0.3, self.closings[:1], BODY),
            (0.15, filter(last_turn.__contains__, self.remarks[:LATEST]), ASIDE),
            (0.25, [step for step in self.steps if step.noun == CommandStep.noun][:1], OPENING),
            (0.1, self.steps[:LATEST], OPENING),
            (0.15, (entry for entry in unseen if not entry.opens_group) if self.notes_time else [], OPENING),
            (0.15, self.answers, OPENING),
        ]

    def past(self) -> list[Queue]:
        """The queues that divide the rest of the room, so that none crowds out another."""
        acting = [step for step in self.steps if step.noun]
        lasting = [step for step in self.steps if step.is_lasting]
        pairs = pairwise(entry for entry, event in self.events.items() if type(event) in (Prompt, Reply))
        sizes = {entry: len(said.text) for entry, said in self.events.items() if type(said) is Reply}
        asking = (said for answer, said in pairs if answer.opens_group and _answers(answer, said))
        return [
            (24, self.closings, OPENING),
            (8, asking, OPENING),
            (12, self.closings, OUTLINE),
            (6, self.closings, BODY),
            (16, self.remarks, BODY),
            (12, (remark for remark in self.remarks if sizes[remark] > LONG_REMARK_CHARS), BODY),
            (9, lasting, OPENING),
            (6, lasting, BODY),
            (9, _latest_of_each(acting, lambda step: step.kind), OPENING),
            (3, _latest_of_each(acting, lambda step: step.pieces[0]), OPENING),
            (8, self.plans, BODY),
            (2, self.happenings, OPENING),
            (1, self.orders, OPENING),
        ]


def _answers(request: Entry, before: Entry) -> bool:
    is_question = not before.opens_group and any(mark in before.whole[-prose.ENDING_CHARS :] for mark in "?？")
    return is_question and len(request.whole) <= NOD_CHARS


def _latest_of_each(newest_first: list[CallStep], key: Callable[[CallStep], Hashable]) -> Iterator[CallStep]:
    seen: set[Hashable] = set()
    for step in newest_first:
        if key(step) not in seen:
            seen.add(key(step))
            yield step


def _counted(hidden: list[Entry]) -> str:
    counts = Counter([entry.noun for entry in hidden])
    return f"{quoting.DID}(and {', '.join([text.plural(count, noun) for noun, count in counts.items()])})"
