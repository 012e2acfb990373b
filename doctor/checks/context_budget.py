"""The size of what every session loads, and of each repo's CLAUDE.md."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from zenify.core import text
from zenify.core.findings import CheckResult, Finding, over
from zenify.doctor.workspace import Workspace
from zenify.host import instructions
from zenify.host.instructions import front_matter, markdown, obstacles, weights
from zenify.host.instructions.load_set import Loaded
from zenify.host.settings.setup import MANAGED

NAMED_SECTIONS = 3  # for each file that is too large
NAMED_SHARE = 0.05  # a section under this share of the heaviest one is not worth moving
HEADING_CHARS = 40
TRIM = "Keep what every task needs; move the rest to a skill, or to a rule scoped with `paths:`."
REMEDIES = {
    "instructions": TRIM,
    "rule": "{} are in rules that always load. Give a rule `paths:`, and it loads only with those files.",
    "import of a rule": "{} are imported by rules. An import loads even under `paths:`, so put its text in the rule.",
    "memory": "{} are in MEMORY.md. Keep one short line per entry, and move the detail into topic files beside it.",
    MANAGED: "{} are managed. Only your administrator can shorten them.",
}
QUOTED_LIST = 'Start the file with `---`, `paths: ["src/**/*.ts"]` and `---`, with each pattern in quotes.'

_TREE_BRANCH = re.compile("[├└]──")
_SCOPE_KEY = re.compile(r"^[ \t]*(globs?|paths?|apply_?to|applies_?to|files|file_?match\w*)[ \t]*:", re.I | re.M)


def check(workspace: Workspace) -> CheckResult:
    loaded, limit = workspace.loaded, workspace.config.number("doctor.total_bytes")
    repos = workspace.repos if workspace.is_multi_repo else dict.fromkeys([workspace.root, *workspace.repos])
    findings = [
        *over(loaded.bytes, limit, "bytes", "loads into every session", workspace.folder, _remedy(loaded.files)),
        *_workspace_file(workspace),
        *(finding for repo in repos for finding in _repo(repo, workspace)),
    ]
    findings += _sections(workspace, {finding.path for finding in findings if finding.path and finding.remedy == TRIM})
    findings += [finding for file in loaded.files for finding in (*_false_scope(file), *_odd_text(file))]
    size = f"{loaded.bytes:,} of {limit:,} bytes in {text.plural(len(loaded.files), 'file')}"
    summary = f"{size}, ~{text.tokens(loaded.tokens)} tokens a request"
    return CheckResult(summary, list(dict.fromkeys(findings + loaded.obstacles)))


def _remedy(files: list[Loaded]) -> str:
    """That for the heaviest kind of file. Managed files come last, since the user cannot edit them."""
    sizes: Counter[str] = Counter()
    for file in files:
        kind = "import of a rule" if file.importer and file.origin == "rule" else file.origin
        sizes[MANAGED if file.scope == MANAGED else kind] += file.document.bytes
    kind = max(sizes, key=lambda kind: (kind != MANAGED, sizes[kind]), default=MANAGED)
    return REMEDIES[kind].format(f"{sizes[kind]:,} bytes")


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
    own, agents = (_present(repo, names) for names in (instructions.PROJECT_FILES, instructions.AGENTS_FILES))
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


def _present(repo: Path, names: tuple[str, ...]) -> list[Path]:
    return [repo / name for name in names if os.path.lexists(repo / name)]


def _repo_file(path: Path, document: instructions.InstructionDocument, workspace: Workspace) -> Iterator[Finding]:
    most_bytes, most_lines = (workspace.config.number(f"doctor.repo_{unit}") for unit in ("bytes", "lines"))
    size = f"{text.plural(document.bytes, 'byte')}, {text.plural(document.lines, 'line')}"
    yield Finding("info", f"has {size}", path, None, document.bytes, most_bytes, "bytes")
    yield from over(document.bytes, most_bytes, "bytes", "is", path, TRIM)
    yield from over(document.lines, most_lines, "lines", "is", path, TRIM)
    if branches := len(_TREE_BRANCH.findall(document.text)):
        remedy = "Delete it: it goes stale, and the agent can list the folders itself."
        message = f"draws a directory tree ({text.plural(branches, 'line')})"
        yield Finding("warn", message, path, remedy, branches, 0, "lines")


def _sections(workspace: Workspace, too_large: set[Path]) -> Iterator[Finding]:
    """The heaviest sections of the files that are too large. The folder stands for all that it loads."""
    parts = weights.heaviest_sections(workspace.loaded.files) if workspace.folder in too_large else []
    for path in sorted(too_large - {workspace.folder, *(part.path for part in parts)}):
        parts += weights.sections(path, workspace.document(path))
    parts = weights.largest_first(part for part in parts if part.heading)
    for part in parts[: NAMED_SECTIONS * len(too_large)]:
        if part.bytes >= parts[0].bytes * NAMED_SHARE:
            message = f'line {part.line}, "{text.shorten(part.heading, HEADING_CHARS)}": {part.bytes:,} bytes'
            yield Finding("info", message, part.path, TRIM, part.bytes, None, "bytes")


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
    yield from over(len(file.document.text), markdown.MAX_PARSED_CHARS, "characters", subject, file.path, TRIM)
    if "\0" in file.document.text or "\ufffd" in file.document.text:
        yield Finding("warn", "is not all UTF-8 text, so it loads garbled", file.path, "Save it as UTF-8.")
