"""Proposes letting more images past the read-guard, where its denials cost more than they saved."""

import math
from collections.abc import Iterator
from functools import partial

from msgspec import structs

from zenify.core import policy, text
from zenify.core.config import Config
from zenify.history.model import SizedResult
from zenify.history.selection import CountedWork
from zenify.install import wiring
from zenify.reports.simulation.scenarios import Scenario, varied
from zenify.reports.tune import tuned
from zenify.reports.tune.outlook import overriding
from zenify.reports.tune.proposal import Offer, Proposal
from zenify.reports.tune.tuner import Tuner

NAME = "guard"
KEY = "guard.image_tokens"
STEP_TOKENS = 500  # limits are tried at multiples of this
RETRY_REQUESTS = 3  # an image that arrives within this many of a denial is the denied one, or its smaller copy


def propose(tuner: Tuner) -> Offer:
    is_guarded = tuner.outlook.hooks_run and tuner.config.flag("guard.enabled")
    denied = [tokens for work in tuner.works if is_guarded for tokens in _denied_tokens(work, tuner.config)]
    if denied and (source := overriding(tuner.config, KEY)):
        return Offer(None, [f"{KEY} is left alone: {source} sets it, which overrides your own file."])
    limits = sorted({math.ceil(tokens / STEP_TOKENS) * STEP_TOKENS for tokens in denied})
    tried = (_of_limit(limit, denied, tuner) for limit in limits)
    return Offer(max(tried, key=lambda proposal: proposal.figures.saving(tuner.measure), default=None))


def _of_limit(limit_tokens: int, denied: list[int], tuner: Tuner) -> Proposal:
    def adjust(scenario: Scenario) -> Scenario:
        config = varied(scenario.config, KEY, limit_tokens)
        return scenario._replace(config=config).changed_by(partial(_passing, limit_tokens))

    passed = text.plural(sum(tokens <= limit_tokens for tokens in denied), "image")
    return Proposal(
        NAME,
        tuner.compare(adjust(tuner.present)),
        change=f"let images of up to {limit_tokens:,} tokens past the read-guard",
        inconvenience=f"{passed} would have entered the context at full size, with no denial",
        command=f"{wiring.command_line()} config set {KEY} {limit_tokens}",
        adjust=adjust,
        apply=partial(tuned.change_config, KEY, limit_tokens),
        facts={"image_tokens": limit_tokens},
    )


def _denied_tokens(work: CountedWork, config: Config) -> Iterator[int]:
    """The cost of each image that this configuration keeps out."""
    for result in _images(work):
        if result.denied_image_tokens > config.number(KEY):
            yield result.denied_image_tokens
        elif policy.denies_image(result.image_file_bytes, work.thread.subagent, config, result.media_tokens):
            yield result.media_tokens


def _images(work: CountedWork) -> list[SizedResult]:
    """The reads of images, denied or not, that a counted request held."""
    found = (result for result in work.thread.results if result.denied_image_tokens or result.image_file_bytes)
    return [read for read in found if read.tool == "Read" and read.entered and work.counts(read.entered)]


def _passing(limit_tokens: int, work: CountedWork) -> CountedWork:
    """A thread as it would have gone if images up to `limit_tokens` had not been denied.

    The request that answered each denial is spared, and the image is carried from there on. Writing it to the cache is
    not charged, since whoever looked at it after the denial paid that too.
    """
    thread = work.thread
    if not (denials := [result for result in _images(work) if 0 < result.denied_image_tokens <= limit_tokens]):
        return work
    requests, rates = list(thread.requests), list(work.rates)
    for denial in denials:
        start = denial.entered
        if start + 1 == len(requests):  # the last request had to be made anyway
            continue
        rates[start] = None
        copies = [result.media_tokens for result in thread.results if start < result.entered <= start + RETRY_REQUESTS]
        added = max(denial.denied_image_tokens - max(copies, default=0), 0)
        for place in range(start + 1, len(requests)):
            request = requests[place]
            if request.after_compaction:
                break
            counts = {"context": request.context + added, "cache_read": request.cache_read + added}
            requests[place] = structs.replace(request, **counts)
    return work.with_requests(requests)._replace(rates=rates)
