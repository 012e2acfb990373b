"""The host's settings as a session started in one folder would have them: every scope, merged."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from zenify.core.fields import Fields
from zenify.core.host import paths, repository, settings

MANAGED = "managed"
MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}

# One value of the wrong type makes the host ignore the whole file. These are the keys people edit by hand.
KEY_TYPES: dict[str, tuple[type, str]] = {
    "cleanupPeriodDays": (float, "a number"),
    "disableAllHooks": (bool, "true or false"),
    "env": (dict, "an object"),
    "model": (str, "a string"),
    "permissions": (dict, "an object"),
    "statusLine": (dict, "an object"),
}


class Layer(NamedTuple):
    scope: str
    path: Path
    values: Fields
    problem: str = ""  # why the host ignores the file


def managed_folder() -> Path:
    return Path(MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))


def state_file() -> Path:
    """Where the host keeps approvals and MCP servers."""
    return (paths.config_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


class Setup:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.repository = repository.around(folder)
        self.project = self.repository.main if self.repository else folder  # worktrees share its memory and approvals
        self.layers = [read_layer(scope, path) for path, scope in self._files().items()]  # the strongest is last
        self.state = read_layer("user", state_file())
        self.project_state = self.state.values.child("projects").child(paths.as_host_spells(self.project.as_posix()))

    def _files(self) -> dict[Path, str]:
        managed = [managed_folder() / "managed-settings.json", *managed_folder().glob("managed-settings.d/*.json")]
        found = {paths.settings_file("user", self.folder): "user"}
        for scope, folder in (("project", self.folder), ("local", self.folder), ("local", self.project)):
            found.setdefault(paths.settings_file(scope, folder), scope)
        return found | dict.fromkeys([managed[0], *sorted(managed[1:])], MANAGED)

    def deciding(self, key: str) -> Layer:
        """The strongest layer that sets `key`; the user's if none does."""
        return next((layer for layer in reversed(self.layers) if key in layer.values.raw), self.layers[0])

    def value(self, key: str) -> object:
        return self.deciding(key).values.raw.get(key)

    def strings(self, key: str) -> list[str]:
        """Lists add up across scopes."""
        return [item for layer in self.layers for item in layer.values.items(key) if isinstance(item, str)]

    def variable(self, name: str) -> tuple[str, Path | None]:
        """An environment variable's value in a session, and the settings file that sets it, if one does."""
        for layer in reversed(self.layers):
            if (value := layer.values.child("env").raw.get(name)) is not None:
                return str(value).removesuffix(".0"), layer.path
        return os.environ.get(name, ""), None

    def is_on(self, name: str) -> bool:
        return self.variable(name)[0].strip().lower() in ("1", "true", "yes", "on")


def read_layer(scope: str, path: Path) -> Layer:
    try:
        values = settings.read(path)
    except settings.UnusableError as error:
        return Layer(scope, path, Fields(None), error.problem)
    for key, (kind, description) in KEY_TYPES.items():
        if key in values.raw and not isinstance(values.raw[key], kind):
            return Layer(
                scope, path, Fields(None), f"has a `{key}` that is not {description}, so Claude Code ignores it"
            )
    return Layer(scope, path, values)
