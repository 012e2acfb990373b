"""zenify as the plugin runs it: on the system's Python, with its packages only once a command needs them."""

import gc
import sys

from zenify import entry
from zenify.core import plugin_home


def main() -> None:
    gc.disable()  # a hook lives for milliseconds
    if sys.argv[0].endswith("start.py"):  # it is the launcher's path when the launcher started this process
        try:
            plugin_home.point_launcher_here()
        except OSError:  # the sandbox forbids the write, and the next hook makes it
            pass
    entry.serve_if_for_host()
    gc.enable()

    from zenify.plugin import commands

    sys.exit(commands.run(sys.argv[1:]))
