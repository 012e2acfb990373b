"""Whether auto's budget is the one in force, and its mod answers."""

from collections.abc import Iterator

from zenify.auto import problems, wording
from zenify.core import error_log, text
from zenify.core.errors import ZenifyError
from zenify.core.findings import CheckResult, Finding
from zenify.doctor import answers
from zenify.doctor.workspace import Workspace
from zenify.hooks.fold import PROBLEMS
from zenify.host import tools
from zenify.host.instructions import extensions
from zenify.host.settings.setup import Layer
from zenify.install import mod, plugin, wiring


def check(workspace: Workspace) -> CheckResult:
    found = workspace.survey
    findings = [*problems.of(found), *(_mod_findings(workspace) if mod.is_installed() else ()), *_blocked(workspace)]
    working = found.capabilities
    if "light_start" in working and workspace.sent_tools and tools.LOADER_TOOL not in workspace.sent_tools:
        working.remove("light_start")
        remedy = "It is off behind a gateway; ENABLE_TOOL_SEARCH=true turns it on, if yours supports it."
        findings.append(Finding("info", "your latest session had no tool search, so no lighter start", None, remedy))
    names = ", ".join([wording.NAMES[name] for name in working])
    return CheckResult(wording.summary(found) + (f"; with {names}" if names else ""), findings)


def is_blocked_fold(error: str) -> bool:
    return PROBLEMS["blocked"][0] in error


def _blocked(workspace: Workspace) -> Iterator[Finding]:
    """The mod is not told whose hook it was, so each file that has one here is named. With none, it cannot recur."""
    count = sum(is_blocked_fold(error) for error, _ in workspace.recent_errors)
    if count and (suspects := list(filter(_has_others_hook, extensions.hook_files(workspace.setup)))):
        remedy = f"Turn that hook off. Or let it pass, and delete {error_log.path()}"
        message = f"a PreCompact hook has lately blocked {text.plural(count, 'fold')}, so contexts outgrow the budget"
        yield Finding("warn", message, None, remedy, count, 0, "folds")
        yield from (Finding("info", "has such a hook", file.path, remedy) for file in suspects)


def _has_others_hook(file: Layer) -> bool:
    hooks = [hook for group in file.values.child("hooks").children("PreCompact") for hook in group.children("hooks")]
    return not all(wiring.recognise(hook) or hook.text("command") == plugin.hook_command("session") for hook in hooks)


def _mod_findings(workspace: Workspace) -> list[Finding]:
    folds = bool(workspace.survey.choice and workspace.survey.choice.fold)
    remedy = f"Run `{answers.own_program()} {'auto on' if folds else 'install'}`."
    try:
        mod.ping()
    except ZenifyError as error:
        loss = "Claude Code's summary is used" if folds else "there is no /znf"
        return [Finding("fail" if folds else "warn", f"is broken, so {loss}: {error}", mod.folder(), remedy)]
    stale = "was edited, or written by another version or installation of zenify"
    return [] if mod.is_current() else [Finding("warn", stale, mod.folder(), remedy)]
