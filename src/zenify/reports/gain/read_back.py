"""What an agent read after a restart, to get back what it had known before."""

from collections import Counter
from typing import NamedTuple

from zenify.host.transcript import calls
from zenify.reports.gain.restarts import RealRestart

RECALLING = ("zenify recall", "zenify where", "zenify digest")


class ReadBack(NamedTuple):
    tokens: Counter[int]  # by the place of the request that first held them
    requests: set[int]  # the places of the requests that did nothing else


def measure(found: RealRestart) -> ReadBack:
    """Find what was read back after a restart.

    A file that was read or changed before the restart counts when it is next read, and again until as much is back as
    was lost. The work might have read it anyway, so this errs against the restart.
    """
    lost, tokens, others = _known_files(found), Counter[int](), set()
    for result in found.work.thread.results:
        if not found.restart.place < result.entered <= found.end:
            continue
        again = result.tool == "Read" and result.target in lost
        if again:
            lost[result.target] -= result.tokens
            if lost[result.target] <= result.tokens / 2:  # two estimates of one text differ a little
                del lost[result.target]
        if again or (result.tool in calls.SHELL_TOOLS and result.target in RECALLING):
            tokens[result.entered] += result.tokens
        else:
            others.add(result.entered)
    return ReadBack(tokens, {place - 1 for place in tokens.keys() - others})


def _known_files(found: RealRestart) -> dict[str, int]:
    """The files that were read or changed before the restart, each with the tokens of its largest reading."""
    known: dict[str, int] = {}
    if found.earlier and found.last:
        entered_by = found.earlier.requests.index(found.last) + 1
        for result in found.earlier.results:
            if result.entered <= entered_by and result.target and result.tool in calls.FILE_TOOLS:
                known[result.target] = max(known.get(result.target, 0), result.tokens if result.tool == "Read" else 0)
    return known
