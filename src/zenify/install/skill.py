"""The skills. Only the user can invoke them, so their descriptions are never loaded."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zenify.core import files, notes_wording
from zenify.host import paths, shell
from zenify.install import plan, undo_log, wiring


class Skill(NamedTuple):
    description: str
    arguments: str  # the arguments of the zenify command whose output comes first; empty for none
    request: str


SKILLS = {
    "znf-where": Skill(
        "Show where this session stands (goal, ledger, files, branch)",
        "where",
        "Above is where the work stands. Tell me in a few lines what is done and what comes next.",
    ),
    "znf-resume": Skill(
        "Bring back the previous session's work after /clear",
        "digest --previous",
        "Above is the record of the previous session. Tell me in a few lines where the work stands. "
        "Then carry on with my words below, if there are any.\n\n$ARGUMENTS",
    ),
    "znf-handoff": Skill(
        "Write down where the work stands, so that /clear carries it over",
        "",
        "I am about to clear this session. Bring the ledger of this work up to date, or start one if there is none: "
        f"{notes_wording.LEDGER}. Start no other work.\n\n"
        "Then name the file on a line of its own, as `Ledger: PATH`, "
        "and tell me that `/clear` now carries the work over.",
    ),
    "znf-trim": Skill(
        "Move what only some tasks need out of CLAUDE.md, into scoped rules and skills",
        "doctor --snapshot",
        """Above is what every session here loads, by zenify's doctor. Make it smaller by moving text; its limits are \
no goal in themselves. Reword, merge and delete nothing: every line, headings included, must end up in some file as it \
is. You may repeat a parent heading, and correct the target of a relative link.
1. Read the files with their line numbers, and look at this repository's folders, rules and skills. Search it for \
tests, scripts and docs that read these files or link to their sections: keep those sections in place, or say in the \
plan what would break. Say too if other tools read a file, as when CLAUDE.md links to AGENTS.md: they will not see \
what moves. Leave MEMORY.md and files outside the repository alone, unless I ask for them.
2. Give each section one place.
   - It stays if nearly every task needs it, or if missing it would do harm: everyday commands, prohibitions.
   - It goes to `.claude/rules/TOPIC.md` if it is about certain files. Start that with front matter whose `paths:` is \
a list of quoted globs that match real files. It then loads once such a file is read. An `@import` in it always loads.
   - It goes to `.claude/skills/TOPIC/SKILL.md` if it is about a kind of task, or is for looking up. Start that with \
front matter whose `description:` says in one sentence when to use it. Only that sentence always loads.
3. Show me the plan as a table of lines, heading, bytes and destination with its globs, and the size that will be \
left. Then stop, and change nothing until I say yes. If there is little to gain, say so instead.
4. After my yes, write the new files first, adding to any that exists, and cut the originals last. Copy line ranges \
by command. The sandbox keeps commands out of `.claude/skills`, so there use your tool for writing files.
5. Run the `--compare` command above, put right what it finds lost or unmatched, and run it again. Tell me its sizes \
before and after, any line that is still lost, and where the copies of my old files are.

$ARGUMENTS""",
    ),
}

SIGNATURE = "---\n# Written by zenify install, and yours to keep once you edit it. {}\n"
IGNORE_ALL = b"*\n"
SHARED_FILE = 0o644


def body(name: str, program: str) -> str:
    """A skill's file, without the lines that open its front matter."""
    skill, permission, run = SKILLS[name], "", ""
    if skill.arguments:
        command = f"{program} {skill.arguments}"
        pattern = re.sub("[()]", "*", command)  # a rule cannot hold a parenthesis, even an escaped one
        # A skill that runs a plain `zenify` is shared, and may reach someone on Windows.
        shells = ("Bash", "PowerShell") if shell.ON_WINDOWS or program == "zenify" else ("Bash",)
        rules = json.dumps([f"{tool}({pattern})" for tool in shells], ensure_ascii=False)
        permission, run = f"allowed-tools: {rules}\n", f"!`{command}`\n\n"
    front = f"description: {skill.description}\ndisable-model-invocation: true\n{permission}"
    return f"{front}---\n{run}{skill.request}\n"


def _signed(rest: str) -> str:
    return SIGNATURE.format(undo_log.fingerprint(rest)[:12]) + rest


def path(scope: str, workspace: Path, name: str) -> Path:
    return paths.settings_file(scope, workspace).parent / "skills" / name / "SKILL.md"


def is_users_own(file: Path) -> bool:
    """Whether a file is there that we did not write, or that has been edited since."""
    data = files.read_if_present(str(file))
    if data is None:
        return file.is_symlink()
    found = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")  # git may have changed the line ends
    return found != _signed(re.sub(r"\A.*\n.*\n", "", found))


def follow_settings(scope: str, workspace: Path) -> dict[str, OSError]:
    """Write the skills if zenify is wired, or else remove them, and return the errors of any that failed.

    The project and local scopes share a folder. If both are wired, the project's form is written.
    """
    sharing = ("user",) if scope == "user" else ("project", "local")
    wired = [shared for shared in sharing if any(wiring.wired_hooks(plan.settings_of(shared, workspace)))]
    failed = {}
    for name in SKILLS:
        file = path(scope, workspace, name)
        try:
            if is_users_own(file):
                continue
            if wired:
                _write(file, name, wired[0])
            else:
                _remove(file)
        except OSError as error:
            failed[name] = error
    return failed


def _write(file: Path, name: str, scope: str) -> None:
    program = "zenify" if plan.is_plain(scope) else wiring.absolute_program()
    data = _signed(body(name, program)).encode(errors="surrogateescape")
    file.parent.mkdir(parents=True, exist_ok=True)
    if scope == "local":  # it holds this user's path
        files.write_atomic(str(file.with_name(".gitignore")), IGNORE_ALL, SHARED_FILE)
    else:
        _stop_ignoring(file)
    if files.read_if_present(str(file)) != data:
        files.write_atomic(str(file.resolve()), data, SHARED_FILE)


def _remove(file: Path) -> None:
    if file.parent.is_dir():
        file.unlink(missing_ok=True)
        files.remove_leftovers(str(file))
        _stop_ignoring(file)
        with suppress(OSError):  # they hold something else
            file.parent.rmdir()
            file.parent.parent.rmdir()


def _stop_ignoring(file: Path) -> None:
    ignore = file.with_name(".gitignore")
    files.remove_leftovers(str(ignore))
    if files.read_if_present(str(ignore)) == IGNORE_ALL:
        ignore.unlink()
