"""What the checks look at. Each part is worked out once, when a check first asks for it."""

import os
import time
from functools import cached_property
from pathlib import Path

from zenify.auto.survey import Survey
from zenify.core import config, error_log, stored_sessions
from zenify.core.tallies import Session
from zenify.doctor.usage import DAY_SECONDS, PastUse
from zenify.host import instructions, paths, repository
from zenify.host.instructions import load_set
from zenify.host.settings.setup import Setup
from zenify.host.transcript import recent, tail

REPOS_FOLDER = "repos"


def entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder  # where a session would start
        self.config = config.load(str(folder))
        self.setup = Setup(folder)

    @cached_property
    def loaded(self) -> load_set.LoadSet:
        return load_set.find(self.setup)

    def document(self, path: Path) -> instructions.InstructionDocument:
        return next((file.document for file in self.loaded.files if file.path == path), None) or instructions.read(path)

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.setup, self.config)

    @cached_property
    def sent_tools(self) -> dict[str, int]:
        """The characters of each tool that the latest session had in view. Those behind ToolSearch cost only a name."""
        return next(map(tail.tools_offered, recent.latest_transcripts(1)), {})

    @cached_property
    def usage(self) -> PastUse:
        return PastUse(self.config)

    def cost(self, path: Path, tokens: int, with_basis: bool = False) -> str:
        """Of tokens in a file or folder: the user's own files load everywhere, and a repository's in its sessions."""
        around = repository.around(path)
        home = around.main if around and around.checkout.is_relative_to(self.root) else self.root
        usd, period, basis = self.usage.price(None if path.is_relative_to(paths.config_folder()) else home)
        amount = f"~${usd * tokens:,.2f}".replace("~$0.00", "under a cent")
        return f"{amount} {period} {basis}" if with_basis else f"{amount} {period}"

    @cached_property
    def root(self) -> Path:
        """The folder whose `.zenify.toml` describes a workspace; else the repository's top; else this folder."""
        file = config.workspace_file(str(self.folder))
        if file and any(key.startswith("workspace.") and at == file for key, at in self.config.sources.items()):
            return Path(file).parent
        return self.setup.repository.checkout if self.setup.repository and not _clones(self.folder) else self.folder

    @cached_property
    def repos(self) -> list[Path]:
        names = self.config.strings("workspace.repos")
        return list(dict.fromkeys(map(self._named_repo, names))) or _clones(self.root) or [self.root]

    def _named_repo(self, name: str) -> Path:
        direct, nested = (Path(os.path.normpath(self.root / parent / name)) for parent in ("", REPOS_FOLDER))
        return nested if os.path.isdir(nested) and not os.path.isdir(direct) else direct

    @cached_property
    def is_multi_repo(self) -> bool:
        """Whether the root holds several repositories.

        Submodules and worktrees, whose `.git` is a file, do not count.
        """
        if self.root in self.repos:
            return False
        if self.config.strings("workspace.repos") or not repository.is_checkout(self.root):
            return True
        return any(os.path.isdir(repo / ".git") for repo in self.repos)

    @cached_property
    def stored_sessions(self) -> list[Session]:
        """The stored sessions of every workspace, the most recently active first."""
        return stored_sessions.recent()

    @cached_property
    def recent_sessions(self) -> list[Session]:
        """The recent sessions that started in the workspace or below it."""
        active = (session for session in self.stored_sessions if self.is_recent(session.updated))
        return [session for session in active if Path(session.workspace).is_relative_to(self.root)]

    @cached_property
    def recent_errors(self) -> list[tuple[str, int]]:
        """What the hooks and the mod have logged, and when, the latest first."""
        logged = (entry for entry in reversed(error_log.entries()) if self.is_recent(entry.count("time")))
        return [(f"{entry.text('source')}: {entry.text('error')}", entry.count("time")) for entry in logged]

    def is_recent(self, moment: float) -> bool:
        return time.time() - self.config.number("doctor.recent_days") * DAY_SECONDS <= moment


def _clones(folder: Path) -> list[Path]:
    """The repositories in a folder or in its `repos`. Hidden ones belong to tools, and are left out."""
    found = [*entries(folder), *entries(folder / REPOS_FOLDER)]
    return [path for path in found if not path.name.startswith(".") and repository.is_checkout(path)]
