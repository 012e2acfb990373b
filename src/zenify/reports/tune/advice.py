"""What only the user can change, each with the most that it could have saved."""

from collections.abc import Callable, Iterator
from itertools import starmap
from pathlib import Path

from msgspec import Struct

from zenify.core import text
from zenify.history.selection import PER_MILLION, CountedWork, prefix_token_usd
from zenify.host.instructions import load_set, weights
from zenify.host.settings.setup import Setup
from zenify.reports.cost import habits
from zenify.reports.simulation import sizes

LISTED = 3  # how many rules are named, and how many sections
LEAST_CHARS = 1_000  # a shorter part is not worth anyone's editing


class Advice(Struct):
    name: str
    subject: str
    tokens: int  # carried tokens; for idle rebuilds, the tokens written again
    usd: float
    remedy: str


def find(works: list[CountedWork], setup: Setup, in_plugins: list[sizes.Unused]) -> list[Advice]:
    found = [*_instructions(works, setup), *_plugins(works, in_plugins), *_idling(works), *_task_list(works)]
    return [advice for advice in found if advice.tokens]


def _carried(works: list[CountedWork], chars: Callable[[CountedWork], int]) -> tuple[int, float]:
    """The tokens and dollars of so many characters in each thread's prefix."""
    tokens, usd = 0, 0.0
    for work in works:
        if size := sizes.as_tokens(chars(work), work.thread):
            tokens += size * len(counted := work.counted())
            usd += size * sum(starmap(prefix_token_usd, counted))
    return tokens, usd


def _instructions(works: list[CountedWork], setup: Setup) -> Iterator[Advice]:
    files = load_set.find(setup).files
    personal = {file.path for file in files if file.scope == "user"}

    def figures(parts: list[weights.InstructionPart]) -> tuple[int, float]:
        def chars(work: CountedWork) -> int:
            """Where the host did not record what it loaded, this folder's sessions loaded what it would today."""
            if recorded := work.thread.instruction_files:
                return sum(min(len(part.text), recorded.get(str(part.path), 0)) for part in parts)
            is_here = Path(work.project).is_relative_to(setup.folder) or Path(work.project) == setup.project
            return sum(len(part.text) for part in parts if is_here or part.path in personal)

        return _carried(works, chars)

    rules = weights.scopable_rules(files)
    if sum(len(rule.text) for rule in rules) >= LEAST_CHARS:
        largest = ", ".join(_shown(rule.path, setup) for rule in rules[:LISTED])
        largest += ", …" if len(rules) > LISTED else ""
        size = text.size(sum(rule.bytes for rule in rules))
        subject = f"{text.plural(len(rules), 'always-loaded rule')} ({size}): {largest}"
        yield Advice("rules", subject, *figures(rules), "Give each rule `paths:`, and it loads only with those files.")
    for part in weights.heaviest_sections(files)[:LISTED]:
        if len(part.text) >= LEAST_CHARS:
            heading = f' "{text.shorten(part.heading, 40)}"' if part.heading else ""
            subject = f"{_shown(part.path, setup)}:{part.line}{heading} ({text.size(part.bytes)})"
            remedy = "Move a section that few sessions need into a skill, or a file that is read when needed."
            yield Advice("section", subject, *figures([part]), remedy)


def _shown(path: Path, setup: Setup) -> str:
    return str(path.relative_to(setup.folder) if path.is_relative_to(setup.folder) else path)


def _plugins(works: list[CountedWork], skills: list[sizes.Unused]) -> Iterator[Advice]:
    if skills:
        plugins = ", ".join(sorted({skill.name.partition(":")[0] for skill in skills}))
        figures = _carried(works, lambda work: sizes.saved_chars(work.thread, skills))
        remedy = "`/plugin` disables a whole plugin. Where zenify's mod runs, tune offers to shorten single skills."
        yield Advice("plugin_skills", f"{text.plural(len(skills), 'unused skill')} of {plugins}", *figures, remedy)


def _idling(works: list[CountedWork]) -> Iterator[Advice]:
    seen = habits.HabitsTally(works).habits
    subject = f"{text.plural(seen.cache_rebuilds, 'cache rebuild')} after idling"
    remedy = "Clear before a long break. Auto keeps the cache warm through a short one, and folds after a long one."
    yield Advice("idle_rebuilds", subject, seen.cache_rebuild_tokens, seen.cache_rebuild_usd, remedy)


def _task_list(works: list[CountedWork]) -> Iterator[Advice]:
    """Advice on requests that only update the task list.

    Only their cache reads count as saved, since what they wrote to the cache, the next request would have written.
    """
    lone = [(request, rates) for work in works for request, rates in work.counted() if request.only_task_list]
    usd = sum(request.context * rates.cache_read for request, rates in lone) * PER_MILLION
    subject = f"{text.plural(len(lone), 'request')} that only updated the task list"
    remedy = "Ask in CLAUDE.md for task-list updates to be sent together with other calls."
    yield Advice("task_list", subject, sum(request.context for request, _ in lone), usd, remedy)
