"""Runs a command line. The commands that skills, records and denials name need no third-party module."""

import sys

from zenify.cli import bare, boundary
from zenify.core import folders, programs


def run(arguments: list[str]) -> int:
    programs.ignore_current_folder()
    folders.ask_platformdirs()
    if bare.takes(arguments):
        return boundary.run(lambda: bare.run(arguments))
    from zenify.cli import app

    return boundary.run(lambda: app.run(arguments))


def run_under_plugin(arguments: list[str]) -> int:
    import subprocess

    from zenify.install import packages

    def without_packages() -> int | None:
        try:
            if bare.takes(arguments):
                bare.run(arguments)
                return None
        except ModuleNotFoundError:  # peek needs them for a PDF or an image
            pass
        packages.install()
        return subprocess.run([sys.executable, *sys.orig_argv[1:]]).returncode

    if packages.folder().is_dir():
        sys.path.insert(1, str(packages.folder()))
        return run(arguments)
    programs.ignore_current_folder()
    return boundary.run(without_packages)
