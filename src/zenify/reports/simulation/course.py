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
from zenify.host import tools
from zenify.host.transcript import calls


class Step(Struct, gc=False):
    """A request, with the results that reached the context just before it."""

    request: Request
    rates: Rates | None
    results: Sequence[SizedResult] = ()
    result_bytes: int = 0  # as the meter counts them
    changes_files: bool = False
    file_results: Sequence[SizedResult] = ()  # those of reads and edits


class Course:
    """A thread for as long as it is being replayed. Its sizes let a policy skip one that it would leave as it is."""

    def __init__(self, work: CountedWork) -> None:
        self.work, self.thread = work, work.thread
        self.peak_tokens = max([request.context for request in work.thread.requests])
        self.caches_for_an_hour = work.thread.caches_for_an_hour()

    @cached_property
    def steps(self) -> list[Step]:
        steps = list(map(Step, self.thread.requests, self.work.rates))
        for place, arrived in groupby(self.thread.results, attrgetter("entered")):
            if 0 < place < len(steps):
                step = steps[place]
                step.results = list(arrived)
                for result in step.results:
                    step.result_bytes += result.text_bytes
                    if result.media_tokens:
                        step.result_bytes += round(result.media_tokens * tokens.CHARS_PER_TOKEN)
                    if result.tool in calls.FILE_TOOLS:
                        step.file_results = [*step.file_results, result]
                        step.changes_files |= result.tool in tools.EDIT_TOOLS and self._is_progress(result)
        return steps

    @cached_property
    def result_bytes(self) -> int:
        return sum([step.result_bytes for step in self.steps])

    def _is_progress(self, edit: SizedResult) -> bool:
        return not edit.failed and objections.is_progress(edit.target, self.work.project)
