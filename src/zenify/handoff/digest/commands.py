"""The commands that build, test or commit, each once, with how it last went."""

import re

from zenify.core.host import tools
from zenify.core.host.transcript.events import Call
from zenify.handoff import quoting, references
from zenify.handoff.work import Work

COMMAND_CHARS = 180
SHOWN = 15
SCANNED_CHARS = 2_000

_STEP = re.compile(
    r"""(?:^|[;&|(]\s*) (?:\w+=\S*\s+|(?:sudo|time|env|timeout\s+\S+)\s+)*+
        (?!(?:grep|rg|cat|ls|sed|awk|find|head|tail|echo|printf|wc|cd|mkdir|rm|cp|mv|diff|test|for|if|zenify)\s)
        (?: git\s+(?:-[cC]\s+\S+\s+)*(?:commit|push|merge|rebase|cherry-pick|tag)\b | gh\s+pr\s+(?:create|merge)\b
          | (?!git\s|gh\s) (?:[^\s;&|"']++\s+){0,3}?[^\s;&|"']*?
            (?<![a-z])(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|tsc|ruff|mypy|pyright|eslint|clippy|c?make
              |ninja|gradlew?|mvnw?|bazel|just|mise|xcodebuild|tests?|build|lint|(?:type)?check|vet|compile|ci)(?![a-z])
        )""",
    re.VERBOSE,
)
_TRIMMING = re.compile(r"(?:\s2>&1)?\s?\|\s?(?:tail|head|grep)\b[^;&]*$")
_COMMIT_MESSAGE = re.compile(r"(?<= commit ).*")
_MESSAGE_WRAPPER = re.compile(r"\$\(cat <<-?'?\w+'?\s+")


def lines(work: Work, room: int) -> list[str]:
    latest: dict[str, str] = {}
    for call in reversed(work.calls):
        if len(latest) < SHOWN and call.tool in tools.SHELL_TOOLS and (command := _step(call, work)):
            plain = _TRIMMING.sub("", command)
            latest.setdefault(_COMMIT_MESSAGE.sub("", plain), _line(call, command, work))
    kept = quoting.fitting([quoting.HEADING.format("Commands, newest first"), *latest.values()], room)
    return kept if kept[1:] else []


def _step(call: Call, work: Work) -> str:
    """On one line, without comments, and only up to where a document or a message begins."""
    script = _MESSAGE_WRAPPER.sub("", call.input.text("command")[:SCANNED_CHARS]).replace("\\\n", " ")
    kept = []
    for line in map(str.strip, script.split("\n")):
        if line and not line.startswith("#"):
            kept.append(" ".join(line.split()))
            if "<<" in line or line.count('"') % 2 or line.count("'") % 2:
                break
    command = "; ".join(kept).removeprefix(f"cd {work.folder} && ").removeprefix(f"cd {work.folder}; ")
    return command if _STEP.search(command) else ""


def _line(call: Call, command: str, work: Work) -> str:
    plain = _TRIMMING.sub("", command)
    if call.call_id not in work.results:
        outcome = "no result"
    elif work.failed(call):
        outcome = "declined by the user" if work.results[call.call_id].declined else "failed"
    else:  # a pipe or a later command hides the exit status, and one in the background has none yet
        step = _STEP.search(command)
        hidden = step and re.search("[;|]", command[step.end() :])
        outcome = "ran" if hidden or call.input.flag("run_in_background") else "ok"
    cut = references.mark(references.of(call)) if len(plain) > COMMAND_CHARS else ""
    result = references.mark(references.of_result(call.call_id))
    return f"- {quoting.one_line(plain, COMMAND_CHARS)}{cut} → {outcome}{result}"
