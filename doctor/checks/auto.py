"""Whether auto's budget is the one in force, and its mod answers."""

from zenify.core.errors import ZenifyError
from zenify.doctor import answers
from zenify.doctor.findings import CheckResult, Finding
from zenify.doctor.workspace import Workspace
from zenify.wiring import auto, auto_messages, auto_status, mod


def check(workspace: Workspace) -> CheckResult:
    status = auto_status.find(workspace.setup)
    findings = [Finding(*problem) for problem in status.problems]
    if not status.chosen:
        return CheckResult(status.summary, findings)
    smallest = auto.smallest_budget(status.host.prefix_tokens, workspace.config)
    if status.budget < smallest:  # only a window can be, since the mod raises its own budget
        message = f"sessions now start at {status.host.prefix_tokens:,} tokens, which leaves too little of the budget"
        remedy = f"Run `{auto_status.command(status.chosen)}` to raise it."
        findings.append(Finding("warn", message, None, remedy, status.budget, smallest, "tokens"))
    if status.chosen.fold and mod.is_installed():
        findings += _mod_findings()
    if status.capabilities:
        names = ", ".join([auto_messages.NAMES[name] for name in status.capabilities])
        return CheckResult(f"{status.summary}; with {names}", findings)
    return CheckResult(status.summary, findings)


def _mod_findings() -> list[Finding]:
    remedy = f"Run `{answers.own_program()} auto on`."
    try:
        mod.ping()
    except ZenifyError as error:
        return [Finding("fail", f"is broken, so Claude Code's summary is used: {error}", mod.folder(), remedy)]
    if mod.is_first_version():
        return [Finding("warn", "is of an earlier release, and folds without notes or /znf", mod.folder(), remedy)]
    if not mod.is_current():
        return [Finding("warn", "was edited, or written by another installation of zenify", mod.folder(), remedy)]
    return []
