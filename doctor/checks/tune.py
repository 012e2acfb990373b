"""The one change that would have saved most on the user's history, as `zenify tune` gives it."""

from zenify.core.findings import CheckResult, Finding
from zenify.doctor.workspace import Workspace
from zenify.reports import tune
from zenify.reports.tune.tuner import Tuner

WHOLE_LIST = "`zenify tune` ranks every change, and can apply and undo them"


def check(workspace: Workspace) -> CheckResult:
    """The recommendation is advice, so it is never a warning."""
    findings = [Finding("info", note) for note in workspace.usage.notes]
    if not workspace.usage.history.works:
        return CheckResult("no history yet for `zenify tune` to judge by", findings)
    best = tune.recommendation(Tuner(workspace.usage.history, workspace.config, workspace.folder))
    return CheckResult(
        WHOLE_LIST, [Finding("info", best.text, None, best.command and f"Run `{best.command}`."), *findings]
    )
