"""Rules that load twice, by name or by content."""

import os
from collections.abc import Iterator
from pathlib import Path

from zenify.core import text
from zenify.core.findings import CheckResult, Finding
from zenify.doctor.workspace import Workspace
from zenify.host.instructions.load_set import Loaded


def check(workspace: Workspace) -> CheckResult:
    rules = workspace.loaded.rules
    findings = [*_same_name(rules), *_same_content(workspace)]
    return CheckResult(f"{text.plural(len(findings), 'duplicate')} among {text.plural(len(rules), 'rule')}", findings)


def _same_name(rules: list[tuple[str, Path]]) -> Iterator[Finding]:
    """Scoped rules count too, since both load once a path matches. Two links to one file load once."""
    shared = {path.name: path for scope, path in rules if scope == "project"}
    for scope, path in rules:
        twin = shared.get(path.name)
        if scope == "user" and twin and os.path.realpath(twin) != os.path.realpath(path):
            message = f"has the same name as {twin}; neither overrides the other, so both load"
            yield Finding("warn", message, path, "Delete one, or rename yours if they differ on purpose.", str(twin))


def _same_content(workspace: Workspace) -> Iterator[Finding]:
    first: dict[str, Loaded] = {}
    for file in workspace.loaded.files:
        original = first.setdefault(" ".join(file.document.text.split()), file)
        named_alike = original.path.name == file.path.name and original.scope == "user" != file.scope
        if original is not file and not (named_alike and file.reason == original.reason == "rule"):
            cost = workspace.cost(file.path, file.tokens)
            message = f"has the same content as {original.path}, so {file.document.bytes:,} bytes load twice, at {cost}"
            remedy = "Delete one, or make it a symlink to the other."
            yield Finding("warn", message, file.path, remedy, file.document.bytes, 0, "bytes")
