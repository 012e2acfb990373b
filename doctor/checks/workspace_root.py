"""Entries at the root and under docs/ that are outside the folder convention."""

import os
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

from zenify.core import config, git, text
from zenify.core.findings import CheckResult, Finding
from zenify.core.globs import Matcher
from zenify.doctor.workspace import Workspace, entries
from zenify.host import instructions, repository, tools
from zenify.host.instructions import obstacles
from zenify.record import ledger

DOCS = "docs"
INSTRUCTION_FILES = (*instructions.PROJECT_FILES, instructions.LOCAL_FILE, *instructions.AGENTS_FILES)
MOVE = "Move it, or allow it in `[workspace] {}` of .zenify.toml."
MAX_DOCS_DEPTH = 20  # folders under docs/; a real site has five
MAX_FOLDER_ENTRIES = 50  # a folder with more is not just for plans


def check(workspace: Workspace) -> CheckResult:
    root = workspace.root
    root_globs, docs_globs = (_globs(workspace, key) for key in ("root", DOCS))
    by_git = not workspace.is_multi_repo and repository.is_checkout(root)
    if not (root_globs or docs_globs or by_git or workspace.is_multi_repo):
        return CheckResult("no convention: this is not a repository, and holds none", [])
    untracked = _untracked(root) if by_git and not (root_globs and docs_globs) else []
    if untracked is None:
        return CheckResult("not checked", [Finding("info", "git gave no answer here")])

    matcher = Matcher()
    strays = dict.fromkeys(_at_root(workspace, root_globs, matcher), "root")
    strays |= dict.fromkeys(_under_docs(root / DOCS, docs_globs, (), matcher) if docs_globs else (), DOCS)
    findings = [Finding("warn", "is outside the folder convention", path, MOVE.format(strays[path])) for path in strays]
    if matcher.refused:  # everything that those globs allow would look stray
        file = Path(config.workspace_file(str(workspace.folder)) or root)
        return CheckResult("not checked: a glob was refused", [obstacles.refused_globs(file, list(matcher.refused))])
    for path in untracked:
        place = path.relative_to(root).parts
        if (len(place) == 1 and not root_globs) or (len(place) > 1 and place[0] == DOCS and not docs_globs):
            findings.append(Finding("warn", "is neither tracked nor ignored", path, "Commit, ignore or move it."))
    sessions = workspace.stored_sessions if findings else []  # zenify asks for ledgers, so the doctor lets them be
    named = {os.path.realpath(path) for one in sessions for path in (one.ledger(), one.earlier_ledger) if path}
    findings = [finding for finding in findings if not (finding.path and _holds_only_ledgers(finding.path, named))]
    return CheckResult(f"{text.plural(len(findings), 'stray item')} at the root and under docs/", findings)


def _globs(workspace: Workspace, key: str) -> list[str]:
    """The configured globs. Those for docs are relative to that folder, and may be written with its name."""
    globs = [glob.removeprefix("./").strip("/") for glob in workspace.config.strings(f"workspace.{key}")]
    return [glob.removeprefix(f"{DOCS}/") for glob in globs] if key == DOCS else globs


def _is_always_allowed(path: Path) -> bool:
    return path.name.startswith(".") or path.name in INSTRUCTION_FILES


def _untracked(root: Path) -> list[Path] | None:
    """The untracked paths, or None if git gives no answer. An untracked folder is listed without its contents."""
    listing = git.ask(str(root), "ls-files", "-zo", "--exclude-standard", "--directory", "--no-empty-directory")
    if listing is None:
        return None
    return [root / name for name in listing.split("\0") if name and not _is_always_allowed(root / name)]


def _at_root(workspace: Workspace, globs: list[str], matcher: Matcher) -> Iterator[Path]:
    if not globs and not workspace.is_multi_repo:
        return
    expected = {workspace.root / DOCS, *(folder for repo in workspace.repos for folder in (repo, *repo.parents))}
    for path in takewhile(lambda _: not matcher.refused, entries(workspace.root)):
        allowed = any(matcher.matches(path.name, glob.partition("/")[0]) for glob in globs)
        if not (allowed or path in expected or _is_always_allowed(path)):
            yield path


def _under_docs(folder: Path, globs: list[str], above: tuple[str, ...], matcher: Matcher) -> Iterator[Path]:
    """A folder is entered only where a glob could match something inside it."""
    for path in takewhile(lambda _: not matcher.refused, entries(folder)):
        place = (*above, path.name)
        if _is_always_allowed(path) or any(matcher.matches("/".join(place), glob) for glob in globs):
            continue
        if not os.path.isdir(path) or not any(_leads_into(glob, place, matcher) for glob in globs):
            yield path
        elif path.name != "node_modules" and not os.path.islink(path) and len(place) < MAX_DOCS_DEPTH:
            yield from _under_docs(path, globs, place, matcher)


def _leads_into(glob: str, place: tuple[str, ...], matcher: Matcher) -> bool:
    parts = glob.split("/")
    starts = ("/".join(parts[:count]) for count in range(1, len(parts) + 1))
    return any(matcher.matches("/".join(place) + "/", start) for start in starts)


def _holds_only_ledgers(path: Path, known: set[str]) -> bool:
    """Whether `path` is a ledger, or a folder of nothing else."""
    if not os.path.isdir(path):
        return _is_ledger(path, known)
    walked = (Path(folder, name) for folder, _, names in islice(os.walk(path), MAX_FOLDER_ENTRIES) for name in names)
    held = list(islice(walked, MAX_FOLDER_ENTRIES))
    return 0 < len(held) < MAX_FOLDER_ENTRIES and all(_is_ledger(file, known) for file in held)


def _is_ledger(path: Path, known: set[str]) -> bool:
    return os.path.realpath(path) in known or (tools.may_be_ledger(str(path)) and ledger.is_plan(str(path)))
