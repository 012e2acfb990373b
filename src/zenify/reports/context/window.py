"""What occupies the window at the end of a session. The field names are the keys of `zenify context --json`."""

from bisect import bisect_left
from collections import Counter

from msgspec import Struct

from zenify.history import parts
from zenify.history.model import FOLD, SizedResult, Thread
from zenify.host.transcript import calls

ID_CHARS = 8  # enough of an id to name a session
USUAL_FAMILIES = (*dict.fromkeys(calls.FAMILIES.values()), calls.OTHER_FAMILY)


class Resident(Struct):
    tool: str
    target: str
    tokens: int
    request: int  # the first request that held it, counted from 1


class Window(Struct):
    id: str
    project: str
    model: str
    final_context: int
    final_context_estimated: bool  # it ends in a compaction, or a gateway reported no input
    fixed: int
    base: int
    families: dict[str, int]
    chars_per_token: float
    calibration_gaps: int  # with none, the ratio is the model's usual one
    error: float | None
    compactions: int
    timeline: list[int]
    compacted_before: list[int]  # requests, counted from 1
    largest: list[Resident]
    parts: dict[str, int] = {}  # all of the final context, the largest first
    folds: int = 0  # how many of the compactions were folds


def at_end(session: str, project: str, thread: Thread, top: int) -> Window:
    requests = thread.requests
    if thread.summary_tokens is None:
        final = requests[-1].context
        resident = [result for result in thread.results if result.entered < result.left == len(requests)]
    else:
        final, resident = requests[0].context + thread.summary_tokens, []
    families = Counter(dict.fromkeys(USUAL_FAMILIES, 0))
    for result in resident:
        families[calls.family(result.tool)] += result.tokens
    base = final - families.total()
    largest = sorted(resident, key=lambda result: -result.tokens)[:top]
    return Window(
        id=session,
        project=project,
        model=requests[-1].model,
        final_context=final,
        final_context_estimated=thread.summary_tokens is not None or requests[-1].estimated,
        fixed=min(requests[0].context, base),
        base=base,
        families=dict(families),
        chars_per_token=round(thread.chars_per_token, 3),
        calibration_gaps=thread.calibration_gaps,
        error=None if thread.error is None else round(thread.error, 4),
        compactions=thread.compactions,
        timeline=[request.context for request in requests],
        compacted_before=[number for number, request in enumerate(requests, 1) if request.after_compaction],
        largest=[Resident(result.tool, result.target, result.tokens, result.entered + 1) for result in largest],
        parts=_parts(thread, resident, final),
        folds=sum([restart.kind == FOLD for restart in thread.restarts]),
    )


def _parts(thread: Thread, resident: list[SizedResult], final: int) -> dict[str, int]:
    sizes: Counter[str] = Counter()
    if thread.summary_tokens is None:
        start, _ = parts.stretches(thread)[-1]
        for part in parts.of(thread):
            sizes[part.name] = sum(part.tokens[bisect_left(part.places, start) :])
        for result in resident:
            sizes[parts.of_results(result.tool)] += result.tokens
    else:
        own = min(thread.restarts[-1].own_tokens if thread.restarts else 0, thread.summary_tokens)
        summary = min(thread.restarts[-1].summary_tokens, thread.summary_tokens - own) if thread.restarts else 0
        sizes.update({parts.FIXED: thread.requests[0].context, parts.OWN: own, parts.SUMMARY: summary})
    return {**dict((+sizes).most_common()), parts.UNEXPLAINED: final - sizes.total()}


def peaks(timeline: list[int], count: int) -> list[int]:
    """A timeline in at most `count` points, each the largest context of its stretch."""
    count = min(count, len(timeline))
    edges = [len(timeline) * step // count for step in range(count + 1)]
    return [max(timeline[edges[step] : edges[step + 1]]) for step in range(count)]
