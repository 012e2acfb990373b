"""A command under the plugin. Those that skills, digests and denials name run before anything is installed."""

import importlib
import subprocess
import sys

from zenify import entry
from zenify.cli import boundary
from zenify.core import programs, text
from zenify.core.errors import ZenifyError
from zenify.plugin import bare_parser, packages

WITHOUT_PACKAGES = ("where", "digest", "recall", "peek")  # each is declared with `cli.portable`


def run(arguments: list[str]) -> int:
    programs.ignore_current_folder()
    if packages.folder().is_dir():
        sys.path.insert(1, str(packages.folder()))
        return entry.run_command(arguments)
    if arguments and arguments[0] in WITHOUT_PACKAGES:
        try:
            return _on_bare_python(arguments)
        except ModuleNotFoundError:  # peek needs packages for a PDF or an image
            pass
    try:
        packages.install()
        return subprocess.run([sys.executable, *sys.orig_argv[1:]]).returncode
    except ZenifyError as error:
        print(f"zenify: {text.printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return boundary.INTERRUPTED


def _on_bare_python(arguments: list[str]) -> int:
    command = importlib.import_module(f"zenify.cli.commands.{arguments[0]}").command
    return boundary.run(lambda: bare_parser.run(command, arguments[1:]))
