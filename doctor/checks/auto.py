"""Whether auto's budget is the one in force, and its mod answers."""

from zenify.auto import problems, wording
from zenify.core.errors import ZenifyError
from zenify.core.findings import CheckResult, Finding
from zenify.doctor import answers
from zenify.doctor.workspace import Workspace
from zenify.install import mod


def check(workspace: Workspace) -> CheckResult:
    found = workspace.survey
    findings = [Finding(*problem) for problem in problems.of(found)]
    if found.choice and found.choice.fold and mod.is_installed():
        findings += _mod_findings()
    names = ", ".join([wording.NAMES[name] for name in found.capabilities])
    return CheckResult(wording.summary(found) + (f"; with {names}" if names else ""), findings)


def _mod_findings() -> list[Finding]:
    remedy = f"Run `{answers.own_program()} auto on`."
    try:
        mod.ping()
    except ZenifyError as error:
        return [Finding("fail", f"is broken, so Claude Code's summary is used: {error}", mod.folder(), remedy)]
    if not mod.is_current():
        return [
            Finding("warn", "was edited, or written by another version or installation of zenify", mod.folder(), remedy)
        ]
    return []
