"""The host's settings as a session started in one folder would have them: every scope, merged."""

import os
import sys
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from zenify.core import plugin_home
from zenify.core.fields import Fields
from zenify.host import paths, repository, settings
from zenify.host.settings import hook_shapes

MANAGED = "managed"
MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
REMOTE_FILE = "remote-settings.json"  # the host's copy of the settings that an organisation manages on the server
PROVIDER_VARIABLES = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")

MODEL_VARIABLES = ("ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL")
CLOUD_IDS = "msg_bdrk_", "msg_vrtx_"  # a response's id shows Bedrock or Vertex, but not the endpoint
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


def installed_plugins() -> Fields:
    """The installs of each plugin, by its id."""
    return read_layer("user", Path(plugin_home.plugins_folder(), "installed_plugins.json")).values.child("plugins")


class Setup:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.repository = repository.around(folder)
        self.project = self.repository.main if self.repository else folder  # worktrees share its memory and approvals
        self.layers = [read_layer(scope, path) for path, scope in self._files().items()]  # the strongest is last
        remote = read_layer(MANAGED, paths.config_folder() / REMOTE_FILE)
        if remote.values.raw and self.uses_anthropics_api():  # it takes the place of the managed files
            self.layers = [*(layer for layer in self.layers if layer.scope != MANAGED), remote]
        self.state = read_layer("user", state_file())
        self.project_state = self.state.values.child("projects").child(paths.as_host_spells(self.project.as_posix()))

    def _files(self) -> dict[Path, str]:
        managed = [managed_folder() / "managed-settings.json", *managed_folder().glob("managed-settings.d/*.json")]
        found = {paths.settings_file("user", self.folder): "user"}
        for scope, folder in (("project", self.folder), ("local", self.folder), ("local", self.project)):
            found.setdefault(paths.settings_file(scope, folder), scope)
        return found | dict.fromkeys([managed[0], *sorted(managed[1:])], MANAGED)

    def uses_anthropics_api(self) -> bool:
        url = self.variable("ANTHROPIC_BASE_URL")[0]
        return (not url or "//api.anthropic.com" in url) and not any(map(self.is_on, PROVIDER_VARIABLES))

    def regional_ids(self) -> tuple[str, ...]:
        """The `CLOUD_IDS` of the provider that is set up with a regional endpoint, which is the default of both."""
        uses_bedrock, uses_vertex, _ = map(self.is_on, PROVIDER_VARIABLES)
        models = [str(self.value("model")), *(self.variable(name)[0] for name in MODEL_VARIABLES)]
        is_global = self.variable("ANTHROPIC_BEDROCK_REGION_PREFIX")[0] == "global" or "global." in " ".join(models)
        regional = uses_bedrock and not is_global, uses_vertex and self.variable("CLOUD_ML_REGION")[0] != "global"
        return tuple(compress(CLOUD_IDS, regional))

    def deciding(self, key: str) -> Layer:
        """The strongest layer that sets `key`; the user's if none does."""
        return next((layer for layer in reversed(self.layers) if key in layer.values.raw), self.layers[0])

    def value(self, key: str) -> object:
        return self.deciding(key).values.raw.get(key)

    def strings(self, key: str) -> list[str]:
        """The strings in the list at `key`, from every scope, since the host joins such lists."""
        return [item for layer in self.layers for item in layer.values.items(key) if isinstance(item, str)]

    def plugin_switches(self) -> dict[str, object]:
        return {name: on for layer in self.layers for name, on in layer.values.child("enabledPlugins").raw.items()}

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
        return layer_of(scope, path, None if paths.is_masked(path) else settings.read_text(path))
    except settings.UnusableError as error:
        return Layer(scope, path, Fields(None), error.problem)


def layer_of(scope: str, path: Path, text: str | None) -> Layer:
    """What the host would make of `text`, if it were in `path`."""
    values = settings.parse(text, path)
    problems = [
        f"has a `{key}` that is not {description}, so Claude Code ignores it"
        for key, (kind, description) in KEY_TYPES.items()
        if key in values.raw and not isinstance(values.raw[key], kind)
    ]
    if scope != MANAGED and path != state_file():  # in a managed file, the host drops only the broken entry
        stopping = (fault for fault in hook_shapes.faults(values) if fault.stops_file)
        problems += (f"has a malformed hook, so Claude Code ignores the whole file: {fault}" for fault in stopping)
    return Layer(scope, path, Fields(None), problems[0]) if problems else Layer(scope, path, values)
