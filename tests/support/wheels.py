"""zenify's dependencies, downloaded once, so that every install runs offline in an empty HOME."""

import os
import subprocess
import sys
import tomllib

from tests.support import machine

THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def offline(wheelhouses, version):
    """The variables that point every installer at downloaded wheels alone."""
    folder = wheelhouses / version
    if not folder.exists():
        project = tomllib.loads((machine.ROOT / "pyproject.toml").read_text())
        needs = [*project["project"]["dependencies"], *project["build-system"]["requires"], "pip"]
        download = ["download", "-q", "--only-binary=:all:", "--python-version", version, "-d", folder, *needs]
        subprocess.run([sys.executable, "-m", "pip", *download], env=machine.OUTER, check=True)
    pip = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder), "PIP_CONFIG_FILE": os.devnull}
    return pip | {"UV_FIND_LINKS": str(folder), "UV_OFFLINE": "1", "UV_PYTHON_DOWNLOADS": "never"}
