"""How many tokens each part of the context took, apart from tool results.

A reply's size is the API's count of its output. Other text is estimated from its characters, and never above what the
context grew by. Nothing is stretched to fill that growth: what is left over is unexplained.
"""

from collections import defaultdict

from zenify.history import parts
from zenify.history.calibration import MOST_CHARS_PER_OUTPUT_TOKEN, Gap
from zenify.history.model import ContextPart, Request, Thread
from zenify.history.residency import MOST_CHARS_PER_TOKEN, SHORTFALL_TOKENS

LASTING = (parts.FIXED, parts.SYSTEM_PROMPT, parts.TOOLS)  # a restart sends the rest of the fixed part anew
CALL_CHARS = 60  # a call's name and wrapping, beside its input

Sizes = dict[str, int]


def split(thread: Thread, gaps: list[Gap]) -> list[ContextPart]:
    """Split a thread's context into parts. Call it once the results have their `tokens` and `left`.

    The parts and the results together never exceed a request's context.
    """
    requests, ratio = thread.requests, thread.chars_per_token
    arriving = [0] * (len(requests) + 1)
    for result in thread.results:
        arriving[result.entered] += result.tokens
        arriving[result.left] -= result.tokens
    found: dict[str, ContextPart] = {}
    held: Sizes = defaultdict(int)  # since the last restart
    lasting: Sizes = {}

    def add(place: int, sizes: Sizes) -> None:
        for name, size in sizes.items():
            if size:
                part = found.get(name) or found.setdefault(name, ContextPart(name, [], []))
                part.places.append(place)
                part.tokens.append(size)
                held[name] += size

    resident = room = 0
    for place, (request, gap) in enumerate(zip(requests, gaps, strict=False)):
        resident += arriving[place]
        room, before = request.context - resident, room
        if not place:
            add(place, _first(gap, room, ratio, bool(thread.prefix_chars)))
            lasting = {name: size for name, size in held.items() if name in LASTING}
        elif request.after_compaction:
            held.clear()
            add(place, _restarted(gap, room, ratio, lasting))
        else:
            if gap.rewinds_to is None:
                add(place, _step(gap, requests[place - 1], room - before, ratio, held))
            else:
                add(place, {name: -min(_rewound(found[name], gap.rewinds_to), size) for name, size in held.items()})
                add(place, {**_estimated(gap.others, ratio), parts.PASTED: gap.pasted_tokens})
            if (excess := sum(held.values()) - room) > 0:  # the host dropped something
                add(place, _shortfall(held, excess))
    return list(found.values())


def _rewound(part: ContextPart, start: int) -> int:
    """What a part has gained since the prompt that opened the request at `start`."""
    first = start if part.name in (parts.PROMPTS, parts.PASTED) else start + 1
    since = [size for place, size in zip(part.places, part.tokens, strict=True) if place >= first]
    return 0 if part.name in LASTING else max(sum(since), 0)


def _first(gap: Gap, room: int, ratio: float, all_recorded: bool) -> Sizes:
    """The parts of the first request. If all of its text is recorded, the parts are scaled to its real size."""
    pasted = min(gap.pasted_tokens, room)
    room -= pasted
    named = _scaled(gap.others, room) if all_recorded else _within(_estimated(gap.others, ratio), room)
    rest = parts.SYSTEM_PROMPT if all_recorded else parts.FIXED
    return {**named, parts.PASTED: pasted, rest: named.get(rest, 0) + room - sum(named.values())}


def _restarted(gap: Gap, room: int, ratio: float, lasting: Sizes) -> Sizes:
    kept = _within(lasting, room)
    sent = {**_estimated({**gap.others, parts.KEPT_ROUND: gap.kept_chars}, ratio), parts.PASTED: gap.pasted_tokens}
    return kept | _within(sent, room - sum(kept.values()))


def _step(gap: Gap, before: Request, growth: int, ratio: float, held: Sizes) -> Sizes:
    """What one reply and the text after it added."""
    sizes = _output(gap, before.output, ratio)
    if gap.others or gap.pasted_tokens:
        spare = growth - sum(sizes.values())
        others = {**_estimated(gap.others, ratio), parts.PASTED: gap.pasted_tokens}
        sizes |= _within(others, max(spare, gap.other_chars // MOST_CHARS_PER_TOKEN))
    if gap.prompt and (excess := sum(sizes.values()) - growth) > SHORTFALL_TOKENS:
        # Older models drop the thinking of earlier turns.
        thought = sizes.get(parts.THINKING, 0)
        sizes[parts.THINKING] = thought - min(excess, thought + held.get(parts.THINKING, 0))
    return sizes


def _output(gap: Gap, counted: int, ratio: float) -> Sizes:
    """Split a reply's output tokens among its parts.

    Recent models withhold the text of their thinking, so thinking is the output that nothing else accounts for.
    """
    chars = gap.output
    if not gap.output_counted or gap.reply_chars > counted * MOST_CHARS_PER_OUTPUT_TOKEN:
        return _estimated(chars, ratio)
    if len(chars) == 1:
        return dict.fromkeys(chars, counted)
    if parts.THINKING not in chars:
        return _scaled(chars, counted)
    seen = {name: size + CALL_CHARS * (name != parts.REPLIES) for name, size in chars.items() if name != parts.THINKING}
    sizes = _within(_estimated(seen, ratio), counted)
    sizes[parts.THINKING] = counted - sum(sizes.values())
    return sizes


def _shortfall(held: Sizes, tokens: int) -> Sizes:
    """Take `tokens` from every part alike, and from the fixed ones only if the others do not hold as much."""
    loose = {name: size for name, size in held.items() if not name.startswith(parts.FIXED)}
    giving = loose if sum(loose.values()) >= tokens else held
    left = _scaled(giving, sum(giving.values()) - tokens)
    return {name: left[name] - size for name, size in giving.items()}


def _estimated(chars: Sizes, ratio: float) -> Sizes:
    return {name: round(size / ratio) for name, size in chars.items()}


def _within(sizes: Sizes, most: int) -> Sizes:
    return sizes if sum(sizes.values()) <= most else _scaled(sizes, most)


def _scaled(sizes: Sizes, total: int) -> Sizes:
    whole = sum(sizes.values()) or 1
    return {name: size * total // whole for name, size in sizes.items()}
