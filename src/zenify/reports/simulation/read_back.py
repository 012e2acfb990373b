"""What an agent read after a real restart, to get back what it had known before."""

from collections import Counter
from typing import NamedTuple

from zenify.history.model import Thread
from zenify.host import tools

RECALLING = ("zenify recall", "zenify where", "zenify digest")


class ReadBack(NamedTuple):
    tokens: Counter[int]  # by the place of the request that first held them
    requests: set[int]  # the places of the requests that did nothing else


def measure(thread: Thread, start: int, end: int, lost: dict[str, int]) -> ReadBack:
    """Find what the requests from `start` to `end` read back of the `lost` files, and what they recalled.

    Such a file counts when it is next read, and again until as much is back as was lost. The work might have read it
    anyway, so this errs against the restart.
    """
    lost, tokens, others = dict(lost), Counter[int](), set()
    for result in thread.results:
        if not start < result.entered <= end:
            continue
        again = result.tool == "Read" and result.target in lost
        if again:
            lost[result.target] -= result.tokens
            if lost[result.target] <= result.tokens / 2:  # two estimates of one text differ a little
                del lost[result.target]
        in_shell = result.tool in tools.SHELL_TOOLS and result.target in RECALLING
        if again or in_shell or result.tool in tools.RECALL_TOOLS:
            tokens[result.entered] += result.tokens
        else:
            others.add(result.entered)
    return ReadBack(tokens, {place - 1 for place in tokens.keys() - others})


def known_files(thread: Thread, place: int) -> dict[str, int]:
    """The files that were read or changed before the request at `place`, each with its largest reading's tokens."""
    known: dict[str, int] = {}
    for result in thread.results:
        if result.entered <= place and result.target and result.tool in tools.FILE_TOOLS:
            known[result.target] = max(known.get(result.target, 0), result.tokens if result.tool == "Read" else 0)
    return known
