"""The `/znf-where` skill. Only the user can invoke it, so its description is never loaded."""

import json
import re
from contextlib import suppress
from pathlib import Path

from zenify import wiring
from zenify.core import files
from zenify.core.host import paths
from zenify.wiring import merge, plan, record

WHERE_SKILL = "znf-where"

BODY = """description: Show where this session stands (goal, ledger, files, branch)
disable-model-invocation: true
allowed-tools: [{rule}]
---
!`{command}`

Above is where the work stands. Tell me in a few lines what is done and what comes next.
"""
SIGNATURE = "---\n# Written by zenify install, and yours to keep once you edit it. {}\n"
IGNORE_ALL = b"*\n"
SHARED_FILE = 0o644


def path(scope: str, workspace: Path) -> Path:
    return paths.settings_file(scope, workspace).parent / "skills" / WHERE_SKILL / "SKILL.md"


def is_users_own(file: Path) -> bool:
    """Whether a file is there that we did not write, or that has been edited since."""
    data = files.read_if_present(str(file))
    if data is None:
        return file.is_symlink()
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")  # git may have changed the line ends
    return text != _signed(re.sub(r"\A.*\n.*\n", "", text))


def _signed(body: str) -> str:
    return SIGNATURE.format(record.digest(body)[:12]) + body


def follow_settings(scope: str, workspace: Path) -> None:
    """Write or remove it, as zenify is or is not wired. Project and local share a file; the shared form comes first."""
    file, sharing = path(scope, workspace), ("user",) if scope == "user" else ("project", "local")
    if wired := [one for one in sharing if merge.has_ours(plan.settings_of(one, workspace))]:
        _write(file, wired[0])
    else:
        _remove(file)


def _write(file: Path, scope: str) -> None:
    command = f"{'zenify' if plan.is_plain(scope) else wiring.absolute_program()} where"
    rule = f"Bash({re.sub('[()]', '*', command)})"  # a rule cannot hold a parenthesis, even an escaped one
    text = _signed(BODY.format(rule=json.dumps(rule, ensure_ascii=False), command=command))
    file.parent.mkdir(parents=True, exist_ok=True)
    if scope == "local":  # it holds this user's path
        file.with_name(".gitignore").write_bytes(IGNORE_ALL)
    else:
        _stop_ignoring(file)
    data = text.encode(errors="surrogateescape")
    if files.read_if_present(str(file)) != data:
        files.write_atomic(str(file.resolve()), data, SHARED_FILE)


def _remove(file: Path) -> None:
    if file.exists():
        file.unlink()
        _stop_ignoring(file)
        with suppress(OSError):  # they hold something else
            file.parent.rmdir()
            file.parent.parent.rmdir()


def _stop_ignoring(file: Path) -> None:
    ignore = file.with_name(".gitignore")
    if files.read_if_present(str(ignore)) == IGNORE_ALL:
        ignore.unlink()
