"""Running checks by name."""

import importlib
from collections.abc import Iterable
from pathlib import Path

from zenify.core.findings import CheckResult
from zenify.doctor import checks
from zenify.doctor.workspace import Workspace
from zenify.host.instructions import obstacles


def run(names: Iterable[str], workspace: Workspace) -> dict[str, CheckResult]:
    return {name: _check(name, workspace) for name in names}


def _check(name: str, workspace: Workspace) -> CheckResult:
    """A file that stops one check is that check's finding, and the others still run."""
    module = importlib.import_module(f"{checks.__name__}.{name.replace('-', '_')}")
    try:
        result: CheckResult = module.check(workspace)
    except OSError as error:
        return CheckResult("could not finish", [obstacles.unreadable(Path(error.filename or workspace.folder), error)])
    return result
