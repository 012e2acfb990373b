"""The size of what every session loads, and of each repo's CLAUDE.md."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from zenify.core import text, tokens
from zenify.core.findings import CheckResult, Finding, over
from zenify.doctor.workspace import Workspace
from zenify.host import instructions
from zenify.host.instructions import front_matter, markdown, obstacles, weights
from zenify.host.instructions.load_set import Loaded
from zenify.host.settings.setup import MANAGED

NAMED_SECTIONS = 3  # for each file that is too large
NAMED_SHARE = 0.05  # a section under this share of the heaviest one is not worth moving
HEADING_CHARS = 40
TREE_GAP_LINES = 10  # branches further apart than this are of two trees
TRIM = "Type /znf-trim in Claude Code: it moves what only some tasks need into skills, and rules scoped by path."
QUOTED_LIST = 'Start the file with `---`, `paths: ["src/**/*.ts"]` and `---`, with each pattern in quotes.'

_TREE_BRANCH = re.compile("[├└]──")
_SCOPE_KEY = re.compile(r"^[ \t]*(globs?|paths?|apply_?to|applies_?to|files|file_?match\w*)[ \t]*:", re.I | re.M)


def check(workspace: Workspace) -> CheckResult:
    loaded, limit = workspace.loaded, workspace.config.number("doctor.total_bytes")
    managed_bytes = sum(file.document.bytes for file in loaded.files if file.scope == MANAGED)
    remedy = TRIM if managed_bytes < loaded.bytes else "It is all managed, so only your administrator can shorten it."
    repos = workspace.repos if workspace.is_multi_repo else dict.fromkeys([workspace.root, *workspace.repos])
    findings = [
        *over(loaded.bytes, limit, "bytes", "starts every session with", workspace.folder, remedy),
        *_workspace_file(workspace),
        *(finding for repo in repos for finding in _repo(repo, workspace)),
    ]
    is_over = any(finding.level == "warn" and finding.limit for finding in findings)
    findings += _sections(workspace, {finding.path for finding in findings if finding.path and finding.remedy == TRIM})
    findings += [finding for file in loaded.files for finding in (*_false_scope(file, workspace), *_odd_text(file))]
    summary = f"{loaded.bytes:,} of {limit:,} bytes, " if loaded.bytes <= limit else ""
    summary += f"~{text.tokens(loaded.tokens)} tokens a request"
    if is_over and loaded.tokens:
        summary += f", {workspace.cost(workspace.folder, loaded.tokens, with_basis=True)}"
    return CheckResult(summary, list(dict.fromkeys(findings + loaded.obstacles)))


def _workspace_file(workspace: Workspace) -> Iterator[Finding]:
    limit = workspace.config.number("doctor.workspace_bytes")
    names = (*instructions.PROJECT_FILES, *instructions.AGENTS_FILES)
    own = {folder / name for folder in (workspace.root, workspace.folder) for name in names}
    for file in workspace.loaded.files:
        if file.path in own and file.reason == "instructions":
            yield from over(file.document.bytes, limit, "bytes", "is", file.path, TRIM)


def _repo(repo: Path, workspace: Workspace) -> Iterator[Finding]:
    if not os.path.isdir(repo):
        remedy = "Clone it, or take it out of `[workspace] repos`."
        yield Finding("warn", "is in the manifest, but is not a folder", repo, remedy)
        return
    kinds = instructions.PROJECT_FILES, instructions.AGENTS_FILES
    own, agents = ([repo / name for name in names if os.path.lexists(repo / name)] for names in kinds)
    if not (found := own or agents):
        yield Finding("info", "has no CLAUDE.md", repo)
    for path in found:
        try:
            document = workspace.document(path)
        except OSError as error:
            yield obstacles.unreadable(path, error)
            continue
        yield from _repo_file(path, document, workspace)
        # A CLAUDE.md is often no more than `@AGENTS.md`.
        imported = {instructions.import_target(written, path) for written in document.imports}
        found += [file for file in agents if file in imported and file not in found]


def _repo_file(path: Path, document: instructions.InstructionDocument, workspace: Workspace) -> Iterator[Finding]:
    most_bytes, most_lines = (workspace.config.number(f"doctor.repo_{unit}") for unit in ("bytes", "lines"))
    yield from over(document.bytes, most_bytes, "bytes", "is", path, TRIM)
    yield from over(document.lines, most_lines, "lines", "is", path, TRIM)
    is_in_table = any(file.path == path for file in workspace.loaded.files)
    if not is_in_table and document.bytes <= most_bytes and document.lines <= most_lines:
        size = f"{text.plural(document.bytes, 'byte')}, {text.plural(document.lines, 'line')}"
        yield Finding("info", f"has {size}", path, None, document.bytes, most_bytes, "bytes")
    if branches := [line for line in document.text.split("\n") if _TREE_BRANCH.search(line)]:
        numbers = [at for at, line in enumerate(document.source.split("\n"), 1) if _TREE_BRANCH.search(line)]
        starts = [str(at) for above, at in pairwise([-TREE_GAP_LINES, *numbers]) if at - above > TREE_GAP_LINES]
        cost = workspace.cost(path, tokens.of_text(sum(map(len, branches))))
        trees = "directory trees at lines" if starts[1:] else "a directory tree at line"
        message = f"draws {trees} {', '.join(starts)}: {text.plural(len(branches), 'line')}, {cost}"
        remedy = "Delete it: it goes stale, and the agent can list the folders itself."
        yield Finding("warn", message, path, remedy, len(branches), 0, "lines")


def _sections(workspace: Workspace, too_large: set[Path]) -> Iterator[Finding]:
    """The heaviest sections of the files that are too large. The folder stands for all that it loads."""
    parts = weights.heaviest_sections(workspace.loaded.files) if workspace.folder in too_large else []
    for path in sorted(too_large - {workspace.folder, *(part.path for part in parts)}):
        parts += weights.sections(path, workspace.document(path))
    parts = weights.largest_first(parts)
    for part in parts[: NAMED_SECTIONS * len(too_large)]:
        if part.bytes >= parts[0].bytes * NAMED_SHARE:
            title = f' "{text.shorten(part.heading, HEADING_CHARS)}"' if part.heading else ""
            cost = workspace.cost(part.path, tokens.of_text(len(part.text)))
            message = f"lines {part.line}-{part.last_line}{title}: {part.bytes:,} bytes, {cost}"
            yield Finding("info", message, part.path, TRIM, part.bytes, None, "bytes")


def _false_scope(file: Loaded, workspace: Workspace) -> Iterator[Finding]:
    """Warn of a rule that always loads, though its author meant it for some paths only."""
    if file.importer and file.document.is_scoped:
        cost = workspace.cost(file.path, file.tokens)
        message = f"looks scoped but always loads, at {cost}: {file.importer.name} imports it"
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
    message = f"looks scoped but always loads, at {workspace.cost(file.path, file.tokens)}: {cause}"
    yield Finding("warn", message, file.path, QUOTED_LIST, file.document.bytes, 0, "bytes")


def _odd_text(file: Loaded) -> Iterator[Finding]:
    subject = "is too long to search for imports and comments:"
    yield from over(len(file.document.text), markdown.MAX_PARSED_CHARS, "characters", subject, file.path, TRIM)
    if "\0" in file.document.text or "\ufffd" in file.document.text:
        yield Finding("warn", "is not all UTF-8 text, so it loads garbled", file.path, "Save it as UTF-8.")
