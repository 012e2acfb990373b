"""The plugin's two folders: the checkout, which moves at each update, and its data, which lasts until its removal."""

import os

import zenify
from zenify.core import files, folders

NAME = "zenify"  # of the plugin, and of the marketplace that this repository is
_LAUNCHER = """# Written by zenify's plugin. Settings name this file, since each update moves the plugin itself.
__file__ = {!a}
with open(__file__, "rb") as start:
    exec(start.read())
"""


def checkout() -> str:
    """The plugin's checkout, or an empty string if this process does not run from the plugin.

    The plugin's start script adds the checkout to the package's path, which is how this knows.
    """
    return zenify.__path__[-1] if len(zenify.__path__) > 1 else ""


def plugins_folder() -> str:
    chosen = os.path.expanduser(os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR", ""))
    return os.path.abspath(chosen or f"{folders.of_host()}/plugins")


def data(*parts: str) -> str:
    """A path in the plugin's data folder.

    The host tells only hooks where that is, so it is worked out from the checkout's path,
    `cache/MARKETPLACE/PLUGIN/VERSION`.
    """
    cache, marketplace = os.path.split(os.path.dirname(os.path.dirname(checkout())))
    is_cached = os.path.basename(cache) == "cache"
    return os.path.join(plugins_folder(), "data", f"{NAME}-{marketplace if is_cached else NAME}", *parts)


def launcher() -> str:
    """The path of the plugin's launcher.

    It ends in `zenify/launch.py`, as an installed package's does, so commands that name it are recognised as zenify's.
    """
    return data("zenify", "launch.py")


def point_launcher_here() -> None:
    wanted = _LAUNCHER.format(os.path.join(checkout(), "plugin", "start.py")).encode()
    if files.read_if_present(launcher()) != wanted:
        files.make_private_folder(os.path.dirname(launcher()))
        files.write_atomic(launcher(), wanted)
