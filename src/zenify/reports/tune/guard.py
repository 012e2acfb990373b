"""The images that the guard denied, or would have, and the history as it would have been had they passed."""

import math

from msgspec import structs

from zenify.core import policy
from zenify.core.config import Config
from zenify.history.model import SizedResult
from zenify.history.selection import CountedWork

KEY = "guard.image_tokens"
STEP_TOKENS = 500  # limits are tried at multiples of this
RETRY_REQUESTS = 3  # an image that arrives within this many of a denial is the denied one, or its smaller copy


def denied_tokens(works: list[CountedWork], config: Config) -> list[int]:
    """The cost of each image that this configuration keeps out."""
    found = []
    for work in works:
        for result in work.thread.results:
            if not (result.denied_image_tokens or result.image_file_bytes) or not _is_counted(result, work):
                continue
            if result.denied_image_tokens > config.number(KEY):
                found.append(result.denied_image_tokens)
            elif policy.denies_image(result.image_file_bytes, work.thread.subagent, config, result.media_tokens):
                found.append(result.media_tokens)
    return found


def _is_counted(result: SizedResult, work: CountedWork) -> bool:
    return result.tool == "Read" and 0 < result.entered < len(work.rates) and bool(work.rates[result.entered])


def limits(denied: list[int]) -> list[int]:
    return sorted({math.ceil(tokens / STEP_TOKENS) * STEP_TOKENS for tokens in denied})


def passing(work: CountedWork, limit_tokens: int) -> CountedWork:
    """Real denials taken back: the request that answered each is spared, and the image is carried from there on.

    Writing it to the cache is not charged, since whoever looked at it after the denial paid that too.
    """
    thread = work.thread
    denials = [one for one in thread.results if 0 < one.denied_image_tokens <= limit_tokens and _is_counted(one, work)]
    if not denials:
        return work
    requests, rates = list(thread.requests), list(work.rates)
    for denial in denials:
        start = denial.entered
        if start + 1 == len(requests):  # the last request had to be made anyway
            continue
        rates[start] = None
        copies = [one.media_tokens for one in thread.results if start < one.entered <= start + RETRY_REQUESTS]
        added = max(denial.denied_image_tokens - max(copies, default=0), 0)
        for place in range(start + 1, len(requests)):
            request = requests[place]
            if request.after_compaction:
                break
            counts = {"context": request.context + added, "cache_read": request.cache_read + added}
            requests[place] = structs.replace(request, **counts)
    return work._replace(thread=structs.replace(thread, requests=requests), rates=rates)
