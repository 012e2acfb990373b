"""Where zenify keeps its files.

Commands ask `platformdirs`. Hooks use a copy of its rules, since importing it would double their time.
"""

import os
import sys

_from_platformdirs: dict[str, str] = {}


def state(*parts: str) -> str:
    """A path in the state folder: sessions, install records, the report index and the error log."""
    return os.path.join(_folder("XDG_STATE_HOME", "~/.local/state"), *parts)


def config_file() -> str:
    return os.path.join(_folder("XDG_CONFIG_HOME", "~/.config"), "config.toml")


def of_host() -> str:
    """Claude Code's configuration folder, as the user spells it."""
    return os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def ask_platformdirs() -> None:
    """Take the folders from the library, for the rest of this process."""
    if not os.path.isabs(os.environ.get("HOME", os.path.expanduser("~"))):
        return  # the library would look the user up or raise, and so disagree with the hooks
    if sys.platform == "win32":  # hooks cannot afford the system's call, so both go by the variable
        os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = _default("")
    import platformdirs

    own = platformdirs.PlatformDirs("zenify", appauthor=False)
    _from_platformdirs.update(XDG_STATE_HOME=own.user_state_dir, XDG_CONFIG_HOME=own.user_config_dir)


def _folder(variable: str, linux_default: str) -> str:
    """The folder that an XDG variable names, or its default.

    The variable counts on Windows too, unlike in the library.
    """
    chosen = os.environ.get(variable, "")
    if os.path.isabs(chosen):
        return os.path.join(chosen, "zenify")
    return _from_platformdirs.get(variable) or os.path.join(_default(linux_default), "zenify")


def _default(linux_default: str) -> str:
    if sys.platform == "win32":
        return os.path.normpath(os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local"))
    return os.path.expanduser("~/Library/Application Support" if sys.platform == "darwin" else linux_default)
