"""All of a thread's context, by name."""

from itertools import pairwise

from zenify.core.host.transcript import calls
from zenify.history.model import Part, Thread

FIXED = "fixed"  # the first request. Where the transcript records its parts they follow a colon, and this is the rest
SKILLS = "skills"
UNEXPLAINED = "unexplained"


def of_results(tool: str) -> str:
    return SKILLS if tool == "Skill" else f"results: {calls.family(tool)}"


def stretches(thread: Thread) -> list[tuple[int, int]]:
    """The places of the requests between restarts, as ranges."""
    restarts = [place for place, request in enumerate(thread.requests) if request.after_compaction and place]
    return list(pairwise([0, *restarts, len(thread.requests)]))


def of(thread: Thread) -> list[Part]:
    """A row of the first index, whose transcript is gone, knows only its fixed part."""
    if thread.parts:
        return thread.parts
    requests, ranges = thread.requests, stretches(thread)
    sizes = [min(one.context for one in (requests[0], *requests[start:end])) for start, end in ranges]
    return [Part(FIXED, [start for start, _ in ranges], sizes)]
