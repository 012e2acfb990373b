"""The instruction files that a session started in one folder loads, and those that it passes over."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zenify.core import globs, tokens
from zenify.core.findings import Finding
from zenify.host import instructions, paths
from zenify.host.instructions import InstructionDocument, loading, memory, obstacles
from zenify.host.settings.setup import MANAGED, Setup, managed_folder

MAX_RULE_ENTRIES = 10_000  # in one rules folder; the largest shared collections have a few hundred


class Loaded(NamedTuple):
    path: Path
    scope: str  # managed, user, project or local
    origin: str  # instructions, rule, memory, or setting for a settings file's text; an import has its importer's
    document: InstructionDocument
    importer: Path | None = None

    @property
    def reason(self) -> str:
        return "import" if self.importer else self.origin

    @property
    def tokens(self) -> int:
        return tokens.of_text(len(self.document.text))


class LoadSet(NamedTuple):
    files: list[Loaded]
    rules: list[tuple[str, Path]]  # the scope and path of each, with those that wait for their paths
    obstacles: list[Finding]  # why a file that was meant to load does not
    memory_index: InstructionDocument | None  # the whole file, before the host cuts it

    @property
    def bytes(self) -> int:
        return sum(file.document.bytes for file in self.files)

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.files)


def find(setup: Setup) -> LoadSet:
    if loading.is_off(setup):
        return LoadSet([], [], [], None)
    walk, mode = _Walk(setup), loading.mode(setup)
    loaded = walk.claude_files()
    if mode == loading.MANAGED_ONLY:
        loaded = [file for file in loaded if file.scope == MANAGED]
    elif mode == loading.AGENTS_TOO or (mode == loading.AGENTS_IF_ALONE and not _has_claude_file(loaded, setup)):
        taken = {file.path for file in loaded}  # for AGENTS.md alone, the host also drops a copy of the same text
        texts = {file.document.text for file in loaded if file.scope in ("project", "local")}
        loaded += [file for file in walk.agents_files() if file.path not in taken and file.document.text not in texts]
    index_path = memory.index_file(setup)
    index = walk.read(index_path) if index_path else None
    if index_path and index and index.text:
        loaded.append(Loaded(index_path, "user", "memory", index._replace(text=memory.loaded_part(index.text))))
    # A file that one route refuses may have loaded by another.
    reached = {file.path for file in loaded}
    refusals = [refusal for refusal in walk.refusals if refusal.path not in reached]
    return LoadSet(loaded, walk.rules, walk.faults + refusals + walk.slow_excludes(), index)


def _has_claude_file(loaded: list[Loaded], setup: Setup) -> bool:
    """Whether the project's own CLAUDE.md was loaded, even if a personal file was the first to import it."""
    names = (*instructions.PROJECT_FILES, instructions.LOCAL_FILE)
    places = {folder / name for folder in loading.project_folders(setup) for name in names}
    places.discard(paths.config_folder() / "CLAUDE.md")
    own = (file.path.name for file in loaded if file.scope in ("project", "local"))
    return any(file.path in places for file in loaded) or any(name in names for name in own)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


