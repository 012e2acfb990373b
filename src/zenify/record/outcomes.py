"""How a call went, parsed from its result. Only counts, names and ids leave a tool's output, and never a sentence."""

import re
from collections import Counter

from zenify.core import text
from zenify.host.transcript import authorship
from zenify.host.transcript.events import Result
from zenify.record.shell import ShellCommand

END_CHARS = 6_000  # of each end of an output
SHOWN_NAMES = 4
REFUSALS = {authorship.DECLINED: "declined by the user", authorship.DENIED: "denied by a rule or a hook"}

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_EXIT = re.compile(r"(?:Error: )?Exit code (\d{1,3})\b")
_COUNT = re.compile(
    r"(?<![\w.:-])(\d{1,7}) (pass(?:ed|ing)|fail(?:ed|ing|ures?)|errors?|issues?|problems?|(?:doc)?tests?|examples?)"
    r"(?![\w/-])"
)
_GO_PACKAGE = re.compile(r"^(ok|FAIL)\s+\S+\s+[\d(\[]", re.MULTILINE)
_FAILING = re.compile(
    r"^\s*(?:--- FAIL: |FAILED |(?:FAIL|ERROR): |FAIL +(?=\S+\.\w+\s)|test (?=\S+ \.\.\. FAILED))([\w./:-]{3,100})",
    re.MULTILINE,
)
_ERROR_PLACE = re.compile(
    r"^ *(?:--> )?(?:[\w./-]*/)?([\w.-]{1,60}\.[a-z]{1,4})[:(](\d{1,6})[:,]\d(?!.*(?:warning|note):)", re.MULTILINE
)
_ERROR_CLASS = re.compile(r"^(?:E +)?(?:\w+\.)*([A-Z]\w{2,40}(?:Error|Exception))\b|^(panic):", re.MULTILINE)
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
    """Why the call has no output, if it has none."""
    return "no result" if result is None else REFUSALS.get(result.refusal, "")


def of_tool(result: Result) -> str:
    """A result that only lacks the error flag may still report an error, so it is not called done."""
    named = (_TICKET.findall(output := _ends(result)) or _ADDRESS.findall(output))[:1]
    return "failed" if result.failed else "".join([f"its result names {name}" for name in named])


def of_command(result: Result, command: ShellCommand) -> str:
    output, code = _ends(result), _EXIT.match(result.text)
    facts = [f"exit {code[1]}" if code else "failed"] if result.failed else []
    if not command.only_looks:
        facts += created(result) or _quiet_commit(output, command.commit_message.partition("\n")[0])
        facts += _of_check(output)
    if "git status" in command.bare or "--stat" in command.bare:
        facts += _of_git_state(output)
    is_unflagged = result.record.flag("interrupted") or result.record.text("returnCodeInterpretation")
    return ", ".join(facts) or ("" if command.only_looks or command.hides_status or is_unflagged else "exit 0")


def created(result: Result) -> list[str]:
    """Commits, pushes, and the address of a pull request or an issue."""
    output = _ends(result)
    found = [f"commit {commit} on {branch}" for branch, commit in _COMMIT.findall(output)[-SHOWN_NAMES:]]
    for how, branch in _PUSH.findall(f"\n{output}".partition("\nTo ")[2])[-SHOWN_NAMES:]:
        found.append(f"push to {branch} rejected" if "rejected" in how else f"pushed {branch}")
    return [*found, *filter(_ADDRESS.fullmatch, output.rstrip().split("\n")[-SHOWN_NAMES:])]


def _quiet_commit(output: str, subject: str) -> list[str]:
    """`git commit -q` prints nothing, but a `git log` after it may show the commit."""
    found = subject and re.search(rf"^([0-9a-f]{{7,12}}) {re.escape(subject)}", output, re.MULTILINE)
    return [f"commit {found[1]}"] if found else []


def _of_check(output: str) -> list[str]:
    """Counts of tests, the names of those that fail, and where errors are."""
    counts = {noun: f"{count} {noun}" for count, noun in _COUNT.findall(output)}  # a summary comes last
    packages = Counter(_GO_PACKAGE.findall(output))
    found = [*counts.values(), *(f"{text.plural(count, 'package')} {verdict}" for verdict, count in packages.items())]
    if passes := output.count("--- PASS: "):
        found.insert(0, f"{passes} passed")
    if failing := _FAILING.findall(output):
        return [*found, f"failing: {_names(failing)}"]
    found += map("".join, _ERROR_CLASS.findall(output)[-1:])
    places = [f"{name}:{line}" for name, line in _ERROR_PLACE.findall(output)]
    return [*found, f"see {_names(places)}"] if places else found


def _of_git_state(output: str) -> list[str]:
    if "nothing to commit, working tree clean" in output:
        return ["nothing to commit"]
    changed = _CHANGED.findall(output) + _UNTRACKED.findall(output.partition("\nUntracked files:")[2])
    return [*([f"uncommitted: {_names(changed)}"] if changed else []), *_DIFF_SIZE.findall(output)[-1:]]


def _ends(result: Result) -> str:
    words = result.text
    return _COLOUR.sub("", words if len(words) <= 2 * END_CHARS else f"{words[:END_CHARS]}\n{words[-END_CHARS:]}")


def _names(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - SHOWN_NAMES} more" if distinct[SHOWN_NAMES:] else ""
    return " ".join(distinct[:SHOWN_NAMES]) + more
