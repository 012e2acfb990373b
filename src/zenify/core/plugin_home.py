"""The plugin's two folders: the checkout, which moves at each update, and its data, which lasts until its removal."""

import os

import zenify
from zenify.core import files

NAME = "zenify"  # of the plugin, and of the marketplace that this repository is
_LAUNCHER = """# Written by zenify's plugin. Settings name this file, since each update moves the plugin itself.
__file__ = {!a}
with open(__file__, "rb") as start:
    exec(start.read())
"""


def checkout() -> str:
    """Empty unless this process runs from the plugin, whose start script extends the package's path."""
    return zenify.__path__[-1] if len(zenify.__path__) > 1 else ""


def plugins_folder() -> str:
    config = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or f"{config}/plugins"))


def data(*parts: str) -> str:
    """Only hooks are told this folder, so it is worked out from `cache/MARKETPLACE/PLUGIN/VERSION`."""
    cache, marketplace = os.path.split(os.path.dirname(os.path.dirname(checkout())))
    is_cached = os.path.basename(cache) == "cache"
    return os.path.join(plugins_folder(), "data", f"{NAME}-{marketplace if is_cached else NAME}", *parts)


def launcher() -> str:
    """It ends as an installed package's does, so commands that name it are known as zenify's."""
    return data("zenify", "launch.py")


def point_launcher_here() -> None:
    wanted = _LAUNCHER.format(os.path.join(checkout(), "plugin", "start.py")).encode()
    if files.read_if_present(launcher()) != wanted:
        files.make_private_folder(os.path.dirname(launcher()))
        files.write_atomic(launcher(), wanted)
