"""Install zenify from this clone into a private environment, then run `zenify install` with any arguments given."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "zenify" / "venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
ZENIFY = [str(PROGRAMS / "python"), "-P", "-m", "zenify"]
PIP = ["-P", "-m", "pip"]  # without -P, Python imports from the current folder first
LINK = Path.home() / ".local" / "bin" / "zenify"


def environment_works() -> bool:
    """An environment stops working when the Python that it was made from is upgraded or removed."""
    python = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
    return python.exists() and subprocess.run([python, *PIP, "-V"], capture_output=True).returncode == 0


def install_package() -> None:
    if not environment_works():
        venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
    # From a copy, since a build leaves files in its source folder and would pack stale ones from there.
    with tempfile.TemporaryDirectory() as scratch:
        source = shutil.copytree(
            ROOT, Path(scratch, "zenify"), ignore=shutil.ignore_patterns(".*", "build", "*.egg-info")
        )
        pip = [PROGRAMS / "python", *PIP, "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, source], check=True)


def link_command() -> None:
    if os.name != "nt":  # pip's own script breaks on a path with a double quote
        (PROGRAMS / "zenify").write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(ZENIFY)} "$@"\n'))
    if os.name != "nt" and not LINK.exists():
        LINK.parent.mkdir(parents=True, exist_ok=True)
        LINK.unlink(missing_ok=True)  # a link to an environment that is gone
        LINK.symlink_to(PROGRAMS / "zenify")
    found = shutil.which("zenify")
    if not found or not os.path.samefile(Path(found).resolve().parent, PROGRAMS):
        folder = LINK.parent if LINK.resolve().parent == PROGRAMS.resolve() else PROGRAMS
        print(f"To run `zenify` yourself, put {folder} first on your PATH. The hooks do not need it.", flush=True)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (any Python may run this script)
        sys.exit(f"zenify needs Python 3.11 or later, and this is {sys.version.split()[0]}")
    if not sys.stdout.isatty():  # a Windows pipe gets the code page, which may not spell this user's name
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    print(f"Installing into {ENVIRONMENT}", flush=True)
    try:
        install_package()
        link_command()
    except subprocess.CalledProcessError as error:
        if "ensurepip" in error.cmd:
            sys.exit("This Python cannot make an environment; on Debian and Ubuntu, install python3-venv")
        sys.exit("pip could not install zenify; its message is above")
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}")
    return subprocess.run([*ZENIFY, "install", *sys.argv[1:]]).returncode


if __name__ == "__main__":
    sys.exit(main())
