"""What occupies the window at the end of a session. The field names are the keys of `zenify context --json`."""

from bisect import bisect_left
from collections import Counter
from pathlib import Path

from msgspec import Struct, structs

from zenify.core.errors import ZenifyError
from zenify.history import parts, reader
from zenify.history.model import FOLD, SizedResult, Thread
from zenify.history.selection import History
from zenify.host.transcript import calls
from zenify.reports import sessions, wording
from zenify.reports.sessions import SessionSummary

USUAL_FAMILIES = (*dict.fromkeys(calls.FAMILIES.values()), calls.OTHER_FAMILY)


class Resident(Struct):
    tool: str
    target: str
    tokens: int
    request: int  # the first request that held it, counted from 1


class Window(Struct):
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
    parts: dict[str, int]  # all of the final context, the largest first
    folds: int  # how many of the compactions were folds
    id: str = ""
    project: str = ""
    path: str = ""
    damaged_lines: int = 0
    session: SessionSummary | None = None  # its keys are merged with these


def report(history: History, top: int) -> list[Window]:
    """A window for each of the history's `files`. A session's title, dates and dollars need the rest of the history."""
    windows = [_read(path, top) for path in history.files]
    known = sessions.by_id(history, {window.id for window in windows})
    return [structs.replace(window, session=known.get(window.id)) for window in windows]


def _read(path: Path, top: int) -> Window:
    """The main agent's window, or the subagent's if the file is a subagent's own."""
    found = reader.read(str(path))
    if not (threads := found.unpack()):
        hints = ["Is it a Claude Code transcript?", *wording.damage(found.damaged_lines)]
        raise ZenifyError(f"{path} holds no request to the model. {' '.join(hints)}")
    about = {"id": found.session, "project": found.project, "path": str(path.absolute())}
    return structs.replace(at_end(threads[0], top), **about, damaged_lines=found.damaged_lines)


def at_end(thread: Thread, top: int) -> Window:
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
        for part in thread.parts:
            sizes[part.name] = sum(part.tokens[bisect_left(part.places, start) :])
        for result in resident:
            sizes[parts.of_results(result.tool)] += result.tokens
    else:
        own = min(thread.restarts[-1].own_tokens if thread.restarts else 0, thread.summary_tokens)
        summary = min(thread.restarts[-1].summary_tokens, thread.summary_tokens - own) if thread.restarts else 0
        sizes.update({parts.FIXED: thread.requests[0].context, parts.OWN: own, parts.SUMMARY: summary})
    return {**dict((+sizes).most_common()), parts.UNEXPLAINED: final - sizes.total()}
