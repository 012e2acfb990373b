"""zenify's dependencies, downloaded once, so that every install runs offline in an empty HOME."""

import hashlib
import os
import sys
import tomllib

from tests.support import machine

THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
PROJECT = tomllib.loads((machine.ROOT / "pyproject.toml").read_text())
DEPENDENCIES = PROJECT["project"]["dependencies"]


def offline(version=THIS_PYTHON, needs=(*DEPENDENCIES, *PROJECT["build-system"]["requires"], "pip")):
    """The variables that point every installer at downloaded wheels alone."""

    def download(folder):
        flags = ("--only-binary=:all:", "--python-version", version, "-d", folder)
        machine.fetch(sys.executable, "-m", "pip", "download", *flags, *needs)

    folder = machine.cached(f"wheels-{version}-{hashlib.sha256(' '.join(needs).encode()).hexdigest()[:8]}", download)
    return {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(folder),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_COMPILE": "0",  # compiling every module takes a third of an install, and a test imports few of them
        "UV_FIND_LINKS": str(folder),
        "UV_OFFLINE": "1",
        "UV_PYTHON_DOWNLOADS": "never",
    }
