"""How a call went, parsed from its result. Only counts, names and ids leave a tool's output, and never a sentence."""

import re
from collections import Counter
from collections.abc import Callable

from zenify.core import text
from zenify.host.transcript.events import Result

END_CHARS = 6_000  # of each end of an output
SHOWN_NAMES = 4

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_EXIT = re.compile(r"(?:Error: )?Exit code (\d{1,3})\b")
_COUNT = re.compile(
    r"(?<![\w.:-])(\d{1,7}) (pass(?:ed|ing)|fail(?:ed|ing|ures?)|errors?|issues?|problems?|(?:doc)?tests?|examples?)\b"
)
_GO_PACKAGE = re.compile(r"^(ok|FAIL)\s+\S+\s+[\d(\[]", re.MULTILINE)
_FAILING = re.compile(
    r"^\s*(?:--- FAIL: |FAILED |(?:FAIL|ERROR): |FAIL +(?=\S+\.\w+\s)|test (?=\S+ \.\.\. FAILED))([\w./:-]{3,100})",
    re.MULTILINE,
)
_ERROR_PLACE = re.compile(r"^\s*(?:--> )?(?:[\w./-]*/)?([\w.-]{1,60}\.[a-z]{1,4})[:(](\d{1,6})[:,]\d", re.MULTILINE)
_ERROR_CLASS = re.compile(r"^(?:E +)?(?:\w+\.)*([A-Z]\w{2,40}(?:Error|Exception))\b|^(panic):", re.MULTILINE)
_TROUBLE = re.compile(r"\b(?:error|fail(?:ed|ure)?|fatal|panic|denied|not found)\b", re.IGNORECASE)
_COMMIT = re.compile(r"^\[([\w./-]{1,80})(?: \(root-commit\))? ([0-9a-f]{7,12})\]", re.MULTILINE)
_PUSH = re.compile(
    r"^ [ +*!] ?(?:\[(new branch|new tag|(?:remote )?rejected)\]|\w+\.\.\.?\w+) +\S+ -> ([\w./-]{1,80})", re.M
)
_CHANGED = re.compile(r"^(?:\t(?:modified|new file|deleted): +|[ MAD][MD] |[MAD]  |\?\? )([\w./-]{1,120})$", re.M)
_UNTRACKED = re.compile(r"^\t([\w./-]{1,120})$", re.MULTILINE)
_DIFF_SIZE = re.compile(r"^ (\d{1,6} files? changed(?:, \d{1,9} (?:inser|dele)tions?\([+-]\))*)", re.MULTILINE)
_ADDRESS = re.compile(r"https://[\w.-]{1,60}/(?:[\w.-]{1,40}/){1,4}(?:pull|issues|merge_requests)/\d{1,9}\b")
_TICKET = re.compile(r'"(?:identifier|key|number)": ?"?([A-Z]{2,8}-\d{1,7}|\d{1,9})\b')


def status(result: Result | None) -> str:
    """Empty if the call went well."""
    if result is None:
        return "no result"
    if result.declined:
        return "declined by the user"
    code = _EXIT.match(result.text)
    return "" if not result.failed else f"exit {code[1]}" if code else "failed"


def of_check(output: str) -> list[str]:
    """Counts of tests, the names of those that fail, and where errors are."""
    counts = {noun: f"{count} {noun}" for count, noun in _COUNT.findall(output)}  # a summary comes last
    packages = Counter(_GO_PACKAGE.findall(output))
    found = [*counts.values(), *(f"{text.plural(count, 'package')} {verdict}" for verdict, count in packages.items())]
    if passes := output.count("--- PASS: "):
        found.insert(0, f"{passes} passed")
    if failing := _FAILING.findall(output):
        return [*found, f"failing: {_names(failing)}"]
    places = [f"{name}:{line}" for name, line in _ERROR_PLACE.findall(output)]
    return [*found, *of_script(output), *([f"see {_names(places)}"] if places and _TROUBLE.search(output) else [])]


def of_script(output: str) -> list[str]:
    return ["".join(names) for names in _ERROR_CLASS.findall(output)[-1:]]


def of_effect(output: str) -> list[str]:
    """Commits, pushes, and what was created somewhere else."""
    found = [f"commit {commit} on {branch}" for branch, commit in _COMMIT.findall(output)[-SHOWN_NAMES:]]
    for how, branch in _PUSH.findall(f"\n{output}".partition("\nTo ")[2])[-SHOWN_NAMES:]:
        found.append(f"push to {branch} rejected" if "rejected" in how else f"pushed {branch}")
    created = (_TICKET.findall(output) or _ADDRESS.findall(output))[:1]
    return [*found, *created] or of_script(output)


def quiet_commit(result: Result, subject: str) -> str:
    """`git commit -q` prints nothing, but a `git log` after it may show the commit."""
    found = re.search(rf"^([0-9a-f]{{7,12}}) {re.escape(subject)}", result.text[-END_CHARS:], re.MULTILINE)
    return f"commit {found[1]}" if found and not result.failed else ""


def of_git_state(output: str) -> list[str]:
    if "nothing to commit, working tree clean" in output:
        return ["nothing to commit"]
    changed = _CHANGED.findall(output) + _UNTRACKED.findall(output.partition("\nUntracked files:")[2])
    return [*([f"uncommitted: {_names(changed)}"] if changed else []), *_DIFF_SIZE.findall(output)[-1:]]


def parsed(result: Result, parsers: list[Callable[[str], list[str]]]) -> list[str]:
    words = result.text
    output = _COLOUR.sub("", words if len(words) <= 2 * END_CHARS else f"{words[:END_CHARS]}\n{words[-END_CHARS:]}")
    return list(dict.fromkeys([fact for parse in parsers for fact in parse(output)]))


def shows_trouble(result: Result) -> bool:
    return bool(_TROUBLE.search(result.text[-END_CHARS:]))


def _names(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - SHOWN_NAMES} more" if distinct[SHOWN_NAMES:] else ""
    return " ".join(distinct[:SHOWN_NAMES]) + more
