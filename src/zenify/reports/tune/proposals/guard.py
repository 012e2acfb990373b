"""Proposes letting more images past the read-guard, where its denials cost more than they saved."""

import math
from dataclasses import dataclass

from msgspec import structs

from zenify.core import policy, text
from zenify.core.config import Config
from zenify.history.model import SizedResult
from zenify.history.selection import CountedWork
from zenify.install import wiring
from zenify.reports.simulation import sweep
from zenify.reports.tune import tuned
from zenify.reports.tune.outlook import overriding
from zenify.reports.tune.proposal import Proposal
from zenify.reports.tune.tuner import Scenario, Tuner

NAME = "guard"
KEY = "guard.image_tokens"
STEP_TOKENS = 500  # limits are tried at multiples of this
RETRY_REQUESTS = 3  # an image that arrives within this many of a denial is the denied one, or its smaller copy


@dataclass
class GuardProposal(Proposal):
    image_tokens: int

    def adjust(self, scenario: Scenario) -> Scenario:
        return _with_limit(scenario, self.image_tokens)

    def apply(self, dry_run: bool) -> list[str]:
        return tuned.change_config(KEY, self.image_tokens, dry_run)


def propose(tuner: Tuner) -> Proposal | None:
    if overriding(tuner.config, KEY):
        return None
    denied = _denied_images(tuner)
    tried = (_of_limit(limit, denied, tuner) for limit in limits(denied))
    return max(tried, key=lambda proposal: proposal.saving(tuner.measure), default=None)


def obstacles(tuner: Tuner) -> list[str]:
    if (source := overriding(tuner.config, KEY)) and _denied_images(tuner):
        return [f"{KEY} is left alone: {source} sets it, which overrides your own file."]
    return []


def _of_limit(limit_tokens: int, denied: list[int], tuner: Tuner) -> Proposal:
    passed = text.plural(sum(tokens <= limit_tokens for tokens in denied), "image")
    return GuardProposal(
        NAME,
        *tuner.compare(_with_limit(tuner.present, limit_tokens)),
        change=f"let images of up to {limit_tokens:,} tokens past the read-guard",
        inconvenience=f"{passed} would have entered the context at full size, with no denial",
        command=f"{wiring.program()} config set {KEY} {limit_tokens}",
        applicable=True,
        image_tokens=limit_tokens,
    )


def _with_limit(scenario: Scenario, limit_tokens: int) -> Scenario:
    passed = scenario.with_each(lambda work: passing(work, limit_tokens))
    return passed._replace(config=sweep.varied(scenario.config, KEY, limit_tokens))


def _denied_images(tuner: Tuner) -> list[int]:
    is_guarded = tuner.outlook.hooks_run and tuner.config.flag("guard.enabled")
    return denied_tokens(tuner.works, tuner.config) if is_guarded else []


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
    """A thread as it would have gone if images up to `limit_tokens` had not been denied.

    The request that answered each denial is spared, and the image is carried from there on. Writing it to the cache is
    not charged, since whoever looked at it after the denial paid that too.
    """
    thread = work.thread
    denials = [
        result
        for result in thread.results
        if 0 < result.denied_image_tokens <= limit_tokens and _is_counted(result, work)
    ]
    if not denials:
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
    return work._replace(thread=structs.replace(thread, requests=requests), rates=rates)
