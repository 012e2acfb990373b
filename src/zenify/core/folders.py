"""Where zenify keeps its files: the folders `platformdirs` gives, without an import that would double a hook's time."""

import os
import sys


def state(*parts: str) -> str:
    """A path in the state folder: sessions, install records, the report index and the error log."""
    return os.path.join(_base("XDG_STATE_HOME", "~/.local/state"), "zenify", *parts)


def config_file() -> str:
    return os.path.join(_base("XDG_CONFIG_HOME", "~/.config"), "zenify", "config.toml")


def _base(variable: str, linux_default: str) -> str:
    chosen = os.environ.get(variable, "")
    if os.path.isabs(chosen):
        return chosen
    defaults = {"darwin": "~/Library/Application Support", "win32": os.environ.get("LOCALAPPDATA", "~/AppData/Local")}
    return os.path.expanduser(defaults.get(sys.platform, linux_default))
