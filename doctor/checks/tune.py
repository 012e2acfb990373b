"""The one change that would have saved most on the user's history, as `zenify tune` gives it."""

from contextlib import nullcontext

from zenify.core.findings import CheckResult, Finding
from zenify.core.prices import Prices
from zenify.doctor.workspace import Workspace
from zenify.history import loader, selection, sources
from zenify.reports import tune

WHOLE_LIST = "`zenify tune` ranks every change, and can apply and undo them"


def check(workspace: Workspace) -> CheckResult:
    """The recommendation is advice, so it is never a warning."""
    config, notes = workspace.config, list[str]()
    transcripts = loader.load_all(sources.chosen(config), notes.append, lambda _: nullcontext(lambda _: None))
    history = selection.select(list(transcripts), selection.Selection(), Prices(config))
    findings = [Finding("info", note) for note in notes]
    if not history.works:
        return CheckResult("no history yet for `zenify tune` to judge by", findings)
    best = tune.recommend(history, config, workspace.folder)
    remedy = f"Run `{best.command}`." if best.command else None
    return CheckResult(WHOLE_LIST, [Finding("info", best.text, None, remedy), *findings])
