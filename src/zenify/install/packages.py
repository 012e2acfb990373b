"""The plugin's private environment: zenify's dependencies, in a folder of the plugin's data.

zenify itself stays in the checkout, so an update installs nothing unless it needs other packages.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path

from zenify.core import plugin_home, programs
from zenify.core.errors import ZenifyError

OUTSIDE = "In Claude Code's sandbox that is expected: the user can type `! zenify --version` once, to install them"


def _requirements() -> list[str]:
    with open(Path(plugin_home.checkout(), "pyproject.toml"), "rb") as file:
        return list(tomllib.load(file)["project"]["dependencies"])


def folder() -> Path:
    """The folder of the packages. Each kind of Python has its own, since some packages are compiled."""
    needs = hashlib.sha256(" ".join(_requirements()).encode()).hexdigest()[:8]
    python = sysconfig.get_config_var("EXT_SUFFIX").split(".")[1]
    return Path(plugin_home.data("packages", f"{needs}-{python}"))


def install() -> None:
    """The folder appears whole or not at all, so two commands may do this at once."""
    target = folder()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            print(f"zenify: installing its Python packages, once, into {target.parent}", file=sys.stderr, flush=True)
            fresh = Path(scratch, "packages")
            done = _run([*_installer(scratch), "--quiet", "--target", str(fresh), *_requirements()], scratch)
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip().splitlines() or ["no reason was given"]
                raise ZenifyError(f"this command needs packages that could not be fetched ({said[-1]}). {OUTSIDE}")
            fresh.rename(target)
    except OSError as error:
        if not target.is_dir():
            cause = f"{target.parent}: {error.strerror}"
            raise ZenifyError(f"this command needs packages that could not be saved ({cause}). {OUTSIDE}") from error
    for other in target.parent.iterdir():
        if other != target and other.name.partition("-")[2] == target.name.partition("-")[2]:
            shutil.rmtree(other, ignore_errors=True)


def _installer(scratch: str) -> list[str]:
    if uv := programs.find("uv"):
        return [uv, "pip", "install", "--python", sys.executable]
    python = sys.executable
    if _run([python, "-P", "-m", "pip", "--version"], scratch).returncode:
        if _run([python, "-I", "-m", "venv", "with-pip"], scratch).returncode:
            raise ZenifyError("this command needs packages, and there is neither pip nor uv; install one of them")
        python = os.path.join(scratch, "with-pip", "Scripts" if os.name == "nt" else "bin", "python")
    return [python, "-P", "-m", "pip", "install", "--no-user", "--disable-pip-version-check"]


def _run(argv: list[str], scratch: str) -> subprocess.CompletedProcess[bytes]:
    """Run an installer outside the workspace, whose files could point it at another package index."""
    variables = os.environ | {"PIP_REQUIRE_VIRTUALENV": "0"}
    return subprocess.run(argv, cwd=scratch, env=variables, stdin=subprocess.DEVNULL, capture_output=True)
