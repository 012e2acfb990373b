"""Whether auto's budget is the one in force, and its mod answers."""

from zenify.core.errors import ZenifyError
from zenify.doctor import answers
from zenify.doctor.findings import CheckResult, Finding
from zenify.doctor.workspace import Workspace
from zenify.wiring import auto, auto_status, mod


def check(workspace: Workspace) -> CheckResult:
    status = auto_status.find(workspace.setup)
    findings = [Finding(*problem) for problem in status.problems]
    if not status.chosen:
        return CheckResult(status.summary, findings)
    smallest = auto.smallest_budget(status.host.prefix_tokens, workspace.config)
    if status.chosen.budget < smallest:
        message = f"sessions now start at {status.host.prefix_tokens:,} tokens, which leaves too little of the budget"
        remedy = f"Run `{auto_status.command(status.chosen)} --budget {smallest}`."
        findings.append(Finding("warn", message, None, remedy, status.chosen.budget, smallest, "tokens"))
    if status.chosen.fold and mod.is_installed():
        findings += _mod_findings()
    return CheckResult(status.summary, findings)


def _mod_findings() -> list[Finding]:
    remedy = f"Run `{answers.own_program()} auto on`."
    try:
        mod.ping()
    except ZenifyError as error:
        return [Finding("fail", f"is broken, so Claude Code's summary is used: {error}", mod.folder(), remedy)]
    if not mod.is_current():
        return [Finding("warn", "was edited, or written by another installation of zenify", mod.folder(), remedy)]
    return []
