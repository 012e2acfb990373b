"""A command under the plugin. Those that skills, digests and denials name run before anything is installed."""

import subprocess
import sys

from zenify import entry
from zenify.core import programs, text
from zenify.core.errors import ZenifyError
from zenify.plugin import packages, plain_click

WITHOUT_PACKAGES = ("where", "digest", "recall", "peek")


def run(arguments: list[str]) -> int:
    programs.ignore_current_folder()
    if packages.folder().is_dir():
        sys.path.insert(1, str(packages.folder()))
        return entry.run_command(arguments)
    if arguments and arguments[0] in WITHOUT_PACKAGES:
        try:
            return _on_bare_python(arguments)
        except ModuleNotFoundError:  # for a PDF or an image
            pass
    try:
        packages.install()
        return subprocess.run([sys.executable, *sys.orig_argv[1:]]).returncode
    except ZenifyError as error:
        print(f"zenify: {text.printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _on_bare_python(arguments: list[str]) -> int:
    sys.modules["click"] = plain_click
    from zenify.cli import app

    return app.run(arguments)
