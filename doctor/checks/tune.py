"""The one change that would have saved most on the user's history, as `zenify tune` gives it."""

from zenify.core.findings import CheckResult, Finding
from zenify.doctor.workspace import Workspace

WHOLE_LIST = "`zenify tune` ranks every change, and can apply and undo them"


def check(workspace: Workspace) -> CheckResult:
    """The recommendation is advice, so it is never a warning."""
    findings = [Finding("info", note) for note in workspace.usage.notes]
    if not workspace.usage.history.works:
        return CheckResult("no history yet for `zenify tune` to judge by", findings)
    words, command = workspace.usage.recommendation(workspace.folder)
    return CheckResult(WHOLE_LIST, [Finding("info", words, None, command and f"Run `{command}`."), *findings])
