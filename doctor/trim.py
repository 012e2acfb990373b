"""The two ends of `/znf-trim`: a copy of the instruction files before it, and the comparison with them afterwards."""

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from zenify.core import files, globs, text
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.core.findings import CheckResult, Finding
from zenify.doctor.workspace import Workspace
from zenify.host import instructions
from zenify.host.instructions import extensions, front_matter
from zenify.host.settings.setup import MANAGED
from zenify.install import wiring

MANIFEST = "snapshot.json"
CHECKS = ("context-budget", "shadow")
_RELATIVE_TARGET = re.compile(r"(\]\(|^\[[^]]+\]: +)(?!\w+:)[^\s)]+")


def save(workspace: Workspace) -> CheckResult:
    """Each run has a new temporary folder: a sandboxed command can write there, and the workspace stays clean."""
    folder, copies = Path(tempfile.mkdtemp(prefix="zenify-trim-")), dict[str, str]()
    for number, (path, data) in enumerate(_sources(workspace).items(), 1):
        (folder / copies.setdefault(str(path), f"{number}-{path.name}")).write_bytes(data)
    manifest = {"workspace": str(workspace.folder), "bytes": _loaded_bytes(workspace), "copies": copies}
    (folder / MANIFEST).write_bytes(json.dumps(manifest, indent=2).encode())
    step = f"After any change, run `{wiring.command_line('doctor', '--compare', str(folder))}`"
    return CheckResult(f"copied {text.plural(len(copies), 'file')} to {folder}", [Finding("info", step)])


def manifest_in(folder: Path) -> Fields:
    if not (found := Fields.parse(files.read_if_present(str(folder / MANIFEST)) or b"")).text("workspace"):
        raise ZenifyError(f"{folder} holds no snapshot; name the folder that `zenify doctor --snapshot` made")
    return found


def compare(workspace: Workspace, folder: Path) -> CheckResult:
    before = manifest_in(folder)
    old = {Path(path): (folder / str(name)).read_bytes() for path, name in before.child("copies").raw.items()}
    new = _sources(workspace, old)
    had, has = (Counter(_gist(line) for data in side.values() for _, line in _lines(data)) for side in (old, new))
    lost, findings = had - has, []
    sizes = f"every session loaded {before.count('bytes'):,} bytes before, and now {_loaded_bytes(workspace):,}"
    summary = f"{sizes}, with the descriptions of skills; {text.plural(lost.total(), 'line')} lost"
    for path, data in old.items():
        for number, line in _lines(data) if data != new.get(path) else ():
            if missing := lost.pop(gist := _gist(line), 0):
                fate = f"is gone from {missing} of its {had[gist]} places" if has[gist] else "is in no file"
                remedy = f"Put each back as it was, from the copies in {folder}."
                findings.append(Finding("fail", f"line {number} {fate}: {line}", path, remedy, line))
    for scope, rule in workspace.loaded.rules:
        if scope == "project" and rule in new and new[rule] != old.get(rule):
            findings += _unmatched(rule, workspace.document(rule).header)
    return CheckResult(summary, findings)


def _sources(workspace: Workspace, also: Iterable[Path] = ()) -> dict[Path, bytes]:
    """Every file that can hold instructions: those that always load, the other rules, and skills. Links count once."""
    loaded, found = workspace.loaded, {}
    own = [file.path for file in loaded.files if file.scope != MANAGED] + [rule for _, rule in loaded.rules]
    for path in (*own, *extensions.definitions(workspace.setup), *also):
        with suppress(OSError):
            found[Path(os.path.realpath(path))] = instructions.read_source(path)
    return found


def _loaded_bytes(workspace: Workspace) -> int:
    return workspace.loaded.bytes + sum(listed.bytes for listed in extensions.descriptions(workspace.setup))


def _lines(data: bytes) -> Iterator[tuple[int, str]]:
    """The lines below the front matter that are not blank, with their numbers."""
    source = data.decode("utf-8-sig", errors="replace")
    lines = front_matter.split(source)[1].split("\n")
    return ((at, line.strip()) for at, line in enumerate(lines, source.count("\n") - len(lines) + 2) if line.strip())


def _gist(line: str) -> str:
    """What must stay of a line. The target of a relative link changes when the line moves."""
    return _RELATIVE_TARGET.sub(r"\1", line)


def _unmatched(rule: Path, header: str) -> Iterator[Finding]:
    """Text in a rule whose paths match nothing is as good as lost."""
    top = next(folder.parent for folder in rule.parents if folder.name == ".claude")
    for pattern in map(str, front_matter.parse(header).items("paths")):
        if not globs.finds(pattern, top):
            yield Finding("warn", f"has a path that matches no file: {pattern}", rule, "Correct it.", pattern)
