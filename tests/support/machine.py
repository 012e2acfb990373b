"""What the tests take from the machine they run on: programs, npm packages and the optional corpus."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT.parent / "shared" / "corpus"
CACHE = Path(tempfile.gettempdir()) / "claude-host"

# Read before any test clears the environment. Only package managers are given it.
OUTER = dict(os.environ)


def program(name):
    """The path of a program. Without it the test is skipped, or fails in CI."""
    path = shutil.which(name, path=OUTER.get("PATH"))
    if not path:
        (pytest.fail if OUTER.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def corpus():
    if not CORPUS.is_dir():
        pytest.skip("the corpus of real transcripts is not beside this checkout")
    return CORPUS


def cached(name, fill):
    """A folder in a cache outside the repository. One worker calls `fill` on it, once, while the others wait."""
    folder = CACHE / name
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with open(CACHE / f"{name}.lock", "w") as lock, tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                fill(fresh := Path(scratch, name))
                fresh.rename(folder)
    return folder


def fetch(*command):
    """Run a package manager, which alone is given the machine's environment."""
    done = subprocess.run(command, env=OUTER, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def npm_package(package, version):
    """The folder of an npm package."""

    def install(prefix):
        fetch(program("npm"), "install", "--ignore-scripts", "--prefix", prefix, f"{package}@{version}")

    return cached(f"{package.replace('/', '-')}-{version}", install) / "node_modules" / package
