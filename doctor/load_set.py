"""The load set, with each reason why a file does not load as a finding."""

from collections.abc import Sequence
from pathlib import Path

from zenify.core import text
from zenify.doctor import obstacles
from zenify.doctor.findings import Finding
from zenify.host.instructions import load_set
from zenify.host.instructions.load_set import Loaded, LoadSet, Obstacle
from zenify.host.settings.setup import Setup

__all__ = ["LoadSet", "Loaded", "find", "refused_globs"]

QUOTED_CHARS = 60


def find(setup: Setup) -> LoadSet[Finding]:
    files, rules, met, memory_index = load_set.find(setup)
    return LoadSet(files, rules, list(dict.fromkeys(map(_finding, met))), memory_index)


def refused_globs(file: Path, globs: Sequence[str]) -> Finding:
    others = f" and {len(globs) - 1:,} more" if globs[1:] else ""
    message = f"has a glob that takes too long to match, so it was not applied: {text.shorten(globs[0], QUOTED_CHARS)}"
    return Finding("warn", message + others, file, "Write it with fewer wildcards and groups.", len(globs), 0, "globs")


def _finding(obstacle: Obstacle) -> Finding:
    cause, path, importer, error, patterns = obstacle
    if error:
        return obstacles.unreadable(path, error)
    if patterns:
        return refused_globs(path, patterns)
    if cause == "too many":
        return obstacles.too_many(path, load_set.MAX_RULE_ENTRIES)
    if cause in ("outside", "loop"):
        return obstacles.outside(path) if cause == "outside" else obstacles.folder_loop(path)
    of_imports = {
        "missing": obstacles.missing,
        "cycle": obstacles.cycle,
        "too deep": obstacles.too_deep,
        "not text": obstacles.not_text,
    }
    return of_imports[cause](path, importer)
