"""Matching globs that may have come with a clone. One such as `+(a|aa)b` could take years, so time is limited."""

import time
from pathlib import Path

import regex
from wcmatch import glob
from wcmatch._wcparse import PatternLimitException

FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.EXTGLOB | glob.CASE

# Translating a glob cannot be interrupted, and each bracket that is left open doubles its time.
MAX_CHARS = 1024
MAX_BRACKETS = 12
MAX_EXPANSIONS = 256  # the most patterns that a glob's braces may expand to
MAX_TRANSLATED_CHARS = 100_000

MATCH_SECONDS = 0.1  # processor time; an ordinary match takes microseconds
TOTAL_SECONDS = 2


def finds(pattern: str, folder: Path) -> bool:
    """Whether anything in a folder matches a rule's path. As in .gitignore, a bare name matches at any depth."""
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.MATCHBASE
    try:
        return any(glob.iglob(pattern.lstrip("/"), flags=flags, root_dir=folder, limit=MAX_EXPANSIONS))
    except PatternLimitException:
        return False


class Matcher:
    """A glob that is too slow is refused, and from then on matches nothing."""

    def __init__(self) -> None:
        self.refused: dict[str, None] = {}
        self._compiled: dict[str, list[regex.Pattern[str]]] = {}
        self._seconds = 0.0

    def matches(self, path: str, pattern: str) -> bool:
        if pattern in self.refused:
            return False
        started = time.process_time()
        try:
            for compiled in self._compile(pattern):
                if self._seconds + time.process_time() - started > TOTAL_SECONDS:
                    raise TimeoutError
                if compiled.fullmatch(path, timeout=MATCH_SECONDS):
                    return True
        except (TimeoutError, PatternLimitException, RecursionError, regex.error):
            self.refused[pattern] = None
        finally:
            self._seconds += time.process_time() - started
        return False

    def _compile(self, pattern: str) -> list[regex.Pattern[str]]:
        if pattern not in self._compiled:
            brackets = pattern.count("(") + pattern.count("{")
            if len(pattern) > MAX_CHARS or brackets > MAX_BRACKETS or self._seconds > TOTAL_SECONDS:
                raise TimeoutError
            translated, _ = glob.translate(pattern, flags=FLAGS, limit=MAX_EXPANSIONS)
            if sum(map(len, translated)) > MAX_TRANSLATED_CHARS:
                raise TimeoutError
            self._compiled[pattern] = list(map(regex.compile, translated))
        return self._compiled[pattern]
