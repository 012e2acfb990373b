"""Results that the read-guard, or one of the host's caps, would have cut short."""

from collections.abc import Callable

from zenify.core import policy
from zenify.core.config import Config
from zenify.history.model import SizedResult, Thread
from zenify.host import tools
from zenify.reports.simulation.replica import HOOK_LINE_TOKENS, Replica

Cut = Callable[[SizedResult, Thread], float | None]  # the share of a result that is kept, or None if it passes
Cuts = dict[int, list[tuple[SizedResult, float]]]  # by the place of the request that they entered


def guard(config: Config) -> Cut:
    """A denied text is read again as the slice that the denial offers. An image or a PDF still arrives whole."""
    offered_bytes = min(tools.READ_CAP_TOKENS, config.number("guard.text_bytes"))

    def cut(result: SizedResult, thread: Thread) -> float | None:
        if result.tool != "Read" or result.target.lower().endswith(tools.NOTEBOOK_SUFFIX):
            return None
        if result.whole_pdf:
            return 1 if policy.denies_pdf(has_pages=False, config=config) else None
        if result.media_tokens:
            denied = policy.denies_image(result.image_file_bytes, thread.subagent, config, result.media_tokens)
            return 1 if denied else None
        return offered_bytes / result.text_bytes if policy.denies_text(result.text_bytes, config) else None

    return cut


def bash_cap(most: int) -> Cut:
    return lambda result, _: most / result.chars if result.chars > most and result.tool in tools.SHELL_TOOLS else None


def read_cap(most: int) -> Cut:
    def cut(result: SizedResult, _: Thread) -> float | None:
        over = result.tokens > most and result.tool == "Read" and not result.media_tokens
        return most / result.tokens if over else None

    return cut


def find(thread: Thread, cut: Cut) -> Cuts:
    cuts: Cuts = {}
    for result in thread.results:
        if (kept := cut(result, thread)) is not None and result.entered:
            cuts.setdefault(result.entered, []).append((result, kept))
    return cuts


def make(cuts: list[tuple[SizedResult, float]], replica: Replica) -> int:
    """Cut these results, and return the bytes removed.

    Each cut costs a line that says so, and one more request to get the part that is kept.
    """
    replica.shift -= min(sum(round(result.tokens * (1 - kept)) for result, kept in cuts), replica.context)
    for _ in cuts:
        replica.change.cuts += 1
        replica.grow(HOOK_LINE_TOKENS)
        replica.add_request()
    return sum(round(result.text_bytes * (1 - kept)) for result, kept in cuts)
