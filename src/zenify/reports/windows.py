"""A plan's windows: known from the statusline's shares and the transcripts' refusals, and otherwise guessed."""

from bisect import bisect
from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct

from zenify.history.model import HOUR_SECONDS, Transcript
from zenify.host import plan_limits
from zenify.host.plan_limits import FIVE_HOUR, SPEND, WEEK, WINDOW_SECONDS, Share
from zenify.reports.spend import block_name

NAMES = {FIVE_HOUR: "5-hour limit", WEEK: "weekly limit", SPEND: "spend limit"}


class BlockUse(Struct):
    used_percent: float | None = None  # where the window is the plan's own, and no guess
    limit_reached: str = ""  # its name


def name(limit: Share) -> str:
    return NAMES.get(limit.kind) or f"weekly {limit.kind.removeprefix(WEEK + '_').replace('_', ' ')} limit"


def known(transcripts: Sequence[Transcript]) -> list[Share]:
    """The last share of each window, in the order in which the windows were first seen."""
    refused = [Share(kind, 100, resets, time) for found in transcripts for kind, resets, time in found.refusals]
    last: dict[tuple[str, int], Share] = {}
    for share in sorted([*plan_limits.kept(), *refused], key=attrgetter("seen")):
        share.reached = last.get((share.kind, share.resets), share).reached or share.reached
        last[share.kind, share.resets] = share
    return [share for share in last.values() if share.began or share.kind == SPEND]


def block_starts(transcripts: Sequence[Transcript], windows: list[Share]) -> list[float]:
    """When each five-hour window began. An unknown one began at the full hour before the first request outside any."""
    hours, length = {hour for transcript in transcripts for hour in transcript.hours}, WINDOW_SECONDS[FIVE_HOUR]
    real = {window.began for window in windows if window.kind == FIVE_HOUR}
    busy_ends = {began + length for began in real if (began + length) // HOUR_SECONDS * HOUR_SECONDS in hours}
    starts: list[float] = []
    for moment in sorted({*hours, *real, *busy_ends}):
        if moment in real or not starts or moment >= starts[-1] + length:
            starts.append(moment)
    return starts


def by_block(starts: list[float], windows: list[Share]) -> dict[str, BlockUse]:
    found = {block_name(began): BlockUse() for began in starts}
    for window in windows:
        if window.kind == FIVE_HOUR:
            found[block_name(window.began)].used_percent = window.percent
        place = bisect(starts, window.reached)
        if window.reached and place and window.reached < starts[place - 1] + WINDOW_SECONDS[FIVE_HOUR]:
            found[block_name(starts[place - 1])].limit_reached = name(window)
    return found
