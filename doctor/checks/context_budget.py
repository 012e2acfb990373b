"""The size of what every session loads, and of each repo's CLAUDE.md."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from zenify.core import text
from zenify.core.findings import CheckResult, Finding, over
from zenify.doctor import remedies
from zenify.doctor.workspace import Workspace
from zenify.host import instructions
from zenify.host.instructions import front_matter, markdown, obstacles
from zenify.host.instructions.load_set import Loaded

QUOTED_LIST = 'Start the file with `---`, `paths: ["src/**/*.ts"]` and `---`, with each pattern in quotes.'

_TREE_BRANCH = re.compile("[├└]──")
_SCOPE_KEY = re.compile(r"^[ \t]*(globs?|paths?|apply_?to|applies_?to|files|file_?match\w*)[ \t]*:", re.I | re.M)


def check(workspace: Workspace) -> CheckResult:
    loaded, limit = workspace.loaded, workspace.config.number("doctor.total_bytes")
    repos = workspace.repos if workspace.is_multi_repo else dict.fromkeys([workspace.root, *workspace.repos])
    remedy = remedies.for_total(loaded.files, loaded.bytes - limit)
    findings = [
        *over(loaded.bytes, limit, "bytes", "loads into every session", workspace.folder, remedy),
        *_workspace_file(workspace),
        *(finding for repo in repos for finding in _repo(repo, workspace)),
        *(finding for file in loaded.files for finding in (*_false_scope(file), *_odd_text(file))),
        *loaded.obstacles,
    ]
    size = f"{loaded.bytes:,} of {limit:,} bytes in {text.plural(len(loaded.files), 'file')}"
    return CheckResult(f"{size}, ~{text.tokens(loaded.tokens)} tokens a request", list(dict.fromkeys(findings)))


def _workspace_file(workspace: Workspace) -> Iterator[Finding]:
    limit = workspace.config.number("doctor.workspace_bytes")
    names = (*instructions.PROJECT_FILES, *instructions.AGENTS_FILES)
    own = {folder / name for folder in (workspace.root, workspace.folder) for name in names}
    for file in workspace.loaded.files:
        if file.path in own and file.reason == "instructions":
            yield from _too_large(file.path, file.document, file.document.bytes, limit, "bytes")


def _too_large(
    path: Path, document: instructions.InstructionDocument, value: int, limit: int, unit: str
) -> list[Finding]:
    """The remedy parses the file, so it is worked out only when needed."""
    return over(value, limit, unit, "is", path, remedies.for_file(path, document)) if value > limit else []


def _repo(repo: Path, workspace: Workspace) -> Iterator[Finding]:
    if not os.path.isdir(repo):
        remedy = "Clone it, or take it out of `[workspace] repos`."
        yield Finding("warn", "is in the manifest, but is not a folder", repo, remedy)
        return
    found = _present(repo, instructions.PROJECT_FILES) or _present(repo, instructions.AGENTS_FILES)
    if not found:
        yield Finding("info", "has no CLAUDE.md", repo)
    known = {file.path: file.document for file in workspace.loaded.files}
    for path in found:
        try:
            document = known.get(path) or instructions.read(path)
            yield from _repo_file(path, document, workspace)
            # A CLAUDE.md is often no more than `@AGENTS.md`.
            imported = {instructions.import_target(written, path) for written in document.imports}
            found += [
                file for file in _present(repo, instructions.AGENTS_FILES) if file in imported and file not in found
            ]
        except OSError as error:
            yield obstacles.unreadable(path, error)


def _present(repo: Path, names: tuple[str, ...]) -> list[Path]:
    return [repo / name for name in names if os.path.lexists(repo / name)]


def _repo_file(path: Path, document: instructions.InstructionDocument, workspace: Workspace) -> Iterator[Finding]:
    most_bytes, most_lines = (workspace.config.number(f"doctor.repo_{unit}") for unit in ("bytes", "lines"))
    size = f"{text.plural(document.bytes, 'byte')}, {text.plural(document.lines, 'line')}"
    yield Finding("info", f"has {size}", path, None, document.bytes, most_bytes, "bytes")
    yield from _too_large(path, document, document.bytes, most_bytes, "bytes")
    yield from _too_large(path, document, document.lines, most_lines, "lines")
    if branches := len(_TREE_BRANCH.findall(document.text)):
        remedy = "Delete it: it goes stale, and the agent can list the folders itself."
        message = f"draws a directory tree ({text.plural(branches, 'line')})"
        yield Finding("warn", message, path, remedy, branches, 0, "lines")


def _false_scope(file: Loaded) -> Iterator[Finding]:
    """Warn of a rule that always loads, though its author meant it for some paths only."""
    if file.importer and front_matter.is_scoped(front_matter.parse(file.document.header)):
        message = f"looks scoped but always loads: {file.importer.name} imports it"
        yield Finding("warn", message, file.path, "Remove the import.", file.document.bytes, 0, "bytes")
    if file.reason != "rule":
        return
    header, misplaced = file.document.header, front_matter.split(file.document.text.replace("\r", "\n"))[0]
    keys, parsed = _SCOPE_KEY.findall(header or misplaced), front_matter.parse(header)
    if not keys or parsed.flag("alwaysApply"):
        return
    if not header:
        cause = "its front matter must start on the first line, with LF or CRLF line ends"
    elif "paths" not in keys:
        cause = f"Claude Code reads `paths:`, not `{keys[0]}:`"
    elif not parsed.raw:
        cause = "its front matter is not valid YAML"
    else:
        cause = "its `paths:` is empty or matches everything"
    message = f"looks scoped but always loads: {cause}"
    yield Finding("warn", message, file.path, QUOTED_LIST, file.document.bytes, 0, "bytes")


def _odd_text(file: Loaded) -> Iterator[Finding]:
    subject = "is too long to search for imports and comments:"
    yield from over(len(file.document.text), markdown.MAX_PARSED_CHARS, "characters", subject, file.path, remedies.TRIM)
    if "\0" in file.document.text or "\ufffd" in file.document.text:
        yield Finding("warn", "is not all UTF-8 text, so it loads garbled", file.path, "Save it as UTF-8.")