class _Walk:
    """Visits files in the host's order, since the first route to a file decides what becomes of it."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.excludes = loading.exclude_patterns(setup)
        self.own_folders = loading.own_folders(setup)
        self.matcher = globs.Matcher()
        self.seen: set[Path] = set()
        self.rules: list[tuple[str, Path]] = []
        self.faults: list[Finding] = []
        self.refusals: list[Finding] = []

    def claude_files(self) -> list[Loaded]:
        found: list[Loaded] = []
        managed, user = managed_folder(), paths.config_folder()
        found += [*self._file(managed / "CLAUDE.md", MANAGED, "instructions"), *self._managed_setting()]
        found += self._rules(managed / instructions.RULES_FOLDER, MANAGED)
        found += [*self._file(user / "CLAUDE.md", "user", "instructions"), *self._rules(user / "rules", "user")]
        for folder in loading.project_folders(self.setup):
            if folder in self.own_folders:
                for name in instructions.PROJECT_FILES:
                    found += self._file(folder / name, "project", "instructions")
                found += self._rules(folder / instructions.RULES_FOLDER, "project")
            found += self._file(folder / instructions.LOCAL_FILE, "local", "instructions")
        return found

    def _managed_setting(self) -> Iterator[Loaded]:
        """The instructions in the managed `claudeMd` setting.

        The host sends them as written, with front matter and comments, and follows no import in them.
        """
        managed = [layer for layer in self.setup.layers if layer.scope == MANAGED and "claudeMd" in layer.values.raw]
        source = managed[-1].values.text("claudeMd").encode(errors="replace") if managed else b""
        if text := source.decode().strip(instructions.BLANKS):
            document = InstructionDocument(source.decode(), len(source), "", text, [])
            yield Loaded(managed[-1].path, MANAGED, "setting", document)

    def slow_excludes(self) -> list[Finding]:
        """An obstacle for each settings file that holds a glob that was not applied."""
        found = []
        for layer in self.setup.layers:
            written = [str(pattern).removeprefix("!") for pattern in layer.values.items(loading.EXCLUDES)]
            tried, untried = written[: loading.MAX_EXCLUDES], written[loading.MAX_EXCLUDES :]
            if slow := (*(glob for glob in tried if glob in self.matcher.refused), *untried):
                found.append(obstacles.refused_globs(layer.path, slow))
        return found

    def agents_files(self) -> list[Loaded]:
        """The host finds these in a pass of their own, which remembers only the user's CLAUDE.md."""
        self.seen = {paths.config_folder() / "CLAUDE.md"}
        candidates = (folder / name for folder in self.own_folders for name in instructions.AGENTS_FILES)
        return [file for path in candidates for file in self._file(path, "project", "instructions")]

    def read(self, path: Path) -> InstructionDocument | None:
        try:
            return instructions.read(path)
        except OSError as error:
            if os.path.lexists(path):
                self.faults.append(obstacles.unreadable(path, error))
            return None

    def _file(self, path: Path, scope: str, origin: str, chain: tuple[Path, ...] = ()) -> Iterator[Loaded]:
        """Yield a file and then its imports. `chain` holds the files whose imports led to it."""
        if _real(path) in self.seen or self._is_excluded(path, scope):
            return
        self.seen.add(_real(path))
        document = self.read(path)
        if not document or not document.text:
            return
        yield Loaded(path, scope, origin, document, chain[-1] if chain else None)
        for written in document.imports:
            target = instructions.import_target(written, path)
            if target.suffix != ".md" and not os.path.isfile(target):  # more likely a package or a person
                continue
            if _real(target) in map(_real, (*chain, path)):
                message = f"closes an import cycle with @{target.name}; each file still loads once"
                self.faults.append(Finding("warn", message, path, "Remove that import.", str(target)))
            elif refusal := obstacles.of_import(target, (*chain, path)):
                self.refusals.append(refusal)
            elif self._may_reach(target, scope):
                yield from self._file(target, scope, origin, (*chain, path))

    def _may_reach(self, path: Path, scope: str) -> bool:
        inside = path.is_relative_to(self.setup.folder) and _real(path).is_relative_to(self.setup.folder)
        if inside or scope == "user" or self.setup.project_state.flag("hasClaudeMdExternalIncludesApproved"):
            return True
        self.refusals.append(obstacles.outside(path))
        return False

    def _is_excluded(self, path: Path, scope: str) -> bool:
        return scope != MANAGED and loading.is_excluded(path, self.excludes, self.matcher)

    def _rules(self, folder: Path, scope: str) -> Iterator[Loaded]:
        """A scoped file waits for its paths, but what it imports loads at once."""
        for path in self._rule_files(folder, scope):
            if not self._is_excluded(path, scope):
                self.rules.append((scope, path))
                found = self._file(_real(path) if os.path.exists(path) else path, scope, "rule")
                yield from (file for file in found if not file.document.is_scoped)

    def _rule_files(self, top: Path, scope: str) -> Iterator[Path]:
        pending, entered = [top], set()
        for _ in range(MAX_RULE_ENTRIES):
            if not pending:
                return
            path = pending.pop()
            is_folder = os.path.isdir(path)
            if not is_folder and not path.name.endswith(".md"):
                continue
            is_linked = os.path.islink(path) or (path == top and os.path.islink(top.parent))
            if is_linked and not self._may_reach(_real(path), scope):
                continue
            if not is_folder:
                yield path
            elif _real(path) not in entered:
                entered.add(_real(path))
                pending += self._entries(path)
            elif _real(path.parent).is_relative_to(_real(path)):
                self.faults.append(Finding("warn", "is a symlink loop; each rule still loads once", path, "Remove it."))
        message = f"holds more than {MAX_RULE_ENTRIES:,} entries, and the rest were not counted"
        self.faults.append(Finding("warn", message, top, "Keep only rules in it.", None, MAX_RULE_ENTRIES, "entries"))

    def _entries(self, folder: Path) -> list[Path]:
        try:
            return sorted(folder.iterdir(), reverse=True)
        except OSError as error:
            self.faults.append(obstacles.unreadable(folder, error))
            return []
