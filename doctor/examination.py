"""Running checks by name."""

import importlib
from collections.abc import Iterable
from pathlib import Path

from zenify.doctor import checks
from zenify.doctor.findings import Finding, Result
from zenify.doctor.workspace import Workspace


def run(names: Iterable[str], workspace: Workspace) -> dict[str, Result]:
    return {name: _one(name, workspace) for name in names}


def _one(name: str, workspace: Workspace) -> Result:
    """A file that stops one check is that check's failure, and the others still run."""
    module = importlib.import_module(f"{checks.__name__}.{name.replace('-', '_')}")
    try:
        result: Result = module.check(workspace)
    except OSError as error:
        path = Path(error.filename) if error.filename else None
        remedy = "Make it usable, or remove it."
        return Result("could not finish", [Finding("fail", f"cannot be used: {error.strerror}", path, remedy)])
    return result
