"""What zenify's policy, or one of the host's own settings, would have done at each request of a history."""

from collections import deque
from collections.abc import Callable, Iterable

from msgspec import structs

from zenify.core import policy
from zenify.core.config import Config
from zenify.history.model import SizedResult, Thread
from zenify.host import tools
from zenify.host.transcript import calls
from zenify.reports.simulation import restarts
from zenify.reports.simulation.course import Course
from zenify.reports.simulation.replica import SHORT_REPLY_TOKENS, Replica, TotalsChange

Cut = Callable[[SizedResult, Thread], float | None]  # the share of a result that is kept, or None if it passes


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
    return lambda result, _: most / result.chars if result.chars > most and result.tool in calls.SHELL_TOOLS else None


def read_cap(most: int) -> Cut:
    def cut(result: SizedResult, _: Thread) -> float | None:
        over = result.tokens > most and result.tool == "Read" and not result.media_tokens
        return most / result.tokens if over else None

    return cut


Cuts = dict[int, list[tuple[SizedResult, float]]]  # by the place of the request that they entered


def cuts_of(course: Course, cut: Cut) -> Cuts:
    cuts: Cuts = {}
    thread = course.work.thread
    for result in thread.results:
        if (kept := cut(result, thread)) is not None and result.entered:
            cuts.setdefault(result.entered, []).append((result, kept))
    return cuts


def find_cuts(courses: Iterable[Course], cut: Cut) -> list[Cuts]:
    return [cuts_of(course, cut) for course in courses]


def play_one(course: Course, cuts: Cuts, restart: restarts.Restarts | None, change: TotalsChange) -> None:
    """Add to `change` what these cuts and this way of restarting would have done to one thread."""
    replica = Replica(course.work, change)
    steps = _walk(course, cuts, replica)
    added = sum(map(len, cuts.values())) * (restarts.HOOK_LINE_TOKENS + SHORT_REPLY_TOKENS)
    if restart:
        restart(structs.replace(course, peak_tokens=course.peak_tokens + added) if added else course, replica, steps)
    if cuts:  # the policy may have had no reason to look at this thread
        deque(steps, maxlen=0)


def play(courses: Iterable[Course], cuts: list[Cuts] | None, restart: restarts.Restarts | None) -> TotalsChange:
    change = TotalsChange()
    for number, course in enumerate(courses):
        play_one(course, cuts[number] if cuts else {}, restart, change)
    return change


def with_cuts(courses: Iterable[Course], cut: Cut | None, restart: restarts.Restarts | None) -> TotalsChange:
    """Like `play`, but it finds the cuts in the same pass."""
    change = TotalsChange()
    for course in courses:
        play_one(course, cuts_of(course, cut) if cut else {}, restart, change)
    return change


def with_zenify(courses: Iterable[Course], denials: list[Cuts], config: Config) -> TotalsChange:
    return play(courses, denials, restarts.asking(config))


def with_cap(courses: Iterable[Course], cut: Cut) -> TotalsChange:
    return with_cuts(courses, cut, None)


def _walk(course: Course, cuts: Cuts, replica: Replica) -> restarts.Steps:
    """Each step and the bytes cut from it, at the moment when its results are in and its request is not yet sent."""
    for place, step in enumerate(course.steps):
        replica.begin(step.request, step.rates)
        cut_bytes = _cut(cuts[place], replica) if place in cuts and step.rates else 0
        if step.file_results:
            for result in step.file_results:
                if result.tool == "Read":
                    replica.read(result.target, result.tokens)
                elif replica.forgotten:
                    replica.edit(result.target)
        yield step, cut_bytes
        if replica.shift or replica.just_restarted:
            replica.send()


def _cut(cuts: list[tuple[SizedResult, float]], replica: Replica) -> int:
    """Cut these results, and return the bytes removed.

    Each cut costs a line that says so, and one more request to get the part that is kept.
    """
    replica.shrink(sum(round(result.tokens * (1 - kept)) for result, kept in cuts))
    for _ in cuts:
        replica.change.cuts += 1
        replica.grow(restarts.HOOK_LINE_TOKENS)
        replica.add_request()
    return sum(round(result.text_bytes * (1 - kept)) for result, kept in cuts)
