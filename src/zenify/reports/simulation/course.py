"""A thread laid out for replay: each request with what reached the context just before it."""

import sys
from collections.abc import Iterator, Sequence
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


class Course(Struct):
    work: CountedWork
    steps: list[Step]
    peak_tokens: int
    # With the peak, this lets a policy skip a thread that it would leave as it is.
    result_bytes: int = sys.maxsize


def course(work: CountedWork) -> Course:
    steps = list(map(Step, work.thread.requests, work.rates))
    for place, arrived in groupby(work.thread.results, attrgetter("entered")):
        if 0 < place < len(steps):
            step = steps[place]
            step.results = list(arrived)
            for result in step.results:
                step.result_bytes += result.text_bytes
                if result.media_tokens:
                    step.result_bytes += round(result.media_tokens * tokens.CHARS_PER_TOKEN)
                if result.tool in calls.FILE_TOOLS:
                    step.file_results = [*step.file_results, result]
                    step.changes_files |= result.tool in tools.EDIT_TOOLS and _is_progress(result, work.project)
    peak_tokens = max([request.context for request in work.thread.requests])
    return Course(work, steps, peak_tokens, sum([step.result_bytes for step in steps]))


def _is_progress(edit: SizedResult, project: str) -> bool:
    return not edit.failed and objections.is_progress(edit.target, project)


class Courses:
    """The conversations. The requests that real folds made stay in the totals as they are.

    Each is laid out anew at every pass, since all of a long history's would take hundreds of megabytes.
    """

    def __init__(self, works: list[CountedWork]) -> None:
        self.works = [work for work in works if not work.thread.serves]

    def __len__(self) -> int:
        return len(self.works)

    def __iter__(self) -> Iterator[Course]:
        return (course(work.unpacked()) for work in self.works)
