"""The rest of what the agent said, newest first, with a line for the calls between."""

from collections import Counter

from zenify.core.host.transcript.events import Call, Reply
from zenify.handoff import quoting, references
from zenify.handoff.work import Work

MESSAGE_CHARS = 900
LEAST_CHARS = 150
END_CHARS = len("(and earlier messages, back from [a:1234567])\n")
TOOL_CHARS = 40


def lines(work: Work, room: int) -> list[str]:
    found = [quoting.HEADING.format("What the agent said before that, newest first")]
    room -= quoting.size(found) + END_CHARS
    earlier = set(work.said[:-1])
    calls: list[Call] = []
    for event in reversed(work.events):
        if type(event) is Call:
            calls.append(event)
        elif type(event) is Reply and event.text.strip():
            between, calls = [_calls(calls)] if calls else [], []
            if event not in earlier:
                continue
            left = room - quoting.size(between) - len(quoting.BULLET) - 1
            if left < min(len(event.text), LEAST_CHARS):
                end = f"(and earlier messages, back from{references.mark(references.of(event))})"
                return [*found, end] if found[1:] else []
            words = quoting.excerpt(event.text.strip(), min(left, MESSAGE_CHARS), references.of(event))
            found += [*between, quoting.BULLET + words]
            room = left - len(words)
    return found if found[1:] else []


def _calls(newest_first: list[Call]) -> str:
    counts = Counter(quoting.one_line(call.tool, TOOL_CHARS) for call in reversed(newest_first)).most_common(4)
    tools = ", ".join([tool if count == 1 else f"{tool} ×{count}" for tool, count in counts])
    return f"  ({tools}{references.mark(references.of(newest_first[-1]))})"
