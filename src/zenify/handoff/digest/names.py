"""The names that the work is likely to need next: identifiers, file names and hashes, ranked by how recent they are."""

import os
import re
from collections.abc import Iterator
from functools import cache

from zenify.core.host.transcript.events import Call, Event, Prompt, Reply, Result
from zenify.handoff.work import Work

RESULT_WEIGHT = 0.35  # a name that the agent used is likelier to be used again than one that it only saw
AGE_OFFSET_REQUESTS = 3
LENGTH_POWER = 0.5  # a long name takes the room of several, but is harder to guess
SCANNED_CHARS = 800_000  # from the newest back; older mentions weigh next to nothing
TEXT_CHARS = 60_000  # of one input or result
LEAST_NAME_CHARS = 5
MAX_NAME_CHARS = 60  # a longer one could be a sentence in disguise

_WORD = re.compile(r"\w[\w.-]*\w", re.ASCII)
_FILE = re.compile(r"[A-Za-z_][\w-]+(?:\.(?:test|spec|d|config))?\.[a-z]{1,4}")
_DISTINCTIVE = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]|[A-Z]{2}[a-z]{2}|[A-Za-z]-[^\W_]|[A-Za-z][0-9]|^_[a-z]")
# Keys and tokens, a sentence in hyphens, and the host's own words in its errors.
_UNSAFE = re.compile(
    r"^(?:gh[pousr]_|github_pat_|glpat-|sk[-_]|[pr]k_live|xox[a-z]-|A[KS]IA|AIza|eyJ|hf_|npm_)"
    r"|^(?=.{20})(?=.*[A-Z])(?:\D*\d+[A-Za-z]){4}|(?:-[A-Za-z]{2,}){5}|^(?:tool_use_error|(?:old|new)_string)$"
)


def found_in(words: str) -> set[str]:
    return set().union(*map(_in_word, set(_WORD.findall(words))))


@cache
def _in_word(word: str) -> tuple[str, ...]:
    names = [word] if _FILE.fullmatch(word) else filter(_DISTINCTIVE.search, word.split("."))
    return tuple([one for one in names if LEAST_NAME_CHARS <= len(one) <= MAX_NAME_CHARS and not _UNSAFE.search(one)])


def ranked(work: Work) -> list[tuple[str, str]]:
    """Each name, the likeliest first, with the file that it was most used in, if any."""
    scores: dict[str, float] = {}
    homes: dict[str, tuple[float, str]] = {}
    for weight, words, path in _mentions(work):
        for name in found_in(words):
            scores[name] = scores.get(name, 0) + weight
            if path and weight > homes.get(name, (0, ""))[0]:
                homes[name] = weight, path
    order = sorted(scores, key=lambda name: (-scores[name] / len(name) ** LENGTH_POWER, name))
    return [(name, homes.get(name, (0, ""))[1]) for name in order]


def _mentions(work: Work) -> Iterator[tuple[float, str, str]]:
    paths = {call.call_id: call.input.text("file_path") for call in work.calls}
    age, key, left = 0, "", SCANNED_CHARS
    for event in reversed(work.events):
        if type(event) is Reply and event.key != key:
            age, key = age + 1, event.key
        if words := _text_of(event)[:TEXT_CHARS]:
            weight = (RESULT_WEIGHT if type(event) is Result else 1) / (age + AGE_OFFSET_REQUESTS)
            yield weight, words, paths.get(event.call_id, "") if isinstance(event, Call | Result) else ""
            if (left := left - len(words)) < 0:
                return


def _text_of(event: Event) -> str:
    if type(event) is Call:
        return "\n".join([os.path.basename(value) if key == "file_path" else value for key, value in event.fields])
    return event.text if isinstance(event, Prompt | Reply | Result) else ""
