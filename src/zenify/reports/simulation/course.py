"""A thread laid out for replay: each request with what reached the context just before it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from zenify.core import tokens
from zenify.core.prices import Rates
from zenify.fold import objections
from zenify.history.model import Request, SizedResult
from zenify.history.selection import CountedWork
from zenify.host import limits, tools
from zenify.host.settings.setup import CLOUD_IDS
from zenify.reports.simulation import caching


class Step(Struct, gc=False):
    """A request, with the results that reached the context just before it."""

    request: Request
    previous: Request  # the first is its own
    rates: Rates | None
    results: Sequence[SizedResult] = ()
    result_bytes: int = 0  # as the meter counts them
    round_tokens: int = 0  # those results, and the reply that called for them
    skill_tokens: int = 0  # the skills invoked so far, as a restart would restore them
    changes_files: bool = False
    commits: bool = False
    file_results: Sequence[SizedResult] = ()  # those of reads and edits


class Course:
    """A thread for as long as it is being replayed. Its sizes let a policy skip one that it would leave as it is."""

    def __init__(self, work: CountedWork, keeps_prefix: bool) -> None:
        self.work, self.thread = work, work.thread
        self.peak_tokens = max([request.context for request in work.thread.requests])
        self.cache_seconds = caching.life_seconds(work.thread)
        self.keeps_prefix = keeps_prefix and not work.thread.requests[0].id.startswith(CLOUD_IDS)

    @cached_property
    def steps(self) -> list[Step]:
        requests, skill_chars, skill_tokens = self.thread.requests, 0, 0
        steps = list(map(Step, requests, [requests[0], *requests], self.work.rates))
        for step in steps:
            if step.request.after_compaction:  # it restores them, so they are counted again
                skill_chars = min(step.request.skill_chars, limits.RESTORED_SKILLS_CHARS)
                skill_tokens = tokens.of_text(skill_chars)
            elif step.request.skill_chars:
                skill_chars += min(step.request.skill_chars, limits.RESTORED_SKILL_CHARS)
                skill_tokens = tokens.of_text(min(skill_chars, limits.RESTORED_SKILLS_CHARS))
            step.round_tokens, step.skill_tokens = step.previous.output, skill_tokens
        for place, arrived in groupby(self.thread.results, attrgetter("entered")):
            if 0 < place < len(steps):
                self._add_results(steps[place], list(arrived))
        return steps

    def _add_results(self, step: Step, results: list[SizedResult]) -> None:
        step.results = results
        for result in results:
            step.round_tokens += result.tokens
            step.result_bytes += result.text_bytes + round(result.media_tokens * tokens.CHARS_PER_TOKEN)
            step.commits |= result.commits and not result.failed
            if result.tool in tools.FILE_TOOLS:
                step.file_results = [*step.file_results, result]
                is_edit = result.tool in tools.EDIT_TOOLS and not result.failed
                step.changes_files |= is_edit and objections.is_progress(result.target, self.work.project)

    @cached_property
    def result_bytes(self) -> int:
        return sum([step.result_bytes for step in self.steps])

    @cached_property
    def longest_pause_seconds(self) -> float:
        return max([step.request.time - step.previous.time for step in self.steps])
