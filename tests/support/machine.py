"""What the tests take from the machine they run on: programs, npm packages and the optional corpus."""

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


def npm_package(package, version):
    """The folder of an npm package, installed once into a cache outside the repository."""
    prefix = CACHE / f"{package.replace('/', '-')}-{version}"
    if not prefix.exists():
        npm = program("npm")
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            fresh = Path(scratch, "prefix")
            install = [npm, "install", "--ignore-scripts", "--prefix", str(fresh), f"{package}@{version}"]
            done = subprocess.run(install, env=OUTER, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            try:
                fresh.rename(prefix)
            except OSError:  # another worker installed it meanwhile
                assert prefix.exists()
    return prefix / "node_modules" / package
