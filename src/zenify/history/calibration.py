"""How many tokens each result took.

Two requests' contexts differ by exactly what was added between them. Where that was mostly tool results, the gap
measures them, and all such gaps give the characters per token with which the other results are estimated.
"""

from statistics import median

from msgspec import Struct

from zenify.core import tokens
from zenify.history.model import Request, Thread

CLEAN_SHARE = 0.8  # a gap measures tool results only if they are this share of its characters
CLEAN_CHARS = 500  # below this, the wording around a result outweighs it
SINGLE_SHARE = 0.95  # a gap tests the estimate only if one result is this share of it
OUTLIER_FACTOR = 1.5  # more characters per token than this times the median: something left the context meanwhile
MOST_CHARS_PER_OUTPUT_TOKEN = 12  # a reply longer than this was recorded before its count was complete


class Gap(Struct, gc=False):
    """What was added between two requests."""

    output_counted: bool = False
    reply_chars: int = 0
    only_task_list: bool | None = None  # None until the reply calls a tool
    result_chars: int = 0
    largest_chars: int = 0
    other_chars: int = 0
    has_media: bool = False
    prompt: bool = False
    compaction: bool = False
    rewinds_to: int | None = None  # the place of the first request that the user took back
    output: dict[str, int] = {}  # `reply_chars` by part
    others: dict[str, int] = {}  # `other_chars` by part
    pasted_tokens: int = 0  # images and PDFs in prompts
    kept_chars: int = 0  # the size of the last round, if a restart kept it


class Sample(Struct, gc=False):
    place: int
    chars: int
    tokens: int
    ratio: float
    single: bool


def estimate_unreported(thread: Thread, gaps: list[Gap]) -> None:
    """Where a gateway reported no input, the context is the one before and what was added to it."""
    requests = thread.requests
    added = [gap.other_chars + (gap.kept_chars if gap.compaction else gap.reply_chars) for gap in gaps]
    media = [gap.pasted_tokens for gap in gaps]
    for result in thread.results:
        if not gaps[result.entered].compaction:
            added[result.entered] += result.chars
            media[result.entered] += result.media_tokens
    for place, request in enumerate(requests):
        if request.estimated:
            before = requests[0 if request.after_compaction else place - 1].context if place else 0
            request.context = before + tokens.of_text(added[place], request.model) + media[place]


def measure(thread: Thread, gaps: list[Gap]) -> None:
    """Set the thread's ratio and error, and each result's tokens."""
    samples = _samples(thread, gaps)
    measured: dict[int, float] = {}
    if samples:
        middle = median([sample.ratio for sample in samples])
        kept = [sample for sample in samples if sample.ratio <= middle * OUTLIER_FACTOR]
        ratio = sum([sample.chars for sample in kept]) / sum([sample.tokens for sample in kept])
        errors = [abs(sample.ratio / ratio - 1) for sample in samples if sample.single]
        thread.calibration_gaps, thread.error = len(kept), median(errors) if errors else None
        # Far fewer characters per token than usual means that the host added something it did not record.
        measured = {sample.place: sample.ratio for sample in kept if sample.ratio >= middle / OUTLIER_FACTOR}
    else:
        ratio = tokens.chars_per_token(thread.requests[-1].model)
    thread.chars_per_token = ratio
    for result in thread.results:
        result.tokens = round(result.chars / measured.get(result.entered, ratio)) + result.media_tokens


def _samples(thread: Thread, gaps: list[Gap]) -> list[Sample]:
    for result in thread.results:
        gap = gaps[result.entered]
        gap.result_chars += result.chars
        if result.chars > gap.largest_chars:
            gap.largest_chars = result.chars
        if result.media_tokens:
            gap.has_media = True
    requests = thread.requests
    large = (place for place in range(1, len(requests)) if gaps[place].result_chars > CLEAN_CHARS * CLEAN_SHARE)
    return [found for place in large if (found := _sample(place, gaps[place], requests[place - 1], requests[place]))]


def _sample(place: int, gap: Gap, before: Request, after: Request) -> Sample | None:
    if gap.compaction or gap.has_media or before.model != after.model or before.estimated or after.estimated:
        return None
    chars, added = gap.result_chars + gap.other_chars, after.context - before.context
    if gap.output_counted and gap.reply_chars <= before.output * MOST_CHARS_PER_OUTPUT_TOKEN:
        added -= before.output
    else:
        chars += gap.reply_chars
    if added <= 0 or chars <= CLEAN_CHARS or gap.result_chars < chars * CLEAN_SHARE:
        return None
    return Sample(place, chars, added, chars / added, gap.largest_chars >= chars * SINGLE_SHARE)
